package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

// payload is that of a job that does nothing.
var payload = strings.Repeat("x", 260)

func jobRows() []row {
	const drained, keys = 200_000, 10_000
	plain := backlog{}.drain
	return []row{
		{name: "drain", work: "no-op jobs", beside: "River", count: drained, unit: "jobs", target: target{Faster: 2}, setUp: pair(plain, riverBacklog{}.drain)},
		{name: "drain-snapshot", work: "no-op jobs, with an old snapshot open", beside: "none open", count: drained, unit: "jobs", target: target{Faster: 0.8},
			setUp: pair(backlog{snapshot: true}.drain, plain)},
		{name: "drain-stored", work: "no-op jobs, beside a million delayed and a million finished", beside: "none stored", count: drained, unit: "jobs", target: target{Faster: 0.9},
			setUp: pair(backlog{stored: 5}.drain, plain)},
		{name: "drain-10x", work: "ten times as many no-op jobs", beside: "200,000", count: drained, unit: "jobs", setUp: pair(backlog{times: 10}.drain, plain)},
		{name: "drain-2-hosts", work: "no-op jobs, on two hosts", beside: "one", count: drained, unit: "jobs", setUp: pair(backlog{hosts: 2}.drain, plain)},
		{name: "drain-4-hosts", work: "no-op jobs, on four hosts", beside: "one", count: drained, unit: "jobs", setUp: pair(backlog{hosts: 4}.drain, plain)},
		{name: "drain-sqlite", work: "no-op jobs, on SQLite", beside: "PostgreSQL", count: drained / 4, unit: "jobs", setUp: pair(drainSQLite, plain)},
		{name: "atomic", work: "jobs that read a key, write it and enqueue", beside: "River", count: 2 * keys, unit: "jobs", target: target{Faster: 3},
			setUp: pair(backlog{keys: keys}.drain, riverBacklog{keys: keys}.drain)},
		{name: "atomic-10x", work: "ten times as many such jobs and keys", beside: "20,000 on 10,000", count: 2 * keys, unit: "jobs",
			setUp: pair(backlog{keys: 10 * keys, times: 10}.drain, backlog{keys: keys}.drain)},
		{name: "enqueue", work: "single enqueues from 64 callers", beside: "River", count: 20_000, unit: "jobs", target: target{Faster: 5}, setUp: pair(enqueues(64), riverInserts)},
		{name: "enqueue-10x", work: "single enqueues from 640 callers", beside: "64", count: 50_000, unit: "jobs", setUp: pair(enqueues(640), enqueues(64))},
		{name: "start", work: "from an enqueue to its handler, idle, p50", beside: "River", count: 100, target: target{Slower: 1}, setUp: pair(starts, riverStarts)},
	}
}

func enqueues(callers int) func(*fixture) (side, error) {
	return func(f *fixture) (side, error) {
		db, err := newDatabase(f, "")
		if err != nil {
			return nil, err
		}
		t, err := library(f, db.url, "default")
		if err != nil {
			return nil, err
		}
		return warmed(f, counted(db, "SELECT count(*) FROM kiln.live_jobs", together(callers, func(int, int) error {
			_, err := t.Queue().Enqueue(f.ctx, queue.EnqueueRequest{Queue: "noop", Payload: []byte(payload)})
			return err
		})))
	}
}

// counted checks that a query counts each of a side's operations.
func counted(db database, query string, s side) side {
	total := 0
	return func(n int) (time.Duration, error) {
		took, err := s(n)
		total += n
		return took, errors.Join(err, db.expect(total, query))
	}
}

// starts enqueues through the library, so the host hears of each job from PostgreSQL.
func starts(f *fixture) (side, error) {
	db, err := newDatabase(f, "")
	if err != nil {
		return nil, err
	}
	if _, _, err := deployedOn(f, db.url); err != nil {
		return nil, err
	}
	t, err := library(f, db.url, benchTenant)
	if err != nil {
		return nil, err
	}
	return warmed(f, medianOf(func() (time.Duration, error) {
		sent := time.Now()
		job, err := t.Queue().Enqueue(f.ctx, queue.EnqueueRequest{Queue: "clock"})
		if err != nil {
			return 0, err
		}
		time.Sleep(20 * time.Millisecond) // Asking at once would compete with the job.
		status, err := t.Queue().Wait(f.ctx, queue.WaitRequest{Queue: "clock", ID: job.ID, Timeout: wire.Duration(time.Minute)})
		started, _ := strconv.ParseInt(string(status.Result), 10, 64)
		if err == nil && status.State != queue.Succeeded {
			err = fmt.Errorf("a job ended as %+v", status)
		}
		return time.Unix(0, started).Sub(sent), err
	}))
}
