package queue

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	pollTimeout = 10 * time.Second
	// pollOverlap is how far each poll looks back before the last. A job is dated before its commit, so it can turn
	// up behind a poll.
	pollOverlap = 500 * time.Millisecond
	// scanStep is how many queues each poll scans, which bounds what idle queues cost. After signals may have been
	// missed, all queues are scanned at once, catchUpStep at a time.
	scanStep, catchUpStep = 64, 2000
)

// keepPolling logs once when polls begin to fail and once when they work again.
func (w *watcher) keepPolling(ctx context.Context, interval time.Duration) {
	var poll driver.Poll
	failing := false
	for {
		select {
		case <-time.After(interval):
		case <-w.catchUp:
			poll = driver.Poll{}
		case <-ctx.Done():
			return
		}
		if w.idle() {
			// Whoever waits next looks at its own queue first, or asks to catch up.
			poll.Since = time.Time{}
			continue
		}
		next, err := w.poll(ctx, poll)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			w.logger.WarnContext(ctx, "cannot poll the queues; trying until the store is back", "error", err, "cause", fault.From(err).Cause)
		case err == nil && failing:
			w.logger.InfoContext(ctx, "polling the queues again")
		}
		poll, failing = next, err != nil
	}
}

// poll wakes the queues that have come due, and returns the next poll. With no earlier one to go on from, it
// scans every queue.
func (w *watcher) poll(ctx context.Context, poll driver.Poll) (next driver.Poll, err error) {
	if poll.Since.IsZero() {
		return w.scanAll(ctx)
	}
	poll.ScanLimit = scanStep
	polled, err := w.pollOnce(ctx, poll)
	if err != nil {
		return poll, err
	}
	return driver.Poll{Since: polled.Now.Add(-pollOverlap), ScanFrom: polled.ScanNext}, nil
}

func (w *watcher) scanAll(ctx context.Context) (next driver.Poll, err error) {
	step := driver.Poll{ScanLimit: catchUpStep}
	for {
		polled, err := w.pollOnce(ctx, step)
		if err != nil {
			return driver.Poll{}, err
		}
		if next.Since.IsZero() {
			next.Since = polled.Now.Add(-pollOverlap)
		}
		if polled.ScanNext == (driver.QueueName{}) {
			return next, nil
		}
		step.ScanFrom = polled.ScanNext
	}
}

func (w *watcher) pollOnce(ctx context.Context, poll driver.Poll) (driver.Polled, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	polled, err := w.store.PollQueues(ctx, poll)
	for _, name := range polled.Queues {
		w.wake(name)
	}
	return polled, err
}
