package conformance

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/inbox"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Atomic runs the suite of primitives.Tenant.Atomic and package inbox.
func Atomic(t *testing.T, store Store) {
	store.run(t, map[string]func(*trial){
		"a call reads its own writes, and nobody else does": callsReadTheirOwnWrites,
		"a failed call stores nothing":                      failedCallsStoreNothing,
		"a changed read reruns the call":                    changedReadsRerun,
		"calls that check each other's absent key":          absentKeysAreSerializable,
		"a hot key makes progress":                          hotKeysMakeProgress,
		"a slow call is not starved by quick ones":          slowCallsAreNotStarved,
		"adds never conflict":                               addsNeverConflict,
		"a lost lease stores nothing":                       lostLeasesStoreNothing,
		"job ids and dedup ids hold":                        stagedJobsAreIdempotent,
		"a write set past its limit fails whole":            overflowsFailWhole,
		"a message takes effect once":                       messagesTakeEffectOnce,
		"inbox rows expire":                                 inboxRowsExpire,
	})
}

func (t *trial) put(tx *primitives.Tenant, key string, value any) {
	must(tx.KV().Set(t.ctx, kv.SetRequest{Key: key, Value: fmt.Append(nil, value)}))
}

func (t *trial) number(tx *primitives.Tenant, key string) int {
	n, _ := strconv.Atoi(string(must(tx.KV().Get(t.ctx, key)).Value))
	return n
}

func callsReadTheirOwnWrites(t *trial) {
	t.set("gone", "x", 0)
	t.set("sum", "10", 0)
	announced := false
	check(t.on(0).Atomic(t.ctx, func(tx *primitives.Tenant) error {
		keys := tx.KV()
		t.put(tx, "k", 1)
		equal(t, "if absent", must(keys.Set(t.ctx, kv.SetRequest{Key: "k", IfAbsent: true})).Stored, false)
		swap := kv.CompareAndSwapRequest{Key: "k", Version: must(keys.Get(t.ctx, "k")).Version, Value: []byte("2")}
		equal(t, "swapped", must(keys.CompareAndSwap(t.ctx, swap)).Swapped, true)
		equal(t, "swapped again", must(keys.CompareAndSwap(t.ctx, swap)).Swapped, false)
		equal(t, "retimed", must(keys.Expire(t.ctx, kv.ExpireRequest{Key: "k", TTL: hour})).Found, true)
		check(keys.Add(t.ctx, kv.IncrementRequest{Key: "sum", By: 5}))
		equal(t, "an add shows in a read", t.number(tx, "sum"), 15)
		equal(t, "deleted", must(keys.Delete(t.ctx, "gone")).Deleted, true)
		equal(t, "exists", must(keys.Exists(t.ctx, "gone")).Exists, false)
		t.refused(failure(keys.Scan(t.ctx, kv.ScanRequest{})), fault.Denied, "cannot scan")
		equal(t, "seen outside", t.get("k").Found, false)
		return tx.AfterCommit(t.ctx, 0, func(context.Context) error {
			announced = t.get("k").Found
			return nil
		})
	}))
	equal(t, "stored", fmt.Sprint(t.number(t.on(1), "k"), t.number(t.on(1), "sum"), t.get("gone").Found, t.get("k").ExpiresAt.IsZero()), "2 15 false false")
	equal(t, "announced after the commit", announced, true)
}

func failedCallsStoreNothing(t *trial) {
	t.set("text", "x", 0)
	own := errors.New("no")
	for _, outcome := range []error{own, nil} {
		err := t.on(0).Atomic(t.ctx, func(tx *primitives.Tenant) error {
			t.put(tx, "k", 1)
			must(tx.Queue().Enqueue(t.ctx, queue.EnqueueRequest{Queue: "q"}))
			check(tx.AfterCommit(t.ctx, 0, func(context.Context) error { panic("announced") }))
			check(tx.KV().Add(t.ctx, kv.IncrementRequest{Key: "text", By: 1}))
			return outcome
		})
		if outcome == nil {
			t.refused(err, fault.Precondition, `adding to "text"`)
		} else {
			equal(t, "error", err, own)
		}
	}
	equal(t, "key", t.get("k").Found, false)
	equal(t, "jobs", must(t.on(0).Queue().Stats(t.ctx, "q")).Ready, 0)
}

