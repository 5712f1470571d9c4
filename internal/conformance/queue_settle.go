package conformance

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

func settleCases() map[string]func(*trial) {
	return map[string]func(*trial){
		"only the current, unexpired receipt holds":      onlyTheCurrentReceiptHolds,
		"a settlement is final and can be repeated":      settlementsAreFinal,
		"racing settlements have one winner":             racingSettlementsHaveOneWinner,
		"an ack that races its lease's end is exclusive": acksRaceTheirLeases,
		"failures back off until the job is dead":        failuresBackOffAndKill,
		"snoozes do not lengthen the backoff":            snoozesSpendNothing,
		"a released job keeps its place and attempt":     releasesKeepTheirPlace,
		"any error text is recorded":                     anyErrorTextIsRecorded,
		"a heartbeat saves a checkpoint":                 heartbeatsSaveCheckpoints,
		"cancel ends a waiting or running job":           cancelEndsAJob,
		"each death leaves one notice":                   deathsLeaveNotices,
	}
}

func (t *trial) settle(settlements ...queue.Settlement) (errs []error) {
	for _, result := range must(t.on(1).Queue().Settle(t.ctx, settlements)).Results {
		errs = append(errs, result.Error.Err())
	}
	return errs
}

func outcomes() []queue.Outcome {
	return []queue.Outcome{queue.Ack, queue.Nack, queue.Snooze, queue.Release}
}

func (t *trial) holdsNothing(job queue.Job) {
	t.Helper()
	for _, outcome := range outcomes() {
		t.refused(t.settle(queue.Settlement{Receipt: job.Receipt, Outcome: outcome})[0], fault.Precondition, "")
	}
	t.refused(failure(t.jobs().Heartbeat(t.ctx, queue.HeartbeatRequest{Receipt: job.Receipt, Checkpoint: []byte("stale")})), fault.Precondition, "")
}

func onlyTheCurrentReceiptHolds(t *trial) {
	t.configure(quickRetries())
	t.add("a")
	stale := t.take(1, moment)[0]
	t.outlast(moment)
	t.holdsNothing(stale)
	current := t.take(1, hour)[0]
	equal(t, "second attempt", []any{current.Attempt, len(current.Checkpoint)}, []any{2, 0})
	t.holdsNothing(stale)
	check(t.ack(current))
	t.holdsNothing(stale)
	s := t.status("a")
	equal(t, "status", []any{s.State, s.Error, len(s.Errors), s.Errors[0].At}, []any{queue.Succeeded, "", 1, stale.LeaseUntil})
}

func settlementsAreFinal(t *trial) {
	t.configure(quickRetries())
	for _, winner := range outcomes() {
		t.add(string(winner))
		job := t.next()
		errs := t.settle(queue.Settlement{Receipt: job.Receipt, Outcome: winner, Result: []byte("first")}, queue.Settlement{Receipt: job.Receipt, Outcome: queue.Ack})
		equal(t, "in one batch", []bool{errs[0] == nil, errs[1] == nil}, []bool{true, winner == queue.Ack})
		later := t.take(1, hour)
		before := t.status(job.ID)
		for _, outcome := range outcomes() {
			if err := t.settle(queue.Settlement{Receipt: job.Receipt, Outcome: outcome, Result: []byte("second")})[0]; outcome == winner {
				check(err)
			} else {
				t.refused(err, fault.Precondition, "")
			}
		}
		equal(t, "status", t.status(job.ID), before)
		equal(t, "came back", len(later) == 1, winner != queue.Ack)
	}
}

func racingSettlementsHaveOneWinner(t *trial) {
	for range 10 {
		t.enqueue(queue.EnqueueRequest{})
		job := t.next()
		var told [4]queue.State // What each racer was told that it had made of the job.
		t.race(len(told), func(i int) bool {
			q := t.on(i / 2).Queue()
			switch {
			case i%2 == 0 && q.Ack(t.ctx, queue.AckRequest{Receipt: job.Receipt}) == nil:
				told[i] = queue.Succeeded
			case i == 1 && q.Nack(t.ctx, queue.NackRequest{Receipt: job.Receipt, Permanent: true}) == nil:
				told[i] = queue.Dead
			case i == 3 && must(q.Cancel(t.ctx, "q", job.ID)).Cancelled:
				told[i] = queue.Cancelled
			}
			return true
		})
		equal(t, "answers", told, map[queue.State][4]queue.State{
			queue.Succeeded: {0: queue.Succeeded, 2: queue.Succeeded}, queue.Dead: {1: queue.Dead}, queue.Cancelled: {3: queue.Cancelled},
		}[t.status(job.ID).State])
	}
}

