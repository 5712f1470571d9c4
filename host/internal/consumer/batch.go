package consumer

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/inbox"
	"github.com/kilnhost/kiln/primitives/stream"
)

// batch is records of one partition that are handled in order, from the front.
type batch struct {
	*reader
	inbox     string
	partition int
	records   []stream.Record

	retries
}

func (r *reader) newBatch(inbox string, partition int) *batch {
	return &batch{reader: r, inbox: inbox, partition: partition}
}

// work returns once every record is acknowledged or committed, or when the rest must come again.
func (b *batch) work(ctx context.Context) (err error) {
	for len(b.records) > 0 && err == nil {
		first := &b.records[0]
		switch {
		case b.reading.Err() != nil:
			return b.reading.Err()
		case first.Damage != "":
			err = b.giveUp(ctx, "it cannot be decoded: "+first.Damage)
		case first.MessageID == b.suspect && b.verdict != "":
			err = b.giveUp(ctx, b.verdict)
		case time.Now().Before(b.notBefore):
			err = b.waitOrYield(ctx)
		case first.MessageID == b.suspect, b.singly > 0:
			err = b.try(ctx, 1)
		default:
			err = b.try(ctx, b.trusted())
		}
	}
	return err
}

// trusted counts the first records, up to one that is damaged or has failed.
func (b *batch) trusted() int {
	count := slices.IndexFunc(b.records, func(r stream.Record) bool { return r.Damage != "" || r.MessageID == b.suspect })
	if count < 0 {
		return len(b.records)
	}
	return count
}

// waitOrYield waits a part of the time before the next call. A batch that only waits must not keep other
// readers from their turns, so it fails with errYield if any need the room.
func (b *batch) waitOrYield(ctx context.Context) error {
	if b.mustYield() {
		return errYield
	}
	return b.sleep(ctx, min(time.Until(b.notBefore), pollInterval))
}

// try gives the first records to the handler, and notes a failure against the record that caused it.
func (b *batch) try(ctx context.Context, count int) error {
	var fresh []stream.Record
	handle := func(tenant *primitives.Tenant) (err error) {
		if fresh, err = b.unseen(ctx, tenant, count); err != nil || len(fresh) == 0 {
			return err
		}
		return b.call(ctx, tenant, fresh)
	}
	var err error
	if b.trigger.Atomic {
		err = b.commit(ctx, count, handle)
	} else {
		err = handle(b.tenant)
	}
	setback, failed := errors.AsType[*bindings.Setback](err)
	if !failed && isPassing(err) && ctx.Err() == nil {
		// The host or the tenant has no room for the call, or there is an outage. That spends no attempt.
		b.warn(err)
		b.refusals++
		b.notBefore = time.Now().Add(retryPause(b.refusals, 1))
		return nil
	}
	b.refusals = 0
	switch {
	case err == nil && b.trigger.Atomic:
		return b.pass(ctx, count)
	case err == nil:
		return b.settle(ctx, count, nil)
	}

	if !failed && len(fresh) > 0 && refusedForItsWrites(err) {
		setback, failed = &bindings.Setback{Err: err, At: -1}, true
	}
	switch {
	case !failed:
		return err
	case setback.At < 0 && len(fresh) > 1:
		b.singly = count
		return nil
	}
	culprit := fresh[max(setback.At, 0)].MessageID
	if culprit != b.suspect {
		b.suspect, b.attempts, b.verdict = culprit, 0, ""
	}
	b.attempts++
	if setback.Permanent || b.attempts >= b.trigger.MaxAttempts {
		b.verdict = fmt.Sprintf("attempt %d failed: %v", b.attempts, setback)
	} else {
		policy := driver.Policy{BackoffInitial: b.trigger.Backoff.Initial.Std(), BackoffMax: b.trigger.Backoff.Max.Std()}
		b.notBefore = time.Now().Add(rules.Backoff(policy, b.attempts, rand.Float64()))
	}
	// What came before it has taken effect, unless the call was atomic.
	if done := slices.IndexFunc(b.records, func(r stream.Record) bool { return r.MessageID == culprit }); done > 0 && !b.trigger.Atomic {
		return b.settle(ctx, done, nil)
	}
	return nil
}

// refusedForItsWrites tells a commit that the handler made impossible from one that lost its partition.
func refusedForItsWrites(err error) bool {
	refused := errors.Is(err, fault.Limit) || errors.Is(err, fault.Precondition) || errors.Is(err, fault.NotFound)
	return refused && !errors.Is(err, driver.ErrFenced)
}

