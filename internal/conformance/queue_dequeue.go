package conformance

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
)

func dequeueCases() map[string]func(*trial) {
	return map[string]func(*trial){
		"jobs leave by priority, then in order":    jobsLeaveInOrder,
		"racing consumers get each job once":       racingConsumersShareJobs,
		"jobs behind a long drain are found":       jobsBehindADrainAreFound,
		"a last attempt needs a free slot":         lastAttemptsNeedASlot,
		"large payloads bound a dequeue":           payloadsBoundADequeue,
		"a full key holds up no other":             fullKeysHoldUpNoOther,
		"a queue's concurrency counts every lease": concurrencyCountsEveryLease,
		"concurrency limits hold in a race":        limitsHoldInARace,
		"a paused queue grants no lease":           pausedQueuesGrantNothing,
		"a dequeue waits for a job":                dequeueWaits,
		"an abandoned dequeue spends no attempt":   abandonedDequeuesSpendNothing,
		"a watcher hears of every kind of due job": watchersHearOfDueJobs,
	}
}

func jobsLeaveInOrder(t *trial) {
	for _, key := range []string{"", "k"} {
		var want [3][]string
		t.fill(30, func(i int) queue.EnqueueRequest {
			id := fmt.Sprint(key, 99-i)
			want[2-i%3] = append(want[2-i%3], id)
			job := queue.EnqueueRequest{ID: id, Priority: []queue.Priority{queue.Low, "", queue.High}[i%3]}
			if key != "" && i%4 == 3 {
				job.ConcurrencyKey = id
			}
			return job
		})
		var got []string
		for range 5 {
			got = append(got, ids(t.take(7, hour))...)
		}
		equal(t, "order", got, append(append(want[0], want[1]...), want[2]...))
	}
}

func racingConsumersShareJobs(t *trial) {
	const producers, each = 4, 250
	var seen sync.Map
	var done atomic.Int64
	t.race(3*producers, func(i int) bool {
		q := t.on(i).Queue()
		for n := 0; i < producers && n < each; n += 10 {
			t.fill(10, func(int) queue.EnqueueRequest { return queue.EnqueueRequest{} })
		}
		for i >= producers && done.Load() < producers*each && !t.Failed() {
			var acks []queue.Settlement
			for _, job := range must(q.Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Max: 16, Lease: hour, Wait: moment})).Jobs {
				_, again := seen.LoadOrStore(job.ID, true)
				equal(t, "delivered twice", again, false)
				acks = append(acks, queue.Settlement{Receipt: job.Receipt, Outcome: queue.Ack})
			}
			for _, result := range must(q.Settle(t.ctx, acks)).Results {
				check(result.Error.Err())
				done.Add(1)
			}
		}
		return true
	})
	equal(t, "counts", t.counts(), queue.Stats{Succeeded: producers * each})
}

func jobsBehindADrainAreFound(t *trial) {
	t.configure(quickRetries())
	t.add("here", "there", "lapses")
	held := t.take(3, hour)
	t.fill(600, func(int) queue.EnqueueRequest { return queue.EnqueueRequest{} })
	for range 3 {
		equal(t, "batch", len(t.take(200, hour)), 200)
	}
	check(t.jobs().Release(t.ctx, held[0].Receipt))
	equal(t, "released on this host", ids(t.take(1, hour)), []string{"here"})
	check(t.on(1).Queue().Release(t.ctx, held[1].Receipt))
	equal(t, "released on another", t.next().ID, "there")
	must(t.jobs().Heartbeat(t.ctx, queue.HeartbeatRequest{Receipt: held[2].Receipt, Lease: moment}))
	equal(t, "lapsed", t.next().ID, "lapses")
}

func lastAttemptsNeedASlot(t *trial) {
	for _, key := range []string{"", "k"} {
		t.fill(4, func(i int) queue.EnqueueRequest {
			return queue.EnqueueRequest{ID: fmt.Sprint(key, i), MaxAttempts: []int{2, 1, 1, 2}[i], ConcurrencyKey: key, ConcurrencyLimit: 9 * len(key)}
		})
		take := func(slots int) []string {
			return ids(must(t.jobs().Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Max: 9, Lease: hour, MaxLastAttempts: &slots})).Jobs)
		}
		equal(t, "one slot", take(1), []string{key + "0", key + "1"})
		equal(t, "no slot", take(0), nil)
		equal(t, "a slot again", take(1), []string{key + "2", key + "3"})
	}
}

func payloadsBoundADequeue(t *trial) {
	t.alone(primitives.Limits{Queue: queue.Limits{BatchBytes: 25}})
	for _, key := range []string{"", "k"} {
		for range 4 {
			t.enqueue(queue.EnqueueRequest{Payload: make([]byte, 10), ConcurrencyKey: key, ConcurrencyLimit: 9 * len(key)})
		}
		equal(t, "batches", []int{len(t.take(9, hour)), len(t.take(9, hour))}, []int{3, 1})
	}
}

