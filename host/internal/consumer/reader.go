package consumer

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// quantum is how long a turn lasts before it makes room for others, which spreads the cost of joining.
	quantum = 250 * time.Millisecond
	// linger is how long a reader that has run out of records waits for more, if the host has room to spare.
	linger = 2 * time.Second
	// missingRetries is how often a stream that is not there is looked for, which outlasts the cache of
	// definitions. After that, a signal or the scan tells when it has been made.
	missingRetries = 7
	// storeTimeout is the least time that the store is given by a reader which has no lease to lose.
	storeTimeout = 10 * time.Second
	// quietFor follows a warning, so that an outage makes a few lines.
	quietFor = time.Minute
)

var (
	errShutdown = errors.New("the host shut down or the trigger changed, so the call was stopped; its records come again")
	errYield    = errors.New("the batch was postponed")
	errPaused   = errors.New("the partition is paused")
)

// reader is one trigger on this host. Between its turns it has no goroutine, timer, membership or records.
type reader struct {
	*consumer
	plugin  string
	trigger plugins.Stream
	stream  streamName
	tenant  *primitives.Tenant
	// name is the member's, and the start of each consumer's.
	name string
	// reading ends when no more work may begin.
	reading context.Context
	stop    context.CancelFunc
	// changed has a token when the stream or the group may have changed since the reader last looked.
	changed  chan struct{}
	warnedAt atomic.Int64

	// These belong to the directory.
	listed bool
	source source

	// These belong to the reader's turn. The goroutines of its batches may read began.
	began                time.Time
	failures, emptyPolls int
	// failedUntil ends the pause after a failure, which signals do not cut short.
	failedUntil time.Time
	// postponed is by partition or, in an ack-stream, by the number of the consumer.
	postponed map[int]postponed
}

// wake gives the reader a turn, or tells the one that is running to look again.
func (r *reader) wake() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
	r.after(0)
}

func (r *reader) after(wait time.Duration) { r.turns.Add(r.stream.tenant, r, wait) }

// turn looks at the group, works if there is anything to do, and says when to look again.
func (r *reader) turn() {
	if r.reading.Err() != nil || r.Roster.Get(r.stream.tenant).State == tenants.Deleted {
		return
	}
	if wait := time.Until(r.failedUntil); wait > 0 {
		r.after(wait)
		return
	}
	err := r.look()
	if err == nil {
		r.failures = 0
		return
	}
	r.warn(err)
	r.failures++
	pause := r.retryPause(r.failures)
	switch {
	case !errors.Is(err, fault.NotFound):
		r.failedUntil = time.Now().Add(pause)
		r.after(pause)
	case r.failures <= missingRetries:
		r.after(pause)
	}
}

func (r *reader) look() error {
	progress, err := r.inspectOrCreate()
	if err != nil {
		return err
	}
	if r.learn(r, progress) {
		r.after(0) // A record that came just after the inspection was announced to nobody.
		return nil
	}
	o := r.assess(progress)
	switch {
	case o.free, o.taken && !r.turns.Crowded(r.stream.tenant):
		r.emptyPolls = 0
		return r.work(progress)
	case o.taken:
		// Should that member die, nothing will announce that its lease has ended.
		r.after(r.beat())
	case progress.Remote && !o.paused:
		r.after(r.remotePollWait(r.emptyPolls, progress.Bound))
		r.emptyPolls++
	}
	if !o.retryAt.IsZero() {
		r.after(time.Until(o.retryAt))
	}
	return nil
}

func (r *reader) assess(progress stream.Progress) outlook {
	return assess(progress, r.name, r.postponed, r.trigger.Concurrency, time.Now())
}

// inspectOrCreate makes the group again if it has been deleted, or its stream has come back as another.
func (r *reader) inspectOrCreate() (stream.Progress, error) {
	ctx, cancel := context.WithTimeout(r.reading, storeTimeout)
	defer cancel()
	progress, err := r.inspect(ctx)
	if !errors.Is(err, fault.NotFound) {
		return progress, err
	}
	_, err = r.tenant.Stream().CreateGroup(ctx, stream.CreateGroupRequest{GroupName: r.trigger.GroupName(), Start: r.trigger.Start})
	if err != nil {
		return progress, err
	}
	return r.inspect(ctx)
}