func (b *batch) call(ctx context.Context, tenant *primitives.Tenant, records []stream.Record) error {
	version := b.Catalog.Plugin(tenant.Name(), b.plugin)
	defer version.Release()
	if version == nil || version.Manifest.Stream(b.trigger.GroupName()) == nil {
		return fault.New(fault.Unavailable, "the plugin no longer consumes the stream")
	}
	given := bindings.Batch{GroupName: b.trigger.GroupName(), Inbox: b.inbox, Records: records}
	return b.Calls.Stream(ctx, version, tenant, given, b.trigger.Timeout.Std())
}

// unseen returns those of the first records that are in neither the inbox nor the batch before them.
func (b *batch) unseen(ctx context.Context, tenant *primitives.Tenant, count int) (fresh []stream.Record, err error) {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = b.records[i].MessageID
	}
	result, err := tenant.Inbox().Seen(ctx, inbox.SeenRequest{Consumer: b.inbox, IDs: ids})
	taken := map[string]bool{}
	for i, seen := range result.Seen {
		if !seen && !taken[ids[i]] {
			fresh, taken[ids[i]] = append(fresh, b.records[i]), true
		}
	}
	return fresh, err
}

// settle finishes the first records, together with whatever stage writes.
func (b *batch) settle(ctx context.Context, count int, stage func(*primitives.Tenant) error) error {
	if err := b.retry(ctx, func() error { return b.commit(ctx, count, stage) }); err != nil {
		return err
	}
	return b.pass(ctx, count)
}

// commit stores the first records' inbox rows, with whatever stage writes and, in a commit-stream, the position.
func (b *batch) commit(ctx context.Context, count int, stage func(*primitives.Tenant) error) error {
	receipt := b.records[count-1].Receipt
	return b.tenant.Atomic(ctx, func(tenant *primitives.Tenant) error {
		fresh, err := b.unseen(ctx, tenant, count)
		if err == nil && stage != nil && len(fresh) > 0 {
			err = stage(tenant)
		}
		for i := 0; i < len(fresh) && err == nil; i++ {
			_, err = tenant.Inbox().OfHost().Record(ctx, inbox.Message{Consumer: b.inbox, ID: fresh[i].MessageID})
		}
		if err == nil && receipt != "" {
			err = tenant.Stream().Commit(ctx, stream.CommitRequest{GroupName: b.trigger.GroupName(), Receipts: []string{receipt}})
		}
		return err
	})
}

// pass drops the first records, which are committed. In an ack-stream it acknowledges them, and the inbox
// covers a crash before that.
func (b *batch) pass(ctx context.Context, count int) error {
	if done := b.records[:count]; done[0].Receipt == "" {
		err := b.retry(ctx, func() error {
			_, err := b.tenant.Stream().Ack(ctx, stream.AckRequest{GroupName: b.trigger.GroupName(), IDs: idsOf(done)})
			return err
		})
		if err != nil {
			return err
		}
	}
	b.records, b.singly = b.records[count:], b.singly-count
	return nil
}

func idsOf(records []stream.Record) []string {
	ids := make([]string, len(records))
	for i := range records {
		ids[i] = records[i].ID
	}
	return ids
}

// giveUp copies the first record to the dead-letter stream in the commit that passes it, or else pauses.
func (b *batch) giveUp(ctx context.Context, why string) error {
	record := b.records[0]
	b.suspect, b.attempts, b.verdict = "", 0, ""
	if b.trigger.DeadLetter != "" {
		err := b.settle(ctx, 1, func(tenant *primitives.Tenant) error {
			return tenant.Stream().DeadLetter(ctx, stream.DeadLetterRequest{
				To: b.trigger.DeadLetter, Stream: b.trigger.Name, Group: b.trigger.Group, Inbox: b.inbox, Record: record, Reason: why,
			})
		})
		if !refusedForItsWrites(err) {
			return err
		}
		why = fmt.Sprintf("it cannot go to the dead-letter stream (%v), and %s", err, why)
	}
	return b.pause(ctx, fmt.Sprintf("record %s: %s", record.Label(), why))
}

// pause stops the partition at the first record, raises the alert, and fails with errPaused.
func (b *batch) pause(ctx context.Context, reason string) error {
	request := stream.PauseRequest{GroupName: b.trigger.GroupName(), Partition: &b.partition, Reason: reason}
	if err := b.retry(ctx, func() error { return b.tenant.Stream().Pause(ctx, request) }); err != nil {
		return err
	}
	b.alert(b.partition, reason)
	return errPaused
}
