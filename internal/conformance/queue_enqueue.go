package conformance

import (
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/trace"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
)

func enqueueCases() map[string]func(*trial) {
	return map[string]func(*trial){
		"a job arrives as it was sent":             jobsArriveWhole,
		"a job id makes enqueue idempotent":        jobIDsAreIdempotent,
		"a dedup id holds alone and in a batch":    dedupHoldsOnEveryPath,
		"a dedup id is released":                   dedupIsReleased,
		"racing duplicates make one job":           racingDuplicatesMakeOneJob,
		"a bad job fails alone":                    badJobsFailAlone,
		"bad requests never reach the store":       badRequestsAreRefused,
		"tenants share no jobs, ids or receipts":   tenantsShareNoJobs,
		"a delayed job waits, and holds up no one": delayedJobsWait,
	}
}

func jobsArriveWhole(t *trial) {
	parent := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}})
	for _, payload := range []string{"", "\x00\xff", strings.Repeat("p", 1<<20)} {
		sent := queue.EnqueueRequest{Queue: "q", Payload: []byte(payload), Kind: "k", Priority: queue.Low, Metadata: map[string]string{"é": "<\">"}}
		id := must(t.jobs().Enqueue(trace.ContextWithSpanContext(t.ctx, parent), sent)).ID
		job := t.next()
		equal(t, "job", []any{job.Queue, job.ID, string(job.Payload), job.Kind, job.Priority, job.Metadata, job.Attempt, job.MaxAttempts},
			[]any{"q", id, payload, "k", queue.Low, sent.Metadata, 1, 20})
		equal(t, "trace", trace.SpanContextFromContext(job.Context(t.ctx)).TraceID(), parent.TraceID())
		check(t.jobs().Ack(t.ctx, queue.AckRequest{Receipt: job.Receipt, Result: []byte(payload)}))
		s := t.status(id)
		equal(t, "status", []any{s.State, s.Attempts, string(s.Result), string(s.Payload), s.FinishedAt.IsZero()}, []any{queue.Succeeded, 1, payload, payload, false})
	}
}

func jobIDsAreIdempotent(t *trial) {
	equal(t, "first", t.enqueue(queue.EnqueueRequest{ID: "a", Payload: []byte("first")}), queue.EnqueueResult{ID: "a"})
	equal(t, "batch", must(t.jobs().EnqueueMany(t.ctx, []queue.EnqueueRequest{
		{Queue: "q", ID: "a", DedupID: "unreserved"}, {Queue: "q", ID: "b", DedupID: "unreserved"}, {Queue: "q", ID: "b"}, {Queue: "other", ID: "a"},
	})).Results, []queue.EnqueueResult{{ID: "a", Duplicate: true}, {ID: "b"}, {ID: "b", Duplicate: true}, {ID: "a"}})
	job := t.next()
	equal(t, "payload", string(job.Payload), "first")
	check(t.ack(job))
	equal(t, "after success", t.enqueue(queue.EnqueueRequest{ID: "a"}).Duplicate, true)
	equal(t, "counts", t.counts(), queue.Stats{Ready: 1, Succeeded: 1})
}

func dedupHoldsOnEveryPath(t *trial) {
	first := t.enqueue(queue.EnqueueRequest{DedupID: "d"})
	equal(t, "batch", must(t.jobs().EnqueueMany(t.ctx, []queue.EnqueueRequest{
		{Queue: "q", ID: "a", DedupID: "d"}, {Queue: "q", ID: "a", DedupID: "e"}, {Queue: "q", DedupID: "e"}, {Queue: "other", ID: "b", DedupID: "d"},
	})).Results, []queue.EnqueueResult{{ID: first.ID, Duplicate: true}, {ID: "a"}, {ID: "a", Duplicate: true}, {ID: "b"}})
	equal(t, "another tenant", must(t.stranger().Queue().Enqueue(t.ctx, queue.EnqueueRequest{Queue: "q", DedupID: "d"})).Duplicate, false)
	check(t.ack(t.next()))
	equal(t, "after success", t.enqueue(queue.EnqueueRequest{DedupID: "d"}).Duplicate, true)
}

