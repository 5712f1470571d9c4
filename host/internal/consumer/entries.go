package consumer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

var errEntriesLost = errors.New("the entries were claimed by another consumer or the group was reset, so the call was stopped")

// readEntries consumes an ack-stream until the reader stops, or the stream or its group has gone.
func (r *reader) readEntries(ctx context.Context) error {
	consumers, ctx := errgroup.WithContext(ctx)
	for i := range r.trigger.Concurrency {
		consumers.Go(func() error { return r.consume(ctx, fmt.Sprint(r.name, "-", i)) })
	}
	return consumers.Wait()
}

// consume takes stranded entries before new ones.
func (r *reader) consume(ctx context.Context, consumer string) error {
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	defer context.AfterFunc(r.reading, stopWaiting)()
	streams, name := r.tenant.Stream(), r.trigger.GroupName()
	for claimAt := time.Now(); r.reading.Err() == nil; {
		var got stream.Delivery
		err := r.insist(waiting, func() (err error) {
			if wait := time.Until(claimAt); wait > 0 {
				got, err = streams.ReadGroup(waiting, stream.ReadGroupRequest{GroupName: name, Consumer: consumer, Max: r.batchSize(), Wait: wire.Duration(wait)})
				return err
			}
			got, err = streams.Claim(waiting, stream.ClaimRequest{GroupName: name, Consumer: consumer, MinIdle: r.trigger.Lease, Max: r.batchSize()})
			if err == nil && len(got.Records) == 0 && got.Lost == 0 {
				claimAt = time.Now().Add(r.beat())
			}
			return err
		})
		if err != nil {
			return err
		}
		if len(got.Records) > 0 {
			r.workEntries(ctx, consumer, got)
		}
	}
	return nil
}

// workEntries holds on to a batch through its retries and through a pause, so that it keeps its order.
// Whatever it does not finish stays pending, and is claimed after the lease.
func (r *reader) workEntries(ctx context.Context, consumer string, got stream.Delivery) {
	ctx, stop := context.WithCancelCause(ctx)
	var touching sync.WaitGroup
	defer touching.Wait()
	defer stop(nil)
	touching.Go(func() { stop(r.keepTouching(ctx, consumer, idsOf(got.Records))) })
	err := (&batch{reader: r, inbox: got.Inbox, records: got.Records, pause: r.pauseAndWait}).work(ctx)
	if ctx.Err() == nil {
		r.warn(err)
	}
}

func (r *reader) keepTouching(ctx context.Context, consumer string, ids []string) error {
	lease := r.trigger.Lease.Std()
	for touchedAt := time.Now(); time.Since(touchedAt) < lease; {
		select {
		case <-time.After(r.beat()):
		case <-ctx.Done():
			return nil
		}
		sent := time.Now()
		within, cancel := context.WithTimeout(ctx, lease/2)
		touched, err := r.tenant.Stream().Touch(within, stream.TouchRequest{GroupName: r.trigger.GroupName(), Consumer: consumer, IDs: ids})
		if cancel(); err == nil && touched.Entries == 0 {
			break
		} else if err == nil {
			touchedAt = sent
		}
	}
	return errEntriesLost
}

func (r *reader) pauseAndWait(ctx context.Context, reason string) error {
	err := r.pausePartition(ctx, 0, reason)
	for err == nil {
		if err = r.sleep(ctx, pollInterval); err == nil {
			lag, failure := r.tenant.Stream().Lag(ctx, stream.LagRequest{Stream: r.trigger.Name, Group: r.trigger.Group})
			if failure == nil && lag.Groups[0].Partitions[0].Paused == "" {
				// After a reset, which ends a pause too, the entries are no longer this consumer's.
				return r.sleep(ctx, r.beat()+pollInterval)
			}
		}
	}
	return err
}
