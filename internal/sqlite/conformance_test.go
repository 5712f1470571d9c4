package sqlite_test

import (
	"testing"

	"github.com/kilnhost/kiln/internal/conformance"
	"github.com/kilnhost/kiln/internal/testenv"
)

func TestConformance(t *testing.T) {
	for name, store := range map[string]conformance.Store{
		"file":   {NewURL: testenv.SQLite},
		"memory": {NewURL: func(testing.TB) string { return "memory:" }},
	} {
		t.Run(name+"/kv", func(t *testing.T) { conformance.KV(t, store) })
		t.Run(name+"/queue", func(t *testing.T) { conformance.Queue(t, store) })
		t.Run(name+"/ack-stream", func(t *testing.T) { conformance.AckStream(t, store) })
		t.Run(name+"/commit-stream", func(t *testing.T) { conformance.CommitStream(t, store) })
		t.Run(name+"/atomic", func(t *testing.T) { conformance.Atomic(t, store) })
	}
}

func BenchmarkDrain(b *testing.B)     { conformance.NewBench(b, testenv.SQLite(b)).Drain() }
func BenchmarkEnqueue(b *testing.B)   { conformance.NewBench(b, testenv.SQLite(b)).Enqueue() }
func BenchmarkIncrement(b *testing.B) { conformance.NewBench(b, testenv.SQLite(b)).Increment() }