func dedupIsReleased(t *trial) {
	fresh := func(why, id string) {
		equal(t, why, t.enqueue(queue.EnqueueRequest{ID: id, DedupID: "d"}), queue.EnqueueResult{ID: id})
	}
	t.enqueue(queue.EnqueueRequest{DedupID: "d", DedupWindow: moment})
	t.outlast(moment)
	fresh("after the window", "a")
	t.kill(t.next())
	equal(t, "after an earlier holder's death", t.enqueue(queue.EnqueueRequest{DedupID: "d"}).ID, "a")
	t.kill(t.next())
	fresh("after death", "b")
	must(t.jobs().Cancel(t.ctx, "q", "b"))
	fresh("after cancel", "c")
}

func racingDuplicatesMakeOneJob(t *trial) {
	for _, request := range []queue.EnqueueRequest{{Queue: "q", ID: "a"}, {Queue: "q", DedupID: "d"}} {
		equal(t, "winners", t.race(racers, func(i int) bool { return !must(t.on(i).Queue().Enqueue(t.ctx, request)).Duplicate }), 1)
	}
	t.race(racers, func(i int) bool { // Batches that overlap in opposite orders must not deadlock.
		a, b := fmt.Sprint("x", i%2), fmt.Sprint("x", 1-i%2)
		must(t.on(i).Queue().EnqueueMany(t.ctx, []queue.EnqueueRequest{{Queue: a, ID: "a"}, {Queue: "q", ID: a}, {Queue: "q", ID: b}, {Queue: b, ID: "a"}}))
		return true
	})
	equal(t, "counts", t.counts(), queue.Stats{Ready: 4})
}

func badJobsFailAlone(t *trial) {
	long := strings.Repeat("x", 257)
	for words, bad := range map[string]struct {
		code fault.Code
		job  queue.EnqueueRequest
	}{
		"queue is empty":      {fault.Invalid, queue.EnqueueRequest{}},
		"queue is 257":        {fault.Limit, queue.EnqueueRequest{Queue: long}},
		"payload":             {fault.Limit, queue.EnqueueRequest{Queue: "q", Payload: make([]byte, 1<<20+1)}},
		"id must be UTF-8":    {fault.Invalid, queue.EnqueueRequest{Queue: "q", ID: "\xff"}},
		"kind":                {fault.Invalid, queue.EnqueueRequest{Queue: "q", Kind: "\x00"}},
		"priority":            {fault.Invalid, queue.EnqueueRequest{Queue: "q", Priority: "urgent"}},
		"delay":               {fault.Limit, queue.EnqueueRequest{Queue: "q", Delay: 400 * 24 * hour}},
		"max_attempts":        {fault.Invalid, queue.EnqueueRequest{Queue: "q", MaxAttempts: -1}},
		"needs a dedup_id":    {fault.Invalid, queue.EnqueueRequest{Queue: "q", DedupWindow: hour}},
		"needs a concurrency": {fault.Invalid, queue.EnqueueRequest{Queue: "q", ConcurrencyLimit: 2}},
		"metadata is":         {fault.Limit, queue.EnqueueRequest{Queue: "q", Metadata: map[string]string{"k": strings.Repeat("v", 16<<10)}}},
	} {
		t.refused(failure(t.jobs().Enqueue(t.ctx, bad.job)), bad.code, words)
		results := must(t.jobs().EnqueueMany(t.ctx, []queue.EnqueueRequest{bad.job, {Queue: "q", ID: words}})).Results
		t.refused(results[0].Error.Err(), bad.code, words)
		equal(t, "its neighbour", results[1], queue.EnqueueResult{ID: words})
	}
	equal(t, "counts", t.counts(), queue.Stats{Ready: 11})
}

