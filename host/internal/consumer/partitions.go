package consumer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
)

const (
	// pollInterval bounds how late a record is seen whose append was not announced.
	pollInterval  = 500 * time.Millisecond
	leaveTimeout  = 2 * time.Second
	rejoinTimeout = 10 * time.Second
)

var (
	errPartitionLost = errors.New("the partition moved, or was reset or paused, so the call was stopped")
	errPaused        = errors.New("the partition is paused")
)

// member is a reader's part in a commit-stream's group. One goroutine owns it, and starts another for
// each batch.
type member struct {
	*reader
	id stream.Member
	// has is as of the last join, which was sent at joinedAt, with Next moved on by later commits.
	has      stream.JoinResult
	joinedAt time.Time
	busy     map[int]flight
	landed   chan landing
}

type flight struct {
	epoch int64
	stop  context.CancelCauseFunc
}

type landing struct {
	stream.Assignment
	err error
}

// readPartitions returns when the reader stops, or the stream or its group has gone.
func (r *reader) readPartitions(ctx context.Context) error {
	changed, stopWatching, err := r.tenant.Stream().Watch(ctx, stream.Name{Stream: r.trigger.Name})
	if err != nil {
		return err
	}
	defer stopWatching()
	m := &member{reader: r, id: stream.Member{GroupName: r.trigger.GroupName(), Member: r.name}, busy: map[int]flight{}, landed: make(chan landing)}
	defer m.leave(ctx)
	poll := time.NewTicker(min(pollInterval, r.beat()))
	defer poll.Stop()
	for stopping, due := r.reading.Done(), true; stopping != nil || len(m.busy) > 0; {
		if due || time.Since(m.joinedAt) >= r.beat() {
			err, due = m.join(ctx), false
		}
		if err == nil && stopping != nil {
			err = m.dispatch(ctx)
		}
		if errors.Is(err, fault.NotFound) {
			return err
		}
		r.warn(err)
		appended := changed
		if err != nil {
			appended, err = nil, nil // Only the poll tries again.
		}
		select {
		case l := <-m.landed:
			due = m.land(l)
		case <-appended:
		case <-poll.C:
		case <-stopping:
			stopping = nil
		}
	}
	return nil
}

func (m *member) assignment(partition int) *stream.Assignment {
	if at := slices.IndexFunc(m.has.Assignments, func(a stream.Assignment) bool { return a.Partition == partition }); at >= 0 {
		return &m.has.Assignments[at]
	}
	return nil
}

// join extends the lease, and stops the batches of partitions that are no longer this member's.
func (m *member) join(ctx context.Context) error {
	request := stream.JoinRequest{Member: m.id, Lease: m.trigger.Lease}
	for partition := range m.busy {
		request.Busy = append(request.Busy, partition)
	}
	// One that hangs must leave time for another. Once the lease is gone, haste would only keep a slow store from answering.
	patience := m.trigger.Lease.Std() / 2
	if len(m.has.Assignments) == 0 {
		patience = max(patience, rejoinTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sent := time.Now()
	joined, err := m.tenant.Stream().Join(ctx, request)
	if err == nil {
		m.has, m.joinedAt = joined, sent
	} else if time.Since(m.joinedAt) >= m.trigger.Lease.Std() {
		m.has = stream.JoinResult{}
	}
	for partition, f := range m.busy {
		if a := m.assignment(partition); a == nil || a.Epoch != f.epoch {
			f.stop(errPartitionLost)
		}
	}
	return err
}

// dispatch starts a batch on each free partition that has records.
func (m *member) dispatch(ctx context.Context) error {
	var extents []stream.Extent
	for _, a := range m.has.Assignments {
		if _, busy := m.busy[a.Partition]; busy || a.Paused != "" || a.Surplus {
			continue
		}
		if extents == nil {
			ctx, cancel := context.WithTimeout(ctx, m.trigger.Lease.Std()/2)
			depth, err := m.tenant.Stream().Depth(ctx, stream.Name{Stream: m.trigger.Name})
			if cancel(); err != nil {
				return err
			}
			extents = depth.Extents
		}
		if a.Partition < len(extents) && a.Next != extents[a.Partition].End {
			ctx, stop := context.WithCancelCause(ctx)
			m.busy[a.Partition] = flight{a.Epoch, stop}
			go func(inbox string) {
				defer stop(nil)
				next, err := m.work(ctx, a, inbox)
				if err != nil && !errors.Is(err, errPaused) && !errors.Is(err, driver.ErrFenced) && ctx.Err() == nil {
					m.warn(err)
					_ = m.sleep(ctx, m.beat())
				}
				a.Next = next
				m.landed <- landing{a, err}
			}(m.has.Inbox)
		}
	}
	return nil
}

// work handles a partition's next batch. It runs beside the member's goroutine.
func (r *reader) work(ctx context.Context, a stream.Assignment, inbox string) (next int64, err error) {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return a.Next, ctx.Err()
	}
	pause := func(ctx context.Context, reason string) error {
		if err := r.pausePartition(ctx, a.Partition, reason); err != nil {
			return err
		}
		return errPaused
	}
	fetched, err := r.tenant.Stream().Fetch(ctx, stream.FetchRequest{GroupName: r.trigger.GroupName(), Assignment: a, Max: r.batchSize()})
	if errors.Is(err, fault.Invalid) {
		err = pause(ctx, fault.From(err).Message)
	} else if err == nil {
		err = (&batch{reader: r, inbox: inbox, records: fetched.Records, pause: pause}).work(ctx)
	}
	return fetched.Next, err
}

func (r *reader) batchSize() int { return min(r.trigger.Batch, r.Backend.Limits().Stream.BatchRecords) }

// land notes the end of a batch, and reports whether the store must be asked how things stand.
func (m *member) land(l landing) (join bool) {
	delete(m.busy, l.Partition)
	a := m.assignment(l.Partition)
	if a == nil || a.Epoch != l.Epoch {
		return false
	}
	if l.err != nil {
		a.Paused = "until the next join" // How far the batch got is the store's to say.
	} else {
		a.Next = max(a.Next, l.Next)
	}
	return l.err != nil || a.Surplus
}

func (m *member) leave(ctx context.Context) {
	for _, f := range m.busy {
		f.stop(errPartitionLost)
	}
	for range len(m.busy) {
		<-m.landed
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	_ = m.tenant.Stream().Leave(ctx, m.id) // If this fails, the lease runs out.
}