func changedReadsRerun(t *trial) {
	for name, change := range map[string]func(key string){
		"write":  func(key string) { t.set(key, "new", 0) },
		"delete": func(key string) { must(t.on(1).KV().Delete(t.ctx, key)) },
		"retime": func(key string) { must(t.on(1).KV().Persist(t.ctx, key)) },
		"expiry": func(key string) {
			must(t.on(1).KV().Expire(t.ctx, kv.ExpireRequest{Key: key, TTL: moment}))
			t.outlast(moment)
		},
	} {
		for _, outcome := range []error{nil, fault.Invalid} {
			runs := 0
			t.set(name, "old", hour)
			equal(t, "outcome", outcome, t.on(0).Atomic(t.ctx, func(tx *primitives.Tenant) error {
				must(tx.KV().Get(t.ctx, name))
				if runs++; runs == 1 {
					change(name)
				}
				t.put(tx, "other", runs)
				return outcome
			}))
			equal(t, fmt.Sprint("runs after a ", name, " with outcome ", outcome), runs, 2)
		}
	}
}

func absentKeysAreSerializable(t *trial) {
	for round := range 20 {
		key := func(racer int) string { return fmt.Sprint(round, "/", racer%2) }
		t.race(2, func(racer int) bool {
			check(t.on(racer*round).Atomic(t.ctx, func(tx *primitives.Tenant) error {
				if t.number(tx, key(racer+1)) == 0 {
					t.put(tx, key(racer), 1)
				}
				return nil
			}))
			return true
		})
		equal(t, "keys written", t.number(t.on(0), key(0))+t.number(t.on(0), key(1)), 1)
	}
}

func hotKeysMakeProgress(t *trial) {
	t.race(32, func(racer int) bool {
		for range 3 {
			check(t.on(racer).Atomic(t.ctx, func(tx *primitives.Tenant) error {
				for _, key := range [][]string{{"a", "b"}, {"b", "a"}}[racer/2%2] {
					t.put(tx, key, t.number(tx, key)+1)
				}
				return nil
			}))
		}
		return true
	})
	equal(t, "totals", fmt.Sprint(t.number(t.on(0), "a"), t.number(t.on(0), "b")), "96 96")
}

func slowCallsAreNotStarved(t *trial) {
	var done atomic.Bool
	var adds atomic.Int64
	t.race(5, func(racer int) bool {
		for racer > 0 && !done.Load() {
			check(t.on(1).Atomic(t.ctx, func(tx *primitives.Tenant) error { return tx.KV().Add(t.ctx, kv.IncrementRequest{Key: "n", By: 1}) }))
			adds.Add(1)
		}
		if racer == 0 {
			defer done.Store(true)
			check(t.on(0).Atomic(t.ctx, func(tx *primitives.Tenant) error {
				n := t.number(tx, "n")
				t.outlast(5 * moment)
				t.put(tx, "n", n+1000)
				return nil
			}))
		}
		return true
	})
	equal(t, "total", t.number(t.on(0), "n"), 1000+int(adds.Load()))
}

func addsNeverConflict(t *trial) {
	var runs atomic.Int64
	t.race(racers, func(racer int) bool {
		check(t.on(racer).Atomic(t.ctx, func(tx *primitives.Tenant) error {
			runs.Add(1)
			return tx.KV().Add(t.ctx, kv.IncrementRequest{Key: "n", By: 2})
		}))
		return true
	})
	equal(t, "runs and total", fmt.Sprint(runs.Load(), t.number(t.on(0), "n")), fmt.Sprint(racers, 2*racers))
}

