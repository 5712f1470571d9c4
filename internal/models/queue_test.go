package models

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

var priorities = []queue.Priority{queue.High, queue.Normal, queue.Low}

type job struct {
	queue.EnqueueRequest
	state    queue.State
	attempts int
	// place orders the ready jobs of a priority.
	place int
	// receipt is that of the last lease.
	receipt string
}

type queueModel struct {
	tenant func() *primitives.Tenant
	jobs   map[string]*job
	// dedups has the job that holds each dedup id.
	dedups   map[string]string
	receipts []queue.Job
	settled  map[string]queue.Outcome
	paused   bool
	places   int
}

func TestTheQueueFollowsItsModel(t *testing.T) {
	drive(t, nil, func(t *rapid.T, tenant func() *primitives.Tenant) rapid.StateMachine {
		must(0, tenant().Queue().Configure(t.Context(), queue.ConfigureRequest{Queue: "q", Policy: queue.Policy{Backoff: queue.Backoff{Initial: hour, Max: hour}}}))
		return &queueModel{tenant: tenant, jobs: map[string]*job{}, dedups: map[string]string{}, settled: map[string]queue.Outcome{}}
	})
}

func (m *queueModel) queue() *queue.Handle { return m.tenant().Queue() }

// in returns the jobs in some states, by id.
func (m *queueModel) in(states ...queue.State) (jobs []*job) {
	for _, id := range slices.Sorted(maps.Keys(m.jobs)) {
		if j := m.jobs[id]; len(states) == 0 || slices.Contains(states, j.state) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// wait puts a job at the back of its line, or aside.
func (m *queueModel) wait(j *job, delay wire.Duration) {
	if m.places++; delay == 0 {
		j.state, j.place = queue.Ready, m.places
	} else {
		j.state = queue.Delayed
	}
}

func (m *queueModel) abandon(j *job, state queue.State) {
	if j.state = state; m.dedups[j.DedupID] == j.ID {
		delete(m.dedups, j.DedupID)
	}
}

func (m *queueModel) fail(j *job, delay wire.Duration, permanent bool) {
	if m.wait(j, delay); permanent || j.attempts >= j.MaxAttempts {
		m.abandon(j, queue.Dead)
	}
}

func (m *queueModel) Enqueue(t *rapid.T) {
	requests := make([]queue.EnqueueRequest, oneOf(t, "count", 1, 2, 4))
	for i := range requests {
		requests[i] = queue.EnqueueRequest{
			Queue: "q", ID: fmt.Sprint(rapid.IntRange(10, 60).Draw(t, "id")), Priority: oneOf(t, "priority", priorities...),
			Delay: oneOf(t, "delay", 0, 0, 0, hour), MaxAttempts: oneOf(t, "attempts", 1, 2, 5),
			DedupID: oneOf(t, "dedup", "", "", "", "a", "b"), ConcurrencyKey: oneOf(t, "key", "", "", "x", "y"),
		}
		if r := &requests[i]; r.DedupID != "" {
			r.DedupWindow = hour
		}
	}
	for i, got := range must(m.queue().EnqueueMany(t.Context(), requests)).Results {
		r := requests[i]
		want := queue.EnqueueResult{ID: r.ID, Duplicate: true}
		if holder, held := m.dedups[r.DedupID]; m.jobs[r.ID] == nil && held {
			want.ID = holder
		} else if m.jobs[r.ID] == nil {
			want.Duplicate, m.jobs[r.ID] = false, &job{EnqueueRequest: r}
			if m.wait(m.jobs[r.ID], r.Delay); r.DedupID != "" {
				m.dedups[r.DedupID] = r.ID
			}
		}
		equal(t, "enqueued", got, want)
	}
}

func (m *queueModel) Dequeue(t *rapid.T) {
	most, full := oneOf(t, "most", 1, 2, 5), map[string]bool{}
	for _, j := range m.in(queue.Leased) {
		full[j.ConcurrencyKey] = true
	}
	ready := m.in(queue.Ready)
	slices.SortFunc(ready, func(a, b *job) int {
		return cmp.Or(slices.Index(priorities, a.Priority)-slices.Index(priorities, b.Priority), a.place-b.place)
	})
	var want, got []string
	for _, j := range ready {
		if !m.paused && len(want) < most && (j.ConcurrencyKey == "" || !full[j.ConcurrencyKey]) {
			j.state, j.attempts, full[j.ConcurrencyKey] = queue.Leased, j.attempts+1, true
			want = append(want, fmt.Sprint(j.ID, " attempt ", j.attempts))
		}
	}
	for _, leased := range must(m.queue().Dequeue(t.Context(), queue.DequeueRequest{Queue: "q", Max: most, Lease: hour})).Jobs {
		got, m.receipts = append(got, fmt.Sprint(leased.ID, " attempt ", leased.Attempt)), append(m.receipts, leased)
		m.jobs[leased.ID].receipt = leased.Receipt
	}
	equal(t, "dequeued", got, want)
}

// Settle uses a recent receipt, which may be stale.
func (m *queueModel) Settle(t *rapid.T) {
	held := oneOf(t, "receipt", m.receipts[max(len(m.receipts)-6, 0):]...)
	s := queue.Settlement{Receipt: held.Receipt, Outcome: oneOf(t, "outcome", queue.Ack, queue.Nack, queue.Snooze, queue.Release)}
	if s.Outcome == queue.Nack || s.Outcome == queue.Snooze {
		s.Delay, s.Permanent = new(oneOf(t, "delay", 0, hour)), s.Outcome == queue.Nack && oneOf(t, "permanent", false, false, true)
	}
	refusal, j := must(m.queue().Settle(t.Context(), []queue.Settlement{s})).Results[0].Error, m.jobs[held.ID]
	switch {
	case j == nil || j.receipt != held.Receipt || j.state != queue.Leased:
		// Only a repeat of what the receipt has done may pass, and Check sees that it changes nothing.
		repeats := m.settled[held.Receipt] == s.Outcome
		if refusal == nil && !repeats || refusal != nil && (!errors.Is(refusal, fault.Precondition) || repeats && s.Outcome == queue.Ack) {
			t.Fatalf("a stale receipt got %v", refusal)
		}
		return
	case s.Outcome == queue.Ack:
		j.state = queue.Succeeded
	case s.Outcome == queue.Nack:
		m.fail(j, *s.Delay, s.Permanent)
	case s.Outcome == queue.Snooze:
		j.attempts--
		m.wait(j, *s.Delay)
	default:
		j.state, j.attempts = queue.Ready, j.attempts-1
	}
	m.settled[held.Receipt] = s.Outcome
	equal(t, "refusal", refusal, nil)
}

func (m *queueModel) Lapse(t *rapid.T) {
	j := oneOf(t, "leased job", m.in(queue.Leased)...)
	must(m.queue().Heartbeat(t.Context(), queue.HeartbeatRequest{Receipt: j.receipt, Lease: wire.Duration(time.Millisecond)}))
	time.Sleep(3 * time.Millisecond)
	m.fail(j, hour, false)
}

func (m *queueModel) Cancel(t *rapid.T) {
	j := oneOf(t, "job", m.in()...)
	live := !j.state.Finished()
	if live {
		m.abandon(j, queue.Cancelled)
	}
	equal(t, "cancelled", must(m.queue().Cancel(t.Context(), "q", j.ID)), queue.CancelResult{Cancelled: live, State: j.state})
}

func (m *queueModel) Retry(t *rapid.T) {
	j := oneOf(t, "delayed job", m.in(queue.Delayed)...)
	m.wait(j, 0)
	equal(t, "retried", must(m.queue().Retry(t.Context(), "q", j.ID)).Retried, true)
}

func (m *queueModel) RedriveOrPurge(t *rapid.T) {
	j := oneOf(t, "dead job", m.in(queue.Dead)...)
	act := m.queue().Purge
	if oneOf(t, "redrive", true, false) {
		act, j.attempts = m.queue().Redrive, 0
		m.wait(j, 0)
	} else {
		delete(m.jobs, j.ID)
	}
	equal(t, "count", must(act(t.Context(), queue.DeadRequest{Queue: "q", IDs: []string{j.ID}})).Count, 1)
}

func (m *queueModel) PauseOrResume(t *rapid.T) {
	if m.paused = oneOf(t, "paused", false, false, true); m.paused {
		must(0, m.queue().Pause(t.Context(), "q"))
	} else {
		must(0, m.queue().Resume(t.Context(), "q"))
	}
}

func (m *queueModel) Check(t *rapid.T) {
	var got, want []string
	for _, j := range must(m.queue().List(t.Context(), queue.ListRequest{Queue: "q"})).Jobs {
		got = append(got, fmt.Sprint(j.ID, " ", j.State, " ", j.Attempts))
	}
	for _, j := range m.in() {
		want = append(want, fmt.Sprint(j.ID, " ", j.state, " ", j.attempts))
	}
	equal(t, "jobs", got, want)
	stats := must(m.queue().Stats(t.Context(), "q"))
	for state, count := range map[queue.State]int64{
		queue.Ready: stats.Ready, queue.Delayed: stats.Delayed, queue.Leased: stats.Leased,
		queue.Succeeded: stats.Succeeded, queue.Dead: stats.Dead, queue.Cancelled: stats.Cancelled,
	} {
		equal(t, string(state), int(count), len(m.in(state)))
	}
}