func badRequestsAreRefused(t *trial) {
	t.alone(primitives.Limits{Queue: queue.Limits{ResultBytes: 4, CheckpointBytes: 4, BatchJobs: 2, BatchBytes: 8}})
	t.add("a")
	receipt := t.next().Receipt
	check(t.hosts[0].Close())
	q := t.jobs()
	t.refused(q.Release(t.ctx, receipt), fault.Unavailable, "")

	t.refused(failure(q.EnqueueMany(t.ctx, make([]queue.EnqueueRequest, 3))), fault.Limit, "number of items")
	t.refused(failure(q.EnqueueMany(t.ctx, []queue.EnqueueRequest{{Payload: make([]byte, 9)}})), fault.Limit, "batch")
	t.refused(failure(q.Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Max: 3})), fault.Limit, "max")
	t.refused(failure(q.Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Lease: 1})), fault.Invalid, "lease")
	t.refused(failure(q.Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Wait: hour})), fault.Limit, "wait")
	t.refused(failure(q.Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", MaxLastAttempts: new(-1)})), fault.Invalid, "max_last_attempts")
	t.refused(failure(q.Heartbeat(t.ctx, queue.HeartbeatRequest{Receipt: receipt, Checkpoint: make([]byte, 5)})), fault.Limit, "checkpoint")
	t.refused(q.Ack(t.ctx, queue.AckRequest{Receipt: receipt, Result: make([]byte, 5)}), fault.Limit, "result")
	t.refused(q.Ack(t.ctx, queue.AckRequest{}), fault.Invalid, "receipt")
	t.refused(q.Ack(t.ctx, queue.AckRequest{Receipt: "made up"}), fault.Precondition, "receipt")
	t.refused(q.Snooze(t.ctx, queue.SnoozeRequest{Receipt: receipt, Delay: -1}), fault.Invalid, "delay")
	t.refused(must(q.Settle(t.ctx, []queue.Settlement{{Receipt: receipt, Outcome: "kill"}})).Results[0].Error.Err(), fault.Invalid, "outcome")
	t.refused(failure(q.List(t.ctx, queue.ListRequest{Queue: "q", State: "lapsed"})), fault.Invalid, "state")
	t.refused(q.Configure(t.ctx, queue.ConfigureRequest{Queue: "q", Policy: queue.Policy{OnDead: "q"}}), fault.Invalid, "on_dead")
	t.refused(q.Configure(t.ctx, queue.ConfigureRequest{Queue: "q", Policy: queue.Policy{Backoff: queue.Backoff{Initial: 2, Max: 1}}}), fault.Invalid, "backoff.max")
	t.refused(t.hosts[0].Tenant("").Queue().Pause(t.ctx, "q"), fault.Invalid, "tenant name")
}

func tenantsShareNoJobs(t *trial) {
	t.add("a", "b")
	job, theirs := t.next(), t.stranger().Queue()
	t.refused(theirs.Ack(t.ctx, queue.AckRequest{Receipt: job.Receipt}), fault.Precondition, "")
	t.refused(theirs.Release(t.ctx, job.Receipt), fault.Precondition, "")
	t.refused(failure(theirs.Heartbeat(t.ctx, queue.HeartbeatRequest{Receipt: job.Receipt})), fault.Precondition, "")
	t.refused(failure(theirs.Status(t.ctx, "q", "a")), fault.NotFound, "")
	t.refused(failure(theirs.Cancel(t.ctx, "q", "a")), fault.NotFound, "")
	cursor := must(t.jobs().List(t.ctx, queue.ListRequest{Queue: "q", Limit: 1})).Cursor
	t.refused(failure(theirs.List(t.ctx, queue.ListRequest{Queue: "q", Cursor: cursor})), fault.Invalid, "cursor")
	equal(t, "their jobs", len(must(theirs.Dequeue(t.ctx, queue.DequeueRequest{Queue: "q"})).Jobs), 0)
	equal(t, "their stats", must(theirs.Stats(t.ctx, "q")).Ready, 0)
	equal(t, "reads made no queue", len(must(theirs.Queues(t.ctx, queue.QueuesRequest{})).Queues), 0)
	check(t.ack(job))
	t.refused(theirs.Ack(t.ctx, queue.AckRequest{Receipt: job.Receipt}), fault.Precondition, "")
}

func delayedJobsWait(t *trial) {
	t.fill(3, func(i int) queue.EnqueueRequest {
		return []queue.EnqueueRequest{{ID: "later", Delay: hour, Priority: queue.High}, {ID: "now"}, {ID: "soon", Delay: moment}}[i]
	})
	t.outlast(moment)
	t.add("after")
	equal(t, "counts", t.counts(), queue.Stats{Ready: 3, Delayed: 1})
	equal(t, "jobs", ids(t.take(10, hour)), []string{"now", "soon", "after"})
	equal(t, "state", t.status("later").State, queue.Delayed)
}
