package guest

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestACallsContextEndsTheSameWhetherOrNotItIsWaitedOn(t *testing.T) {
	for _, waited := range []bool{false, true} {
		for timeout, want := range map[time.Duration]error{0: context.Canceled, time.Hour: context.Canceled, time.Nanosecond: context.DeadlineExceeded} {
			c := newCallContext(timeout)
			var seen context.Context = c
			if waited {
				child, cancel := context.WithCancel(c)
				defer cancel()
				seen = child
			}
			if timeout == time.Nanosecond {
				for seen.Err() == nil {
					time.Sleep(time.Millisecond)
				}
			} else if err := seen.Err(); err != nil {
				t.Errorf("it ended early, with %v", err)
			}
			c.end()
			before := seen.Err()
			<-seen.Done()
			if _, has := seen.Deadline(); !errors.Is(before, want) || !errors.Is(seen.Err(), want) || !errors.Is(context.Cause(seen), want) || has != (timeout > 0) {
				t.Errorf("with a timeout of %s it ended as %v, and then %v", timeout, before, seen.Err())
			}
		}
	}
}