func acksRaceTheirLeases(t *trial) {
	t.configure(quickRetries())
	const lease = 4 * time.Millisecond
	for round := range 30 {
		id := t.enqueue(queue.EnqueueRequest{}).ID
		first := t.take(1, wire.Duration(lease))[0]
		var acked, retaken bool
		t.race(2, func(i int) bool {
			time.Sleep(time.Duration(round) * lease / 20)
			if i == 0 {
				acked = t.ack(first) == nil
			} else {
				for !retaken && t.status(id).State != queue.Succeeded {
					if again := t.take(1, hour); len(again) > 0 {
						retaken = true
						check(t.ack(again[0]))
					}
				}
			}
			return true
		})
		equal(t, "exactly one of the first ack and a second run", acked != retaken, true)
	}
	equal(t, "counts", t.counts(), queue.Stats{Succeeded: 30})
}

// backoff nacks a job and returns how long it must wait.
func (t *trial) backoff(job queue.Job, delay *wire.Duration) time.Duration {
	check(t.jobs().Nack(t.ctx, queue.NackRequest{Receipt: job.Receipt, Error: fmt.Sprint("failure ", job.Attempt), Delay: delay}))
	s := t.status(job.ID)
	return s.VisibleAt.Sub(s.Errors[len(s.Errors)-1].At)
}

func (t *trial) about(got time.Duration, most wire.Duration) {
	t.Helper()
	if got > most.Std() || got < most.Std()*4/5-time.Microsecond {
		t.Errorf("the job waits %s, want %s less a fifth at most", got, most)
	}
}

func failuresBackOffAndKill(t *trial) {
	t.configure(queue.Policy{MaxAttempts: 5, Backoff: queue.Backoff{Initial: moment, Max: 3 * moment}})
	t.add("a")
	for _, want := range []wire.Duration{moment, 2 * moment, 3 * moment} {
		t.about(t.backoff(t.next(), nil), want)
	}
	equal(t, "a delay of its own", t.backoff(t.next(), new(wire.Duration)), 0)
	t.backoff(t.next(), nil)
	s := t.status("a")
	equal(t, "status", []any{s.State, s.Attempts, s.Error, len(s.Errors), s.Errors[0].Error}, []any{queue.Dead, 5, "failure 5", 5, "failure 1"})

	t.enqueue(queue.EnqueueRequest{ID: "own", MaxAttempts: 1})
	t.take(1, moment)
	t.outlast(moment)
	s = t.status("own")
	equal(t, "after its only lease lapsed", []any{s.State, s.MaxAttempts, strings.Contains(s.Error, "lease expired")}, []any{queue.Dead, 1, true})
}

func snoozesSpendNothing(t *trial) {
	t.add("a")
	for range 1200 {
		check(t.jobs().Snooze(t.ctx, queue.SnoozeRequest{Receipt: t.next().Receipt}))
	}
	t.about(t.backoff(t.next(), nil), wire.Duration(time.Second))
	equal(t, "attempts", t.status("a").Attempts, 1)
	must(t.jobs().Cancel(t.ctx, "q", "a"))

	t.add("b")
	check(t.jobs().Snooze(t.ctx, queue.SnoozeRequest{Receipt: t.next().Receipt, Delay: hour}))
	equal(t, "counts", t.counts(), queue.Stats{Delayed: 1, Cancelled: 1})
}

func releasesKeepTheirPlace(t *trial) {
	t.configure(queue.Policy{MaxAttempts: 1})
	t.add("a", "b", "c")
	held := t.take(2, hour)
	check(t.jobs().Release(t.ctx, held[1].Receipt))
	check(t.jobs().Release(t.ctx, held[0].Receipt))
	s := t.status("a")
	equal(t, "status", []any{s.State, s.Attempts, s.Error}, []any{queue.Ready, 0, ""})
	again := t.take(3, hour)
	equal(t, "jobs", []any{ids(again), again[0].Attempt}, []any{[]string{"a", "b", "c"}, 1})
}

func anyErrorTextIsRecorded(t *trial) {
	t.add("binary", "long", "fine", "stale")
	jobs := t.take(4, hour)
	must(t.jobs().Cancel(t.ctx, "q", "stale"))
	errs := t.settle(
		queue.Settlement{Receipt: jobs[0].Receipt, Outcome: queue.Nack, Error: "a\x00b\xffc", Permanent: true},
		queue.Settlement{Receipt: jobs[1].Receipt, Outcome: queue.Nack, Error: strings.Repeat("é", 1<<20), Delay: new(hour)},
		queue.Settlement{Receipt: jobs[2].Receipt, Outcome: queue.Ack},
		queue.Settlement{Receipt: jobs[3].Receipt, Outcome: queue.Ack})
	equal(t, "errors", errs[:3], make([]error, 3))
	t.refused(errs[3], fault.Precondition, "cancelled")
	equal(t, "text", t.status("binary").Error, "a\uFFFDb\uFFFDc")
	long := t.status("long").Error
	equal(t, "cut", utf8.ValidString(long) && len(long) > 4000 && len(long) <= queue.MaxErrorBytes, true)
	equal(t, "counts", t.counts(), queue.Stats{Dead: 1, Delayed: 1, Succeeded: 1, Cancelled: 1})
}

