package commit

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives/fault"
)

// maxTurnPoll is well within [driver.TurnPatience].
const maxTurnPoll = 25 * time.Millisecond

// turn is one piece of work's claim on contended keys. While it lasts, other commits that write them
// wait. It only brings progress: the check of reads is what keeps commits correct.
type turn struct {
	runner *Runner
	token  int64
	lease  time.Duration
	// keys is sorted. This host's other work stands in line for each.
	keys []driver.Key
	// ended says that a commit has ended the turns in the store.
	ended bool
}

// take adds keys. It lets go first and then takes them all in one order, so no two wait for each other.
func (t *turn) take(ctx context.Context, more []driver.Key) error {
	wanted := slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(t.keys, more)), rules.CompareKeys))
	t.end(ctx)
	for _, key := range wanted {
		if err := t.runner.lines.enter(ctx, key); err != nil {
			return err
		}
		t.keys = append(t.keys, key)
		for pause := time.Millisecond; ; pause = min(2*pause, maxTurnPoll) {
			taken, err := t.runner.Store.TakeTurn(ctx, key, t.token, t.lease)
			if err != nil {
				// Whatever became of the turn, none of the work's writes were sent.
				return fault.Wrap(fault.Unavailable, err, "could not wait for a turn on key %.100q; try again later", key.Name)
			} else if taken {
				break
			}
			time.Sleep(pause)
		}
	}
	return nil
}

// spent notes a stored commit, which has ended the turns on the keys that it names.
func (t *turn) spent(set *driver.Commit) {
	t.ended = !slices.ContainsFunc(t.keys, func(key driver.Key) bool {
		return !slices.ContainsFunc(set.Writes, func(write driver.KeyWrite) bool { return write.Key == key })
	})
}

func (t *turn) end(ctx context.Context) {
	if len(t.keys) > 0 && !t.ended {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
		defer cancel()
		_ = t.runner.Store.EndTurns(ctx, t.keys, t.token) // If this fails, they run out.
	}
	for _, key := range t.keys {
		t.runner.lines.leave(key, true)
	}
	t.keys = nil
}

// lines lets one piece of this host's work at a time, in order of arrival, ask the store for a key.
type lines struct {
	mu    sync.Mutex
	byKey map[driver.Key]*line
}

type line struct {
	front  chan struct{}
	length int
}

func (l *lines) enter(ctx context.Context, key driver.Key) error {
	l.mu.Lock()
	if l.byKey == nil {
		l.byKey = map[driver.Key]*line{}
	}
	joined := l.byKey[key]
	if joined == nil {
		joined = &line{front: make(chan struct{}, 1)}
		l.byKey[key] = joined
	}
	joined.length++
	l.mu.Unlock()
	select {
	case joined.front <- struct{}{}:
		return nil
	case <-ctx.Done():
		l.leave(key, false)
		return fault.From(ctx.Err())
	}
}

func (l *lines) leave(key driver.Key, atFront bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	left := l.byKey[key]
	if atFront {
		<-left.front
	}
	if left.length--; left.length == 0 {
		delete(l.byKey, key)
	}
}
