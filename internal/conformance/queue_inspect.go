package conformance

import (
	"fmt"
	"slices"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
)

func inspectCases() map[string]func(*trial) {
	return map[string]func(*trial){
		"stats and lists agree on every state":     statsAndListsAgree,
		"jobs and queues are listed in byte order": listsAreInByteOrder,
		"a state with very many jobs is listed":    largeStatesAreListed,
		"dead jobs are redriven or purged":         deadJobsAreRedrivenOrPurged,
		"a delayed job is retried at once":         delayedJobsAreRetried,
		"payloads go before statuses":              payloadsGoFirst,
		"an expired status is absent, its id free": statusesExpire,
		"maintenance records leases that lapsed":   maintenanceExpiresLeases,
	}
}

func (t *trial) list(state queue.State, limit int) (all []string) {
	for request := (queue.ListRequest{Queue: "q", State: state, Limit: limit}); ; {
		page := must(t.jobs().List(t.ctx, request))
		for _, job := range page.Jobs {
			all = append(all, job.ID)
		}
		if request.Cursor = page.Cursor; page.Cursor == "" {
			return all
		}
	}
}

func statsAndListsAgree(t *trial) {
	t.configure(queue.Policy{Backoff: queue.Backoff{Initial: hour}})
	t.add("succeeded", "dead", "leased", "delayed", "cancelled", "ready")
	check(t.ack(t.next()))
	t.kill(t.next())
	t.next()
	t.take(1, moment)
	must(t.jobs().Cancel(t.ctx, "q", "cancelled"))
	t.outlast(moment)
	for _, state := range []queue.State{queue.Delayed, queue.Ready, queue.Leased, queue.Succeeded, queue.Dead, queue.Cancelled} {
		equal(t, "list", t.list(state, 0), []string{string(state)})
		equal(t, "state", t.status(string(state)).State, state)
	}
	equal(t, "counts", t.counts(), queue.Stats{Ready: 1, Delayed: 1, Leased: 1, Succeeded: 1, Dead: 1, Cancelled: 1})
	stats := must(t.jobs().Stats(t.ctx, "q"))
	equal(t, "oldest age", stats.OldestAge >= moment && stats.OldestAge < hour, true)
	equal(t, "policy", stats.Policy, queue.Policy{MaxAttempts: 20, Backoff: queue.Backoff{Initial: hour, Max: 6 * hour}})
}

func listsAreInByteOrder(t *trial) {
	for _, name := range slices.Backward(awkwardNames()) {
		t.add(name)
		must(t.stranger().Queue().Enqueue(t.ctx, queue.EnqueueRequest{Queue: name}))
	}
	equal(t, "jobs", t.list("", 3), awkwardNames())
	equal(t, "ready jobs", t.list(queue.Ready, 3), awkwardNames())
	var names []string
	for request := (queue.QueuesRequest{Limit: 3}); len(names) == 0 || request.Cursor != ""; {
		page := must(t.stranger().Queue().Queues(t.ctx, request))
		for _, info := range page.Queues {
			names = append(names, info.Name)
			equal(t, "jobs of "+info.Name, len(must(t.stranger().Queue().Dequeue(t.ctx, queue.DequeueRequest{Queue: info.Name, Max: 9})).Jobs), 1)
		}
		request.Cursor = page.Cursor
	}
	equal(t, "queues", names, awkwardNames())
}

func largeStatesAreListed(t *trial) {
	t.add("0 ready")
	for range driver.FewJobs / 1000 {
		t.fill(1000, func(int) queue.EnqueueRequest { return queue.EnqueueRequest{Delay: hour} })
	}
	all := t.list(queue.Delayed, 1000)
	equal(t, "list", []any{len(all), slices.IsSorted(all), slices.Contains(all, "0 ready")}, []any{driver.FewJobs, true, false})
}

func deadJobsAreRedrivenOrPurged(t *trial) {
	const count = 1004 // More than one step.
	for _, batch := range [][2]int{{0, 1000}, {1000, count}} {
		t.fill(batch[1]-batch[0], func(i int) queue.EnqueueRequest {
			return queue.EnqueueRequest{ID: fmt.Sprint(batch[0] + i), Payload: []byte("p"), MaxAttempts: 1}
		})
		t.take(1000, moment)
	}
	t.outlast(moment)
	t.add("alive")
	some := func(ids ...string) queue.DeadRequest { return queue.DeadRequest{Queue: "q", IDs: ids} }
	all := queue.DeadRequest{Queue: "q", All: true}
	equal(t, "purged by an empty list", must(t.jobs().Purge(t.ctx, some([]string{}...))).Count, 0)
	t.refused(failure(t.jobs().Purge(t.ctx, some())), fault.Invalid, "or all")
	equal(t, "purged", must(t.jobs().Purge(t.ctx, some("0", "0", "alive", "none"))).Count, 1)
	t.refused(failure(t.jobs().Status(t.ctx, "q", "0")), fault.NotFound, "")
	equal(t, "a stranger's redrive", must(t.stranger().Queue().Redrive(t.ctx, all)).Count, 0)
	equal(t, "redriven", must(t.jobs().Redrive(t.ctx, some("1", "alive"))).Count, 1)
	jobs := t.take(9, hour)
	equal(t, "jobs", []any{ids(jobs), jobs[1].Attempt, string(jobs[1].Payload), len(t.status("1").Errors)}, []any{[]string{"alive", "1"}, 1, "p", 1})
	equal(t, "all redriven", must(t.jobs().Redrive(t.ctx, all)).Count, count-2)
	t.kill(jobs[1])
	equal(t, "all purged", must(t.jobs().Purge(t.ctx, all)).Count, 1)
	equal(t, "counts", t.counts(), queue.Stats{Ready: count - 2, Leased: 1})
}

