//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kfake"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/stream"
)

var seed = flag.Uint64("seed", 1, "picks the transfers and the faults")

const (
	lease    = time.Second
	settings = "lease = \"1s\"\nbackoff = { initial = \"10ms\", max = \"100ms\" }\n"
	byQueue  = "[[job]]\nqueue = \"transfers\"\nmax_attempts = 1000\n" + settings
	byStream = "[[stream]]\nname = \"transfers\"\nbatch = 10\n" + settings
)

func balances(t *testing.T, tenant *primitives.Tenant) map[string]int64 {
	all := map[string]int64{}
	for _, entry := range Must(tenant.KV().Scan(t.Context(), kv.ScanRequest{Values: true, Limit: 1000})).Entries {
		all[strings.TrimPrefix(entry.Key, "balance/")] = Must(strconv.ParseInt(string(entry.Value), 10, 64))
	}
	return all
}

// route is one tenant's way for transfers to arrive. Without a model it is a queue.
type route struct {
	model   stream.Model
	inStore bool
	tenant  *primitives.Tenant
}

func (r *route) send(t *testing.T, batch []transfer) {
	var jobs []queue.EnqueueRequest
	var records []stream.NewRecord
	for _, one := range batch {
		payload := Must(json.Marshal(one))
		jobs, records = append(jobs, queue.EnqueueRequest{Queue: transfers, Payload: payload}), append(records, stream.NewRecord{Key: []byte(one.From), Payload: payload})
	}
	if r.model == "" {
		Must(r.tenant.Queue().EnqueueMany(t.Context(), jobs))
	} else {
		Must(r.tenant.Stream().Append(t.Context(), stream.AppendRequest{Stream: transfers, Records: records}))
	}
}

func (r *route) backlog(t *testing.T) int64 {
	if r.model == "" {
		stats := Must(r.tenant.Queue().Stats(t.Context(), transfers))
		return stats.Ready + stats.Delayed + stats.Leased
	}
	return Must(r.tenant.Stream().Lag(t.Context(), stream.LagRequest{Stream: transfers})).Groups[0].Lag
}

func TestBalancesAreExactWhileHostsAreKilledAndFrozen(t *testing.T) {
	const rounds, each, accounts = 10, 1000, 900
	random, store, brokers := rand.New(rand.NewPCG(*seed, 0)), testenv.Postgres(t), kfake.MustCluster(kfake.NumBrokers(3))
	t.Cleanup(brokers.Close)
	remotes := stream.Options{Redis: testenv.Valkey(t).URL(), Kafka: stream.KafkaOptions{Brokers: brokers.ListenAddrs()}}
	spawn := func() *Process {
		return Spawn(t, "--store", store, "--redis", remotes.Redis, "--kafka", strings.Join(remotes.Kafka.Brokers, ","), "--log-level", "error")
	}
	hosts := [2]*Process{spawn(), spawn()}
	backend := Must(primitives.Open(t.Context(), primitives.Config{Store: store, Streams: remotes}))
	defer backend.Close()

	routes := map[string]*route{
		"queue": {}, "ack-stream": {model: stream.AckModel, inStore: true}, "commit-stream": {model: stream.CommitModel, inStore: true},
		"Valkey": {model: stream.AckModel}, "Kafka": {model: stream.CommitModel},
	}
	for _, r := range routes {
		tenant, trigger := hosts[0].NewTenant(t), byQueue
		if r.tenant = backend.Tenant(tenant.Name); r.model != "" {
			trigger = byStream
			Must(r.tenant.Stream().Create(t.Context(), stream.CreateRequest{Stream: transfers, Model: r.model, InStore: r.inStore}))
		}
		tenant.Install("ledger", Reactor(t, "examples/ledger"), trigger+"atomic = true")
	}

	want := map[string]int64{}
	for round := range rounds {
		batch := make([]transfer, each)
		for i := range batch {
			one := transfer{fmt.Sprint(round, "-", i), fmt.Sprint(random.IntN(accounts)), fmt.Sprint(random.IntN(accounts)), 1 + random.Int64N(1000)}
			batch[i], want[one.From] = one, want[one.From]-one.Cents
			want[one.To] += one.Cents
		}
		for _, r := range routes {
			r.send(t, batch)
		}
		time.Sleep(time.Duration(200+random.IntN(800)) * time.Millisecond)
		if victim := random.IntN(2); round%2 == 0 {
			Must(0, hosts[victim].Kill())
			hosts[victim] = spawn()
		} else {
			Must(0, hosts[victim].Signal(syscall.SIGSTOP))
			time.Sleep(2 * lease)
			Must(0, hosts[victim].Signal(syscall.SIGCONT))
		}
	}
	for name, r := range routes {
		// The wait is for progress, however slow the machine.
		for left := r.backlog(t); left > 0; left = r.backlog(t) {
			Eventually(t, fmt.Sprint("the last ", left, " transfers by ", name), func() bool {
				time.Sleep(100 * time.Millisecond)
				return r.backlog(t) < left
			})
		}
		if got := balances(t, r.tenant); !maps.Equal(got, want) {
			t.Errorf("by %s, with seed %d, the balances are wrong", name, *seed)
		}
	}
}

// The control shows that the test above can fail.
func TestACrashBeforeTheAckBooksTwiceUnlessAtomic(t *testing.T) {
	for atomic, want := range map[bool]int64{false: 200, true: 100} {
		ctx, store := t.Context(), testenv.Postgres(t)
		doomed := Spawn(t, "--store", store)
		tenant := doomed.NewTenant(t)
		tenant.Install("ledger", Reactor(t, "examples/ledger"), fmt.Sprint(byQueue, "atomic = ", atomic))

		// No job can be acknowledged while this lock is held.
		db := Must(pgx.Connect(ctx, store))
		defer db.Close(ctx)
		Must(db.Exec(ctx, `BEGIN; LOCK kiln.finished_jobs IN SHARE MODE`))
		id := tenant.Enqueue(queue.EnqueueRequest{Queue: transfers, Payload: Must(json.Marshal(transfer{"t", "a", "b", 100}))})
		const waiting = `FROM pg_locks WHERE NOT granted AND relation = 'kiln.finished_jobs'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
		Eventually(t, "the ack to be sent", func() bool { return Must(db.Exec(ctx, `SELECT `+waiting)).RowsAffected() > 0 })
		Must(0, doomed.Kill())
		Must(db.Exec(ctx, `SELECT pg_terminate_backend(pid, 60000) `+waiting+`; COMMIT`))

		tenant = Spawn(t, "--store", store).As(t, tenant.Name)
		status := tenant.Finished(transfers, id)
		if got := string(Must(tenant.KV().Get(ctx, "balance/b")).Value); got != fmt.Sprint(want) || status.Attempts < 2 {
			t.Errorf("with atomic = %t the balance is %s after %d attempts, want %d", atomic, got, status.Attempts, want)
		}
	}
}
