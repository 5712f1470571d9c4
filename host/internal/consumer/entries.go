package consumer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/stream"
)

var errEntriesLost = errors.New("the entries were claimed by another consumer or the group was reset, so the call was stopped")

// consumers is a reader's part in an ack-stream's group, for one turn. It has as many consumers as the
// trigger's concurrency, each of which has one batch at a time. The turn's goroutine reads for all of them,
// and starts another for each batch.
type consumers struct {
	*reader
	// busy has the numbers of the consumers that have a batch, and ended hears of each one's end.
	busy  map[int]bool
	ended chan endedEntries
	// claimAt is when to look for stranded entries next.
	claimAt time.Time
	// workedAt is when a batch last ended, or zero.
	workedAt time.Time
}

type endedEntries struct {
	consumer   int
	unfinished *postponed
}

// readEntries consumes an ack-stream until it has no entries to give, or others need the room. It reports
// whether it ran a batch.
func (r *reader) readEntries(ctx context.Context, progress stream.Progress) (worked bool, err error) {
	for consumer, earlier := range r.postponed {
		if earlier.inbox != progress.Inbox { // The group has been reset, which forgets what was pending.
			delete(r.postponed, consumer)
		}
	}
	c := &consumers{reader: r, busy: map[int]bool{}, ended: make(chan endedEntries, r.trigger.Concurrency)}
	poll := time.NewTicker(min(pollInterval, r.beat()))
	defer poll.Stop()
	// The first pass never yields, so that every turn gets something done.
	for stopping, yielding := r.reading.Done(), false; !yielding || len(c.busy) > 0; yielding = r.mustYield() {
		var err error
		if !yielding {
			err = c.dispatch(ctx)
		}
		if len(c.busy) == 0 && (err != nil || !r.mayLinger(c.workedAt)) {
			return !c.workedAt.IsZero(), err
		}
		r.warn(err)
		changed := r.changed
		if err != nil {
			changed = nil // Only the poll tries again.
		}
		select {
		case batch := <-c.ended:
			delete(c.busy, batch.consumer)
			r.postpone(batch.consumer, batch.unfinished)
			c.workedAt = time.Now()
		case <-changed:
		case <-poll.C:
		case <-stopping:
			stopping = nil
		}
	}
	return !c.workedAt.IsZero(), nil
}

// dispatch starts a batch for each free consumer, for as long as there are entries. Those with a postponed
// batch go first, so that its entries stay ahead of later ones.
func (c *consumers) dispatch(ctx context.Context) error {
	var resuming, fresh []int
	for consumer := range c.trigger.Concurrency {
		earlier, unfinished := c.postponed[consumer]
		switch {
		case c.busy[consumer], time.Now().Before(earlier.notBefore):
		case unfinished:
			resuming = append(resuming, consumer)
		default:
			fresh = append(fresh, consumer)
		}
	}
	for _, consumer := range resuming {
		if _, err := c.start(ctx, consumer); err != nil {
			return err
		}
	}
	for _, consumer := range fresh {
		if started, err := c.start(ctx, consumer); !started {
			return err
		}
	}
	return nil
}

// start reads a batch for a consumer, and has it handled if there is one.
func (c *consumers) start(ctx context.Context, consumer int) (started bool, err error) {
	release, err := c.batches.Take(c.reading, c.stream.tenant)
	if err != nil {
		return false, err
	}
	name := fmt.Sprint(c.name, "-", consumer)
	ctx, charges := c.Calls.Meter(ctx, c.stream.tenant)
	got, err := c.read(meter.With(c.reading, charges), consumer, name)
	if err != nil || len(got.Records) == 0 {
		charges.Close()
		release()
		return false, err
	}
	b := c.newBatch(got.Inbox, 0)
	b.records, b.retries = got.Records, c.postponed[consumer].retries
	c.busy[consumer] = true
	go func() {
		unfinished := b.workEntries(ctx, name)
		charges.Close()
		release()
		c.ended <- endedEntries{consumer, unfinished}
	}()
	return true, nil
}

// read returns the consumer's postponed entries or else stranded ones, before any that are new.
func (c *consumers) read(ctx context.Context, consumer int, name string) (stream.Delivery, error) {
	ctx, cancel := context.WithTimeout(ctx, max(storeTimeout, c.trigger.Lease.Std()))
	defer cancel()
	streams, group := c.tenant.Stream(), c.trigger.GroupName()
	if earlier, unfinished := c.postponed[consumer]; unfinished {
		got, err := streams.Redeliver(ctx, group, name, c.batchSize())
		if err != nil || got.Paused {
			return stream.Delivery{}, err
		}
		if len(got.Records) > 0 && got.Inbox == earlier.inbox {
			return got.Delivery, nil
		}
		delete(c.postponed, consumer)
	}
	for !time.Now().Before(c.claimAt) {
		got, err := streams.Claim(ctx, stream.ClaimRequest{GroupName: group, Consumer: name, MinIdle: c.trigger.Lease, Max: c.batchSize()})
		if err != nil || len(got.Records) > 0 {
			return got, err
		}
		if got.Lost == 0 {
			c.claimAt = time.Now().Add(c.beat())
		}
	}
	return streams.ReadGroup(ctx, stream.ReadGroupRequest{GroupName: group, Consumer: name, Max: c.batchSize()})
}

// workEntries handles a batch, and returns it if it is unfinished. Its entries then stay pending, until
// this consumer takes them up again or, after the lease, another claims them.
func (b *batch) workEntries(ctx context.Context, consumer string) (unfinished *postponed) {
	ctx, stop := context.WithCancelCause(ctx)
	var touching sync.WaitGroup
	defer touching.Wait()
	defer stop(nil)
	ids := idsOf(b.records)
	touching.Go(func() { stop(b.keepTouching(ctx, consumer, ids)) })
	switch err := b.work(ctx); {
	case err == nil:
		return nil
	case errors.Is(err, errYield):
		return &postponed{retries: b.retries, inbox: b.inbox}
	case errors.Is(err, errPaused), ctx.Err() != nil:
		return &postponed{inbox: b.inbox}
	default:
		b.warn(err)
		return &postponed{retries: retries{notBefore: time.Now().Add(b.beat())}, inbox: b.inbox}
	}
}

// keepTouching keeps entries from being claimed until ctx ends, or returns why it could not.
func (r *reader) keepTouching(ctx context.Context, consumer string, ids []string) error {
	lease := r.trigger.Lease.Std()
	request := stream.TouchRequest{GroupName: r.trigger.GroupName(), Consumer: consumer, IDs: ids}
	for touchedAt := time.Now(); time.Since(touchedAt) < lease; {
		select {
		case <-time.After(r.beat()):
		case <-ctx.Done():
			return nil
		}
		sent := time.Now()
		within, cancel := context.WithTimeout(ctx, lease/2)
		touched, err := r.tenant.Stream().Touch(within, request)
		cancel()
		if err != nil {
			continue
		}
		if touched.Entries == 0 {
			break
		}
		touchedAt = sent
	}
	return errEntriesLost
}
