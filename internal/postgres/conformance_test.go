package postgres_test

import (
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/conformance"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/wire"
)

func TestConformance(t *testing.T) {
	store := conformance.Store{NewURL: testenv.Postgres, Shared: true}
	t.Run("kv", func(t *testing.T) { conformance.KV(t, store) })
	t.Run("queue", func(t *testing.T) { conformance.Queue(t, store) })
	t.Run("ack-stream", func(t *testing.T) { conformance.AckStream(t, store) })
	t.Run("commit-stream", func(t *testing.T) { conformance.CommitStream(t, store) })
	t.Run("atomic", func(t *testing.T) { conformance.Atomic(t, store) })
}

func TestConformanceThroughPgBouncer(t *testing.T) {
	store := conformance.Store{Shared: true, NewURL: func(t testing.TB) string {
		return testenv.PgBouncer(t, testenv.Postgres(t)) + "&default_query_exec_mode=cache_describe"
	}}
	t.Run("kv", func(t *testing.T) { conformance.KV(t, store) })
	t.Run("queue", func(t *testing.T) { conformance.Queue(t, store) })
	t.Run("ack-stream", func(t *testing.T) { conformance.AckStream(t, store) })
	t.Run("commit-stream", func(t *testing.T) { conformance.CommitStream(t, store) })
	t.Run("atomic", func(t *testing.T) { conformance.Atomic(t, store) })
}

func newBench(b *testing.B) conformance.Bench {
	return conformance.NewBench(b, testenv.NewPostgres(b).URL())
}

func BenchmarkDrain(b *testing.B)     { newBench(b).Drain() }
func BenchmarkEnqueue(b *testing.B)   { newBench(b).Enqueue() }
func BenchmarkIncrement(b *testing.B) { newBench(b).Increment() }

func BenchmarkDrainBesideDelayedJobs(b *testing.B) {
	bench := newBench(b)
	bench.Fill(5*b.N, wire.Duration(time.Hour))
	bench.Drain()
}

func BenchmarkDrainUnderAnOldSnapshot(b *testing.B) {
	url := testenv.NewPostgres(b).URL()
	bench := conformance.NewBench(b, url)
	holdSnapshot(b, url)
	bench.Drain()
}
