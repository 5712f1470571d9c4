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

const leaveTimeout = 2 * time.Second

var errPartitionLost = errors.New("the partition moved, or was reset or paused, so the call was stopped")

// member is a reader's part in a commit-stream's group, for one turn. The turn's goroutine owns it, and
// starts another for each batch.
type member struct {
	*reader
	id stream.Member
	// progress is from the last inspection, and stale is set when it calls for another.
	progress stream.Progress
	stale    bool
	// has is as of the last join, which was sent at joinedAt, with Next moved on by later commits.
	has      stream.JoinResult
	joinedAt time.Time
	mustJoin bool
	// busy has the running batches by partition, and ended hears of each one's end.
	busy  map[int]runningBatch
	ended chan endedBatch
	// workedAt is when a batch last ended, or zero.
	workedAt time.Time
}

type runningBatch struct {
	epoch int64
	stop  context.CancelCauseFunc
}

type endedBatch struct {
	// Assignment has, in Next, where to go on.
	stream.Assignment
	unfinished *postponed
	err        error
}

// readPartitions is a member of the group for as long as that has records, or until others need the room.
// It reports whether it ran a batch.
func (r *reader) readPartitions(ctx context.Context, progress stream.Progress) (worked bool, err error) {
	m := &member{
		reader: r, id: stream.Member{GroupName: r.trigger.GroupName(), Member: r.name},
		progress: progress, busy: map[int]runningBatch{}, ended: make(chan endedBatch),
	}
	defer m.leave(ctx)
	poll := time.NewTicker(min(pollInterval, r.beat()))
	defer poll.Stop()
	// The first pass never yields, so that every turn gets something done.
	for stopping, yielding := r.reading.Done(), false; !yielding || len(m.busy) > 0; yielding = r.mustYield() {
		err := m.refresh(ctx)
		if err == nil && !yielding {
			m.dispatch(ctx)
		}
		if errors.Is(err, fault.NotFound) || len(m.busy) == 0 && (err != nil || !m.hasReasonToStay()) {
			return !m.workedAt.IsZero(), err
		}
		r.warn(err)
		changed := r.changed
		if err != nil {
			changed = nil // Only the poll tries again.
		}
		select {
		case batch := <-m.ended:
			m.noteEnd(batch)
		case <-changed:
			m.stale = true
		case <-poll.C:
			m.stale = true
		case <-stopping:
			stopping = nil
		}
	}
	return !m.workedAt.IsZero(), nil
}

// hasReasonToStay is for a member without a batch. While others have records it stays, to be given its
// share, or to take over from one that has died.
func (m *member) hasReasonToStay() bool {
	o := m.assess(m.progress)
	return o.free || o.taken || m.mayLinger(m.workedAt)
}

// refresh reads the group and extends the lease, as far as each is due.
func (m *member) refresh(ctx context.Context) error {
	var inspectErr error
	if m.stale {
		within, cancel := context.WithTimeout(ctx, m.patience())
		progress, err := m.inspect(within)
		cancel()
		if err == nil {
			m.progress, m.stale = progress, false
			m.mustJoin = m.mustJoin || needsJoin(progress, m.has.Assignments)
		}
		inspectErr = err
	}
	// The lease is kept even while Kafka does not answer.
	if m.mustJoin || time.Since(m.joinedAt) >= m.beat() {
		m.mustJoin = false
		if err := m.join(ctx); err != nil {
			return err
		}
	}
	return inspectErr
}

// patience bounds a request to the store. One that hangs must leave time for another within the lease.
// Once the lease is gone, haste would only keep a slow store from answering.
func (m *member) patience() time.Duration {
	if len(m.has.Assignments) == 0 {
		return max(m.trigger.Lease.Std()/2, storeTimeout)
	}
	return m.trigger.Lease.Std() / 2
}

func (m *member) assignment(partition int) *stream.Assignment {
	at := slices.IndexFunc(m.has.Assignments, func(a stream.Assignment) bool { return a.Partition == partition })
	if at < 0 {
		return nil
	}
	return &m.has.Assignments[at]
}