func (r *reader) inspect(ctx context.Context) (stream.Progress, error) {
	select {
	case <-r.changed: // The inspection will see whatever was announced.
	default:
	}
	return r.tenant.Stream().Inspect(ctx, r.trigger.GroupName())
}

// work handles records until there are no more, or others need the room.
func (r *reader) work(progress stream.Progress) error {
	calls, stopCalls := context.WithCancelCause(context.WithoutCancel(r.reading))
	defer stopCalls(nil)
	stopWatching := context.AfterFunc(r.reading, func() {
		time.AfterFunc(r.Drain, func() { stopCalls(errShutdown) })
	})
	defer stopWatching()

	r.began = time.Now()
	read := r.readPartitions
	if progress.Model == stream.AckModel {
		read = r.readEntries
	}
	worked, err := read(calls, progress)
	switch {
	case err != nil:
	case worked:
		r.after(0)
	default: // The records are in other hands.
		r.after(r.beat())
	}
	return err
}

// mustYield reports whether the turn should begin no more work.
func (r *reader) mustYield() bool {
	if r.reading.Err() != nil || r.Roster.Get(r.stream.tenant).State != tenants.Active {
		return true
	}
	return time.Since(r.began) >= quantum && r.turns.Crowded(r.stream.tenant)
}

// mayLinger reports whether a turn that last had work at an instant should go on waiting for more.
func (r *reader) mayLinger(workedAt time.Time) bool {
	return time.Since(workedAt) < linger && r.turns.Roomy(r.stream.tenant)
}

// postpone keeps what must be known of a batch that has ended, and forgets one that is finished.
func (r *reader) postpone(number int, unfinished *postponed) {
	if unfinished == nil {
		delete(r.postponed, number)
		return
	}
	if r.postponed == nil {
		r.postponed = map[int]postponed{}
	}
	r.postponed[number] = *unfinished
}

func (r *reader) warn(err error) {
	now, last := time.Now().UnixNano(), r.warnedAt.Load()
	if err == nil || r.reading.Err() != nil || now-last <= int64(quietFor) || !r.warnings.Allow() {
		return
	}
	r.warnedAt.Store(now)
	r.Logger.Warn("cannot consume a stream; trying again",
		"tenant", r.stream.tenant, "stream", r.trigger.Name, "group", r.trigger.Group, "error", err)
}

// alert tells both the operator and the plugin's owner.
func (r *reader) alert(partition int, reason string) {
	r.Logger.Error("a partition is paused",
		"tenant", r.stream.tenant, "stream", r.trigger.Name, "group", r.trigger.Group, "partition", partition)
	if version := r.Catalog.Plugin(r.stream.tenant, r.plugin); version != nil {
		defer version.Release()
		r.Calls.Alert(r.reading, version, fmt.Errorf("partition %d of stream %q is paused for group %q until `kiln stream resume`: %s",
			partition, r.trigger.Name, r.trigger.Group, reason))
	}
}

// sleep ends early, with an error, if the work is lost or the reader stops.
func (r *reader) sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-r.reading.Done():
		return r.reading.Err()
	}
}

// isPassing reports whether an error says nothing about the step that met it.
func isPassing(err error) bool {
	f, ok := errors.AsType[*fault.Error](err)
	return ok && (f.Code.Retryable() || f.Code == fault.Uncertain)
}

// retry repeats an idempotent step through an outage.
func (r *reader) retry(ctx context.Context, step func() error) error {
	for pause := minPause; ; pause = min(2*pause, maxPause) {
		err := step()
		if !isPassing(err) || ctx.Err() != nil {
			return err
		}
		r.warn(err)
		if r.sleep(ctx, pause) != nil {
			return err
		}
	}
}

// beat is how often a lease is extended.
func (r *reader) beat() time.Duration { return min(r.trigger.Lease.Std()/3, 2*time.Second) }

func (r *reader) batchSize() int { return min(r.trigger.Batch, r.Backend.Limits().Stream.BatchRecords) }