func fullKeysHoldUpNoOther(t *trial) {
	t.configure(quickRetries())
	t.fill(300, func(i int) queue.EnqueueRequest {
		return queue.EnqueueRequest{ID: fmt.Sprint("busy", i), ConcurrencyKey: "busy\"", ConcurrencyLimit: 2}
	})
	t.enqueue(queue.EnqueueRequest{ID: "other", ConcurrencyKey: "other"})
	t.add("plain")
	held := t.take(10, hour)
	equal(t, "jobs", ids(held), []string{"busy0", "busy1", "other", "plain"})
	equal(t, "while full", ids(t.take(10, hour)), nil)
	check(t.ack(held[0]))
	equal(t, "after an ack", ids(t.take(10, moment)), []string{"busy2"})
	must(t.jobs().Heartbeat(t.ctx, queue.HeartbeatRequest{Receipt: held[3].Receipt, Lease: moment}))
	t.outlast(moment)
	equal(t, "after leases lapsed", ids(t.take(10, hour)), []string{"busy3", "plain"})
}

func concurrencyCountsEveryLease(t *trial) {
	t.add("a", "b", "c", "d")
	before := t.next()
	t.configure(queue.Policy{Concurrency: 2, Backoff: queue.Backoff{Initial: hour}})
	equal(t, "beside an earlier lease", ids(t.take(9, hour)), []string{"b"})
	check(t.ack(before))
	equal(t, "after an ack", ids(t.take(9, moment)), []string{"c"})
	t.outlast(moment)
	equal(t, "after a lease lapsed", ids(t.take(9, hour)), []string{"d"})
}

func limitsHoldInARace(t *trial) {
	t.fill(60, func(i int) queue.EnqueueRequest {
		return queue.EnqueueRequest{ConcurrencyKey: fmt.Sprint(i % 3), ConcurrencyLimit: 2}
	})
	take := func(i int) bool {
		return len(must(t.on(i).Queue().Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Lease: hour})).Jobs) > 0
	}
	// A claim passes over rows that another has locked, so a race alone may leave slots free.
	equal(t, "leases under three keys", t.race(racers, take)+len(t.take(60, hour)), 6)
	t.configure(queue.Policy{Concurrency: 10})
	t.fill(60, func(int) queue.EnqueueRequest { return queue.EnqueueRequest{} })
	equal(t, "more leases under the queue's limit", t.race(racers, take)+len(t.take(60, hour)), 4)
}

func pausedQueuesGrantNothing(t *trial) {
	t.add("running")
	running := t.next()
	check(t.on(1).Queue().Pause(t.ctx, "q"))
	t.configure(queue.Policy{})
	t.add("waiting")
	equal(t, "jobs", ids(t.take(9, hour)), nil)
	check(t.ack(running))
	equal(t, "counts", t.counts(), queue.Stats{Ready: 1, Succeeded: 1, Paused: true})
	check(t.on(1).Queue().Resume(t.ctx, "q"))
	equal(t, "jobs", ids(t.take(9, hour)), []string{"waiting"})
}

func dequeueWaits(t *trial) {
	equal(t, "jobs", len(must(t.jobs().Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Wait: moment})).Jobs), 0)
	ctx, cancel := context.WithTimeout(t.ctx, moment.Std())
	defer cancel()
	t.refused(failure(t.jobs().Dequeue(ctx, queue.DequeueRequest{Queue: "q", Wait: hour / 60})), fault.Unavailable, "")
	t.enqueue(queue.EnqueueRequest{ID: "a", Delay: 5 * moment})
	t.race(2, func(i int) bool {
		if i == 0 {
			check(t.ack(t.next()))
		} else {
			equal(t, "awaited", must(t.on(1).Queue().Wait(t.ctx, queue.WaitRequest{Queue: "q", ID: "a", Timeout: hour / 60})).State, queue.Succeeded)
		}
		return true
	})
	t.add("b")
	equal(t, "at the timeout", must(t.jobs().Wait(t.ctx, queue.WaitRequest{Queue: "q", ID: "b", Timeout: moment})).State, queue.Ready)
}

func abandonedDequeuesSpendNothing(t *trial) {
	t.fill(40, func(int) queue.EnqueueRequest { return queue.EnqueueRequest{} })
	var delivered int64
	for i := range 40 {
		ctx, cancel := context.WithTimeout(t.ctx, time.Duration(i)*50*time.Microsecond)
		result, _ := t.jobs().Dequeue(ctx, queue.DequeueRequest{Queue: "q", Lease: hour})
		cancel()
		delivered += int64(len(result.Jobs))
	}
	equal(t, "counts", t.counts(), queue.Stats{Ready: 40 - delivered, Leased: delivered})
	for _, job := range t.take(40, hour) {
		equal(t, "attempt", job.Attempt, 1)
	}
}

func watchersHearOfDueJobs(t *trial) {
	q := t.on(1).Queue()
	t.add("lapses")
	t.take(1, moment)
	must(q.EnqueueMany(t.ctx, []queue.EnqueueRequest{
		{Queue: "waiting", Priority: queue.Low}, {Queue: "due", Delay: moment}, {Queue: "far", Delay: hour},
	}))
	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	heard := map[string]bool{}
	t.hosts[0].WatchQueues(ctx, func(tenant, name string) {
		if tenant != t.tenant {
			return
		}
		if len(heard) == 0 {
			must(q.Enqueue(t.ctx, queue.EnqueueRequest{Queue: "new"}))
		}
		if heard[name] = true; heard["q"] && heard["waiting"] && heard["due"] && heard["new"] {
			cancel()
		}
	})
	equal(t, "queues", heard, map[string]bool{"q": true, "waiting": true, "due": true, "new": true})
}
