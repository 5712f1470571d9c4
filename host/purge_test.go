package host

import (
	"errors"
	"testing"
	"time"
)

func TestADeletionEndsOnlyAfterAQuietTime(t *testing.T) {
	start := time.Unix(1e9, 0)
	quiet, wait := deletion{}.afterRound(0, nil, start)
	if (deletion{}).mayFinish(start) || quiet.mayFinish(start.Add(wait-1)) || !quiet.mayFinish(start.Add(wait)) {
		t.Errorf("after a quiet round the deletion is %+v, and waits %s", quiet, wait)
	}
	late := start.Add(time.Hour)
	if busy, wait := quiet.afterRound(1, nil, late); busy.mayFinish(late) || wait != 0 {
		t.Errorf("after a late write it is %+v, and waits %s", busy, wait)
	}
	failing := quiet
	for range 10 {
		failing, wait = failing.afterRound(0, errors.New("down"), late)
	}
	if failing.mayFinish(late) || wait != maxPurgeRetry {
		t.Errorf("after failures it is %+v, and waits %s", failing, wait)
	}
}