func payloadsGoFirst(t *trial) {
	t.alone(primitives.Limits{Queue: queue.Limits{PayloadRetention: moment.Std()}})
	t.fill(3, func(i int) queue.EnqueueRequest { return queue.EnqueueRequest{ID: fmt.Sprint(i), Payload: []byte("p")} })
	check(t.jobs().Ack(t.ctx, queue.AckRequest{Receipt: t.next().Receipt, Result: []byte("r")}))
	t.kill(t.next())
	t.outlast(moment)
	for _, swept := range []map[string]int{{"queue.payloads": 1}, {}} {
		s := t.status("0")
		equal(t, "succeeded", []any{s.Payload == nil, string(s.Result)}, []any{true, "r"})
		equal(t, "dead and waiting", string(t.status("1").Payload)+string(t.status("2").Payload), "pp")
		equal(t, "swept", t.sweep(), swept)
	}
	equal(t, "counts", t.counts(), queue.Stats{Ready: 1, Succeeded: 1, Dead: 1})
}

func statusesExpire(t *trial) {
	t.alone(primitives.Limits{Queue: queue.Limits{StatusRetention: moment.Std()}})
	t.add("reused", "dead")
	t.enqueue(queue.EnqueueRequest{DedupID: "d", DedupWindow: moment})
	check(t.ack(t.next()))
	t.kill(t.next())
	check(t.ack(t.next()))
	t.outlast(moment)
	t.refused(failure(t.jobs().Status(t.ctx, "q", "dead")), fault.NotFound, "")
	t.refused(failure(t.jobs().Cancel(t.ctx, "q", "dead")), fault.NotFound, "")
	equal(t, "lists", append(t.list("", 0), t.list(queue.Dead, 0)...), nil)
	equal(t, "redriven", must(t.jobs().Redrive(t.ctx, queue.DeadRequest{Queue: "q", All: true})).Count, 0)
	equal(t, "duplicate", t.enqueue(queue.EnqueueRequest{ID: "reused"}).Duplicate, false)
	equal(t, "counts", t.counts(), queue.Stats{Ready: 1})
	equal(t, "swept", t.sweep(), map[string]int{"queue.statuses": 2, "queue.dedups": 1})
	equal(t, "counts", t.counts(), queue.Stats{Ready: 1})
}

func maintenanceExpiresLeases(t *trial) {
	t.alone(primitives.Limits{})
	t.configure(queue.Policy{MaxAttempts: 1, OnDead: "morgue"})
	t.add("held", "lapses")
	t.next()
	t.take(1, moment)
	check(t.jobs().Pause(t.ctx, "q"))
	t.outlast(moment)
	equal(t, "swept", t.sweep(), map[string]int{"queue.leases": 1})
	equal(t, "notices", must(t.jobs().Stats(t.ctx, "morgue")).Ready, 1)
}

func delayedJobsAreRetried(t *trial) {
	retried := func(id string) bool { return must(t.jobs().Retry(t.ctx, "q", id)).Retried }
	t.configure(queue.Policy{Backoff: queue.Backoff{Initial: hour}})
	t.add("failed")
	t.enqueue(queue.EnqueueRequest{ID: "later", Delay: hour})
	equal(t, "a ready job", retried("failed"), false)
	receipt := t.next().Receipt
	equal(t, "a leased job", retried("failed"), false)
	check(t.jobs().Nack(t.ctx, queue.NackRequest{Receipt: receipt, Error: "broken"}))
	equal(t, "a job in its backoff", retried("failed"), true)
	equal(t, "counts", t.counts(), queue.Stats{Ready: 1, Delayed: 1})
	check(t.ack(t.next()))
	equal(t, "attempts", t.status("failed").Attempts, 2)
	equal(t, "a finished job", retried("failed"), false)
	equal(t, "a job before its first run", retried("later"), true)
	equal(t, "the next job", t.next().ID, "later")
	_, err := t.jobs().Retry(t.ctx, "q", "unknown")
	equal(t, "an unknown job", fault.From(err).Code, fault.NotFound)
}
