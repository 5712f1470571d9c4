package main

import (
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/primitives/queue"
)

// spending is what PostgreSQL has done so far.
type spending struct {
	// cpu is by process, since a connection that closes takes its count with it.
	cpu         map[int]time.Duration
	wal, stored float64
}

func spent(f *fixture, conn *pgx.Conn) (s spending, err error) {
	var pids []int
	err = conn.QueryRow(f.ctx, `SELECT array(SELECT pid FROM pg_stat_activity), (pg_current_wal_lsn() - '0/0')::float8,
		pg_database_size(current_database())::float8`).Scan(&pids, &s.wal, &s.stored)
	s.cpu = map[int]time.Duration{}
	for _, pid := range pids {
		if used, err := cpuTime(pid); err == nil {
			s.cpu[pid] = used
		}
	}
	return s, err
}

// cost takes each stage alone, once.
func cost(f *fixture) (amounts []amount, err error) {
	db, err := newDatabase(f, "")
	if err != nil {
		return nil, err
	}
	h, deployed, err := deployedOn(f, db.url)
	if err != nil {
		return nil, err
	}
	t, errA := library(f, db.url, benchTenant)
	conn, errB := db.connect(f)
	requests, errC := connections(32, func(*fixture) (string, error) { return h.url(deployed) })(f)
	if err := errors.Join(errA, errB, errC, deployed.Queue().Pause(f.ctx, "noop"), deployed.Queue().Pause(f.ctx, "count")); err != nil {
		return nil, err
	}
	stage := func(name string, n int, work side) {
		before, errA := spent(f, conn)
		hostBefore, errB := cpuTime(h.pid)
		_, errC := work(n)
		after, errD := spent(f, conn)
		hostAfter, errE := cpuTime(h.pid)
		err = errors.Join(err, errA, errB, errC, errD, errE)
		var cpu time.Duration
		for pid, used := range after.cpu {
			cpu += used - before.cpu[pid]
		}
		each := float64(n)
		amounts = append(amounts,
			amount{Of: name + ": PostgreSQL's CPU", Value: 1e6 * cpu.Seconds() / each, Unit: "µs"},
			amount{Of: name + ": WAL", Value: (after.wal - before.wal) / each, Unit: "B"},
			amount{Of: name + ": the database's growth", Value: (after.stored - before.stored) / each, Unit: "B"},
			amount{Of: name + ": the host's CPU", Value: 1e6 * (hostAfter - hostBefore).Seconds() / each, Unit: "µs"})
	}
	total := 0
	drain := func(name string) side {
		return func(n int) (time.Duration, error) {
			total += n
			return 0, errors.Join(deployed.Queue().Resume(f.ctx, name), db.reaches(f, succeeded, total))
		}
	}
	stage("a request", f.count, requests)
	stage("an enqueue", f.count, together(64, func(int, int) error {
		_, err := t.Queue().Enqueue(f.ctx, queue.EnqueueRequest{Queue: "noop", Payload: []byte(payload)})
		return err
	}))
	stage("a job", f.count, drain("noop"))
	err = errors.Join(err, backlog{keys: kvKeys}.enqueue(f, t, f.count/2, 0))
	stage("an atomic job", f.count/2, drain("count"))
	return amounts, err
}