func lostLeasesStoreNothing(t *trial) {
	queues := t.on(0).Queue()
	check(queues.Configure(t.ctx, queue.ConfigureRequest{Queue: "q", Policy: queue.Policy{Backoff: queue.Backoff{Initial: moment}}}))
	must(queues.Enqueue(t.ctx, queue.EnqueueRequest{Queue: "q", ID: "j"}))
	handle := func(job queue.Job) error {
		return t.on(1).Atomic(t.ctx, func(tx *primitives.Tenant) error {
			check(tx.KV().Add(t.ctx, kv.IncrementRequest{Key: "n", By: 1}))
			return tx.Queue().Ack(t.ctx, queue.AckRequest{Receipt: job.Receipt})
		})
	}
	lease := func(length wire.Duration) queue.Job {
		return must(queues.Dequeue(t.ctx, queue.DequeueRequest{Queue: "q", Lease: length, Wait: 3000 * moment})).Jobs[0]
	}
	stale := lease(moment)
	t.outlast(moment)
	t.refused(handle(stale), fault.Precondition, "no longer holds")
	current := lease(hour)
	equal(t, "commits under one receipt", t.race(8, func(int) bool { return handle(current) == nil }), 1)
	equal(t, "total", t.number(t.on(0), "n"), 1)
	equal(t, "state", must(queues.Status(t.ctx, "q", "j")).State, queue.Succeeded)
}

func stagedJobsAreIdempotent(t *trial) {
	must(t.on(0).Queue().Enqueue(t.ctx, queue.EnqueueRequest{Queue: "q", ID: "plain"}))
	t.race(8, func(racer int) bool {
		check(t.on(racer).Atomic(t.ctx, func(tx *primitives.Tenant) error {
			return failure(tx.Queue().EnqueueMany(t.ctx, []queue.EnqueueRequest{{Queue: "q", ID: "plain"}, {Queue: "q", ID: "j"}, {Queue: "q", DedupID: "d"}}))
		}))
		return true
	})
	equal(t, "jobs", must(t.on(0).Queue().Stats(t.ctx, "q")).Ready, 3)
}

func overflowsFailWhole(t *trial) {
	for writes, size := range map[int]int{1001: 1, 9: 1 << 20} {
		t.refused(t.on(0).Atomic(t.ctx, func(tx *primitives.Tenant) error {
			for i := range writes {
				_, err := tx.KV().Set(t.ctx, kv.SetRequest{Key: fmt.Sprint(i), Value: make([]byte, size)})
				equal(t, "refused", err != nil, i >= min(1000, (8<<20)/(size+1)))
			}
			return nil // As a handler that ignores errors would.
		}), fault.Limit, "1000 writes")
	}
	equal(t, "stored", t.get("0").Found, false)
}

func messagesTakeEffectOnce(t *trial) {
	message := inbox.Message{Consumer: "c", ID: "m"}
	deliver := func(racer int) bool {
		check(t.on(racer).Atomic(t.ctx, func(tx *primitives.Tenant) error {
			if !must(tx.Inbox().Record(t.ctx, message)).First {
				return nil
			}
			return tx.KV().Add(t.ctx, kv.IncrementRequest{Key: "n", By: 1})
		}))
		return true
	}
	t.race(racers, deliver)
	equal(t, "effects", t.number(t.on(0), "n"), 1)
	equal(t, "seen", must(t.on(1).Inbox().Seen(t.ctx, inbox.SeenRequest{Consumer: "c", IDs: []string{"x", "m"}})).Seen, []bool{false, true})
	equal(t, "by another consumer", must(t.on(1).Inbox().Record(t.ctx, inbox.Message{Consumer: "d", ID: "m"})).First, true)
	equal(t, "by another tenant", must(t.stranger().Inbox().Record(t.ctx, message)).First, true)
	keys, _ := t.scan(kv.ScanRequest{})
	equal(t, "the tenant's keys", keys, []string{"n"})
	equal(t, "forgotten", must(t.on(0).Inbox().Forget(t.ctx, message)).Found, true)
	deliver(0)
	equal(t, "effects after that", t.number(t.on(0), "n"), 2)
}

func inboxRowsExpire(t *trial) {
	t.alone(primitives.Limits{Inbox: inbox.Limits{Retention: moment.Std()}})
	for range 2 {
		equal(t, "first", must(t.on(0).Inbox().Record(t.ctx, inbox.Message{Consumer: "c", ID: "m"})).First, true)
		t.outlast(moment)
	}
	equal(t, "swept", t.sweep()["kv.keys"], 1)
}
