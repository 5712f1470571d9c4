package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/queue"
)

// checker collects a line for each expectation that fails.
type checker struct {
	ctx context.Context
	strings.Builder
}

func (c *checker) fail(got, want any) {
	_, _, line, _ := runtime.Caller(2)
	fmt.Fprintf(c, "primitives.go:%d: got %.200s, want %v\n", line, fmt.Sprint(got), want)
}

// is returns a check that its arguments print as want.
func (c *checker) is(want string) func(...any) {
	return func(got ...any) {
		if text := fmt.Sprint(got); text != "["+want+"]" {
			c.fail(text, want)
		}
	}
}

// fails returns a check that its last argument is an error that matches want.
func (c *checker) fails(want error) func(...any) {
	return func(got ...any) {
		if err, _ := got[len(got)-1].(error); !errors.Is(err, want) {
			c.fail(err, want)
		}
	}
}

func useKV(c *checker) {
	ctx := c.ctx
	c.is("[] false <nil>")(kv.Get(ctx, "a"))
	c.is("false <nil>")(kv.SetIfPresent(ctx, "a", nil))
	c.is("true <nil>")(kv.SetIfAbsent(ctx, "a", nil))
	c.is("false <nil>")(kv.SetIfAbsent(ctx, "a", nil))
	c.is("[] true <nil>")(kv.Get(ctx, "a"))
	c.is("<nil>")(kv.Set(ctx, "a", []byte{0, 255}, kv.TTL(time.Hour)))
	entry, found, err := kv.GetEntry(ctx, "a")
	c.is("a [0 255] 1h0m0s true <nil>")(entry.Key, entry.Value, time.Until(entry.ExpiresAt).Round(time.Hour), found, err)
	version, swapped, err := kv.CompareAndSwap(ctx, "a", entry.Version, []byte{1})
	c.is("true true <nil>")(version != entry.Version, swapped, err)
	c.is(fmt.Sprint(version, " false <nil>"))(kv.CompareAndSwap(ctx, "a", entry.Version, []byte{2}))
	c.is("true <nil>")(kv.Expire(ctx, "a", time.Hour))
	c.is("true <nil>")(kv.Persist(ctx, "a"))
	c.is("-5000000000 <nil>")(kv.Increment(ctx, "n", -5_000_000_000, kv.TTL(time.Hour)))
	many, err := kv.GetMany(ctx, "n", "missing", "a")
	c.is("2 [1] true false <nil>")(len(many), many["a"].Value, many["a"].ExpiresAt.IsZero(), many["n"].ExpiresAt.IsZero(), err)

	c.fails(kiln.ErrPrecondition)(kv.Increment(ctx, "a", 1))
	c.is("true <nil>")(kv.Delete(ctx, "a"))
	c.is("false <nil>")(kv.Exists(ctx, "a"))

	large := bytes.Repeat([]byte("0123456789abcdef"), 1<<16)
	c.is("<nil>")(kv.Set(ctx, "large", large))
	value, _, err := kv.Get(ctx, "large")
	c.is("true <nil>")(bytes.Equal(value, large), err)

	for i := range 150 {
		c.is("<nil>")(kv.Set(ctx, fmt.Sprintf("p:%03d", i), large[:1000]))
	}
	var entries, keys int
	for entry, err := range kv.Scan(ctx, "p:") {
		c.is(fmt.Sprintf("p:%03d true <nil>", entries))(entry.Key, bytes.Equal(entry.Value, large[:1000]), err)
		entries++
	}
	for range kv.Keys(ctx, "p:") {
		keys++
	}
	c.is("150 150")(entries, keys)

	c.fails(kiln.ErrInvalid)(kv.Get(ctx, "\xff"))
	c.fails(kiln.ErrInvalid)(kv.Get(ctx, ""))
	c.fails(kiln.ErrInvalid)(kv.Set(ctx, "a", nil, kv.TTL(-1)))
	c.fails(kiln.ErrLimit)(kv.Set(ctx, "a", append(large, 0)))
	c.fails(kiln.ErrLimit)(kv.Set(ctx, "a", make([]byte, 33<<20)))
	c.fails(kiln.ErrLimit)(kv.ScanPage(ctx, "", "", 1<<32))
	ended, cancel := context.WithCancel(ctx)
	cancel()
	c.fails(context.Canceled)(kv.Set(ended, "a", nil))
}

