package conformance

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Bench is an open store in a benchmark, in which an operation is one job or one key.
type Bench struct {
	b      *testing.B
	tenant *primitives.Tenant
}

// NewBench opens the store for the length of the benchmark.
func NewBench(b *testing.B, url string) Bench {
	backend := must(primitives.Open(b.Context(), primitives.Config{Store: url}))
	b.Cleanup(func() { check(backend.Close()) })
	return Bench{b, backend.Tenant("bench")}
}

func benchJob(delay wire.Duration) queue.EnqueueRequest {
	return queue.EnqueueRequest{Queue: "q", Payload: make([]byte, 260), Delay: delay}
}

// Fill enqueues jobs.
func (bench Bench) Fill(count int, delay wire.Duration) {
	for ; count > 0; count -= 1000 {
		must(bench.tenant.Queue().EnqueueMany(bench.b.Context(), slices.Repeat([]queue.EnqueueRequest{benchJob(delay)}, min(count, 1000))))
	}
}

// measure has callers run step, which returns how many operations it made, until b.N are done.
func (bench Bench) measure(callers int, step func(context.Context) (int, error)) {
	var done atomic.Int64
	running, ctx := errgroup.WithContext(bench.b.Context())
	bench.b.ResetTimer()
	for range callers {
		running.Go(func() error {
			for done.Load() < int64(bench.b.N) {
				count, err := step(ctx)
				if err != nil {
					return err
				}
				done.Add(int64(count))
			}
			return nil
		})
	}
	check(running.Wait())
	bench.b.StopTimer()
	bench.b.ReportMetric(float64(done.Load())/bench.b.Elapsed().Seconds(), "ops/s")
}

// Drain measures three consumers that dequeue and ack batches of 500.
func (bench Bench) Drain() {
	bench.Fill(bench.b.N, 0)
	q := bench.tenant.Queue()
	bench.measure(3, func(ctx context.Context) (int, error) {
		jobs := must(q.Dequeue(ctx, queue.DequeueRequest{Queue: "q", Max: 500, Lease: hour})).Jobs
		acks := make([]queue.Settlement, len(jobs))
		for i, job := range jobs {
			acks[i] = queue.Settlement{Receipt: job.Receipt, Outcome: queue.Ack}
		}
		settled, err := q.Settle(ctx, acks)
		for _, result := range settled.Results {
			check(result.Error.Err())
		}
		return len(jobs), err
	})
}

// Enqueue measures single enqueues from 64 callers.
func (bench Bench) Enqueue() {
	bench.measure(racers, func(ctx context.Context) (int, error) {
		return 1, failure(bench.tenant.Queue().Enqueue(ctx, benchJob(0)))
	})
}

// Increment measures 64 callers that increment one key.
func (bench Bench) Increment() {
	bench.measure(racers, func(ctx context.Context) (int, error) {
		return 1, failure(bench.tenant.KV().Increment(ctx, kv.IncrementRequest{Key: "n", By: 1}))
	})
}