// join extends the lease, and stops the batches of partitions that are no longer this member's.
func (m *member) join(ctx context.Context) error {
	request := stream.JoinRequest{Member: m.id, Lease: m.trigger.Lease}
	for partition := range m.busy {
		request.Busy = append(request.Busy, partition)
	}
	ctx, cancel := context.WithTimeout(ctx, m.patience())
	defer cancel()
	sent := time.Now()
	joined, err := m.tenant.Stream().Join(ctx, request)
	if err == nil {
		m.has, m.joinedAt = joined, sent
	} else if time.Since(m.joinedAt) >= m.trigger.Lease.Std() {
		m.has = stream.JoinResult{}
	}
	for partition, batch := range m.busy {
		if a := m.assignment(partition); a == nil || a.Epoch != batch.epoch {
			batch.stop(errPartitionLost)
		}
	}
	return err
}

// end returns the offset of a partition's next record, as far as the member knows.
func (m *member) end(a *stream.Assignment) int64 {
	if a.Partition >= len(m.progress.Partitions) {
		return a.Next
	}
	return m.progress.Partitions[a.Partition].End
}

// dispatch starts a batch on each free partition that has records.
func (m *member) dispatch(ctx context.Context) {
	for _, a := range m.has.Assignments {
		_, busy := m.busy[a.Partition]
		earlier := m.postponed[a.Partition]
		if busy || a.Paused != "" || a.Surplus || a.Next == m.end(&a) || earlier.waits(m.has.Inbox, a.Next, time.Now()) {
			continue
		}
		b := m.newBatch(m.has.Inbox, a.Partition)
		if earlier.inbox == b.inbox && a.Next <= earlier.offset {
			b.retries = earlier.retries
		}
		ctx, stop := context.WithCancelCause(ctx)
		m.busy[a.Partition] = runningBatch{a.Epoch, stop}
		go func() {
			defer stop(nil)
			m.ended <- b.workPartition(ctx, a)
		}()
	}
}

// workPartition fetches and handles a partition's next records. It runs beside the member's goroutine.
func (b *batch) workPartition(ctx context.Context, a stream.Assignment) endedBatch {
	ended := endedBatch{Assignment: a}
	ended.Next, ended.err = b.fetchAndWork(ctx, a)
	switch err := ended.err; {
	case errors.Is(err, errYield):
		ended.unfinished = &postponed{retries: b.retries, inbox: b.inbox, offset: b.records[0].Offset}
	case err != nil && !errors.Is(err, errPaused) && !errors.Is(err, driver.ErrFenced) && ctx.Err() == nil:
		b.warn(err)
		_ = b.sleep(ctx, b.beat())
	}
	return ended
}

func (b *batch) fetchAndWork(ctx context.Context, a stream.Assignment) (next int64, err error) {
	release, err := b.batches.Take(ctx, b.stream.tenant)
	if err != nil {
		return a.Next, err
	}
	defer release()
	ctx, charges := b.Calls.Meter(ctx, b.stream.tenant)
	defer charges.Close()
	fetched, err := b.tenant.Stream().Fetch(ctx, stream.FetchRequest{GroupName: b.trigger.GroupName(), Assignment: a, Max: b.batchSize()})
	if errors.Is(err, fault.Invalid) {
		return a.Next, b.pause(ctx, fault.From(err).Message)
	}
	if err != nil {
		return a.Next, err
	}
	b.records = fetched.Records
	return fetched.Next, b.work(ctx)
}

// noteEnd notes the end of a batch, and what the store must now be asked.
func (m *member) noteEnd(batch endedBatch) {
	delete(m.busy, batch.Partition)
	m.postpone(batch.Partition, batch.unfinished)
	m.workedAt = time.Now()
	a := m.assignment(batch.Partition)
	switch {
	case a == nil || a.Epoch != batch.Epoch:
		m.stale = true
	case batch.err != nil:
		a.Paused = "until the next join" // How far the batch got is the store's to say.
		m.stale, m.mustJoin = true, true
	default:
		a.Next = max(a.Next, batch.Next)
		m.stale = m.stale || a.Next >= m.end(a)
		m.mustJoin = m.mustJoin || a.Surplus
	}
}

func (m *member) leave(ctx context.Context) {
	for _, batch := range m.busy {
		batch.stop(errPartitionLost)
	}
	for range len(m.busy) {
		<-m.ended
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	_ = m.tenant.Stream().Leave(ctx, m.id) // If this fails, the lease runs out.
}