func useQueue(c *checker) {
	ctx := c.ctx
	take := func() queue.Lease {
		leases, err := queue.Dequeue(ctx, "q", queue.DequeueOptions{Lease: time.Hour})
		c.is("1 <nil>")(len(leases), err)
		return leases[0]
	}
	first := queue.Job{
		Queue: "q", ID: "first", Kind: "k", Metadata: map[string]string{"m": "1", "n": "2"}, Priority: queue.High, MaxAttempts: 7,
		DedupID: "d", DedupWindow: time.Hour, ConcurrencyKey: "c", ConcurrencyLimit: 2,
	}
	c.is("{first false <nil>} <nil>")(queue.EnqueueJSON(ctx, first, 7))
	results, err := queue.EnqueueMany(ctx,
		queue.Job{Queue: "q", DedupID: "d"}, queue.Job{}, queue.Job{Queue: "q", ID: "low", Priority: queue.Low},
		queue.Job{Queue: "q", ID: "plain"}, queue.Job{Queue: "q", ID: "later", Delay: time.Hour})
	c.is("{first true <nil>} {low false <nil>} <nil>")(results[0], results[2], err)
	c.fails(kiln.ErrInvalid)(results[1].Err)

	lease := take()
	c.is("q first k [55] map[m:1 n:2] 1 1 7 1h0m0s")(lease.Queue, lease.ID, lease.Kind, lease.Payload, lease.Metadata, lease.Priority,
		lease.Attempt, lease.MaxAttempts, time.Until(lease.Until).Round(time.Hour))
	until, err := lease.Heartbeat(ctx, queue.HeartbeatOptions{Lease: 2 * time.Hour, Checkpoint: []byte{9}, Progress: "half"})
	c.is("2h0m0s <nil>")(time.Until(until).Round(time.Hour), err)
	c.is("<nil>")(lease.NackAfter(ctx, 0, errors.New("oops")))
	c.fails(kiln.ErrPrecondition)(lease.Ack(ctx, nil))
	lease = take()
	c.is("first 2 [9]")(lease.ID, lease.Attempt, lease.Checkpoint)
	s, err := queue.Status(ctx, "q", "first")
	c.is("leased oops 1 half d c false true <nil>")(s.State, s.Error, s.Errors[0].Attempt, s.Progress, s.DedupID, s.ConcurrencyKey,
		s.LeaseUntil.IsZero(), s.FinishedAt.IsZero(), err)
	c.is("<nil>")(lease.Ack(ctx, []byte{3}))
	s, err = queue.Wait(ctx, "q", "first", 0)
	c.is("succeeded 2 [3] [55] <nil>")(s.State, s.Attempts, s.Result, s.Payload, err)

	c.is("<nil>")(take().Release(ctx))
	c.is("<nil>")(take().Snooze(ctx, time.Hour))
	c.is("<nil>")(take().NackPermanently(ctx, nil))
	c.is("true <nil>")(queue.Cancel(ctx, "q", "later"))
	c.is("{0 1 0 1 1 1 false 0s} <nil>")(queue.Stats(ctx, "q"))
	var listed []any
	for _, state := range []queue.State{queue.Dead, ""} {
		for job, err := range queue.List(ctx, "q", state) {
			c.is("<nil>")(err)
			listed = append(listed, job.ID, job.State)
		}
	}
	c.is("low dead first succeeded later cancelled low dead plain delayed")(listed...)

	c.fails(kiln.ErrNotFound)(queue.Status(ctx, "q", "missing"))
	c.fails(kiln.ErrInvalid)(queue.ListPage(ctx, "q", "asleep", "", 0))
	c.fails(kiln.ErrInvalid)(queue.EnqueueJSON(ctx, first, func() {}))
}

// crowd has goroutines fetch values too large for the arena, so that the collector runs, and switches
// between them, in the middle of crossings.
func crowd(c *checker) {
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() {
			key, want := fmt.Sprint("crowd", i), bytes.Repeat([]byte{byte(i + 1)}, 50_000*(i+1))
			c.is("<nil>")(kv.Set(c.ctx, key, want))
			for range 30 {
				got, err := kv.GetMany(c.ctx, key, key)
				runtime.Gosched()
				c.is("true <nil>")(bytes.Equal(got[key].Value, want), err)
			}
		})
	}
	group.Wait()
}