func heartbeatsSaveCheckpoints(t *trial) {
	t.add("a", "b", "c")
	jobs := t.take(3, hour)
	check(t.ack(jobs[2]))
	results := must(t.on(1).Queue().HeartbeatMany(t.ctx, []queue.HeartbeatRequest{
		{Receipt: jobs[2].Receipt},
		{Receipt: jobs[1].Receipt, Lease: 5 * hour, Checkpoint: []byte("b\x00")},
		{Receipt: jobs[0].Receipt, Lease: 3 * hour, Checkpoint: []byte("a"), Progress: new("10%")},
		{Receipt: jobs[0].Receipt},
	})).Results
	t.refused(results[0].Error.Err(), fault.Precondition, "")
	t.refused(results[3].Error.Err(), fault.Invalid, "twice")
	equal(t, "leases", []time.Time{t.status("b").LeaseUntil, t.status("a").LeaseUntil}, []time.Time{results[1].LeaseUntil, results[2].LeaseUntil})
	equal(t, "their difference", results[1].LeaseUntil.Sub(results[2].LeaseUntil).Round(time.Hour), 2*time.Hour)

	must(t.jobs().Heartbeat(t.ctx, queue.HeartbeatRequest{Receipt: jobs[1].Receipt, Lease: hour, Progress: new("half")}))
	must(t.jobs().Heartbeat(t.ctx, queue.HeartbeatRequest{Receipt: jobs[0].Receipt, Lease: hour, Checkpoint: []byte{}}))
	equal(t, "progress", []string{t.status("a").Progress, t.status("b").Progress}, []string{"10%", "half"})
	for i, want := range []string{"", "b\x00"} {
		t.backoff(jobs[i], new(wire.Duration))
		equal(t, "checkpoint", string(t.next().Checkpoint), want)
	}
}

func cancelEndsAJob(t *trial) {
	t.add("done", "running", "waiting")
	t.enqueue(queue.EnqueueRequest{ID: "delayed", Delay: hour})
	check(t.ack(t.next()))
	running := t.next()
	for _, id := range []string{"running", "waiting", "delayed"} {
		equal(t, id, must(t.on(1).Queue().Cancel(t.ctx, "q", id)), queue.CancelResult{Cancelled: true, State: queue.Cancelled})
		equal(t, "again", must(t.jobs().Cancel(t.ctx, "q", id)), queue.CancelResult{State: queue.Cancelled})
	}
	equal(t, "done", must(t.jobs().Cancel(t.ctx, "q", "done")), queue.CancelResult{State: queue.Succeeded})
	t.holdsNothing(running)
	equal(t, "counts", t.counts(), queue.Stats{Succeeded: 1, Cancelled: 3})
}

func deathsLeaveNotices(t *trial) {
	t.configure(queue.Policy{MaxAttempts: 1, OnDead: "morgue"})
	t.fill(4, func(i int) queue.EnqueueRequest {
		return queue.EnqueueRequest{ID: fmt.Sprint(i), Kind: "k", Metadata: map[string]string{"order": "7"}}
	})
	check(t.ack(t.next()))
	killed := t.next()
	t.kill(killed)
	t.kill(killed)
	t.take(1, moment)
	must(t.jobs().Cancel(t.ctx, "q", "3"))
	t.outlast(moment)
	equal(t, "readers that saw both deaths", t.race(8, func(i int) bool { return must(t.on(i).Queue().Stats(t.ctx, "q")).Dead == 2 }), 8)

	jobs := must(t.jobs().Dequeue(t.ctx, queue.DequeueRequest{Queue: "morgue", Max: 9})).Jobs
	notices := map[string]queue.Notice{}
	for _, job := range jobs {
		var notice queue.Notice
		check(json.Unmarshal(job.Payload, &notice))
		notices[notice.ID] = notice
		equal(t, "notice job", []string{job.Kind, job.Metadata["order"]}, []string{queue.NoticeKind, "7"})
	}
	equal(t, "count", len(jobs), 3)
	equal(t, "notices", notices, map[string]queue.Notice{
		"1": {Queue: "q", ID: "1", Kind: "k", State: queue.Dead, Attempts: 1, Error: "broken"},
		"2": {Queue: "q", ID: "2", Kind: "k", State: queue.Dead, Attempts: 1, Error: "the lease expired before the job was settled"},
		"3": {Queue: "q", ID: "3", Kind: "k", State: queue.Cancelled},
	})
}
