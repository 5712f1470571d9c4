package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

const benchTenant = "bench"

// deployedOn starts a host on an empty store, with the guest deployed for benchTenant.
func deployedOn(f *fixture, store string) (*host, tenant, error) {
	h, err := hostOn(f, store)
	if err != nil {
		return nil, tenant{}, err
	}
	t, err := h.newTenant(benchTenant, aboveTheLoad...)
	return h, t, err
}

// backlog is a paused queue full of jobs. Each round drains a copy of its database, on new hosts.
type backlog struct {
	// keys makes them atomic jobs, which each count in one of so many keys.
	keys int
	// times multiplies the row's count, for the jobs to drain. So does stored, for the delayed and for the
	// finished jobs that the queue has beside them.
	times, stored int
	hosts         int
	snapshot      bool
}

func (b backlog) queue() string {
	if b.keys > 0 {
		return "count"
	}
	return "noop"
}

// keyOf spreads jobs over the keys, in an order that is not the keys' own.
func keyOf(job, keys int) string { return strconv.Itoa(job * 7919 % keys) }

func (b backlog) enqueue(f *fixture, t *primitives.Tenant, jobs int, delay time.Duration) error {
	for first := 0; first < jobs; first += 1000 {
		batch := make([]queue.EnqueueRequest, min(1000, jobs-first))
		for i := range batch {
			batch[i] = queue.EnqueueRequest{Queue: b.queue(), Payload: []byte(payload), Delay: wire.Duration(delay)}
			if b.keys > 0 {
				batch[i].Payload = []byte(keyOf(first+i, b.keys))
			}
		}
		if _, err := t.Queue().EnqueueMany(f.ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// succeeded is cheap enough to ask all the time.
const succeeded = "SELECT coalesce(sum(jobs), 0)::int FROM kiln.job_tallies WHERE state = 'succeeded'"

func (b backlog) fill(f *fixture, db database) error {
	if _, _, err := deployedOn(f, db.url); err != nil {
		return err
	}
	t, err := library(f, db.url, benchTenant)
	if err != nil {
		return err
	}
	stored := b.stored * f.count
	if _, err := together(64, func(_, i int) error {
		_, err := t.KV().Set(f.ctx, kv.SetRequest{Key: strconv.Itoa(i), Value: []byte("0")})
		return err
	})(min(b.keys, max(b.times, 1)*f.count)); err != nil {
		return err
	}
	return errors.Join(
		b.enqueue(f, t, stored, 0), db.reaches(f, succeeded, stored), t.Queue().Pause(f.ctx, b.queue()),
		b.enqueue(f, t, stored, 24*time.Hour), b.enqueue(f, t, max(b.times, 1)*f.count, 0))
}

func (db database) reaches(f *fixture, query string, want int) error {
	conn, err := db.connect(f)
	if err != nil {
		return err
	}
	return until(f, func() (bool, error) {
		var got int
		err := conn.QueryRow(f.ctx, query).Scan(&got)
		return got >= want, err
	})
}

// copies makes a side that runs each round on a copy of a database that fill has prepared.
func copies(f *fixture, fill func(*fixture, database) error, round func(f *fixture, db database, n int) (time.Duration, error)) (side, error) {
	original, err := newDatabase(f, "")
	if err == nil {
		err = f.within(func(f *fixture) error { return fill(f, original) })
	}
	if err != nil {
		return nil, err
	}
	return func(n int) (took time.Duration, err error) {
		err = f.within(func(f *fixture) error {
			db, err := newDatabase(f, original.name)
			if err == nil {
				took, err = round(f, db, n)
			}
			return err
		})
		return took, err
	}, original.execute("VACUUM ANALYZE")
}

func (b backlog) drain(f *fixture) (side, error) {
	return copies(f, b.fill, func(f *fixture, db database, n int) (time.Duration, error) {
		t, err := b.startHosts(f, db.url)
		if err == nil && b.snapshot {
			err = db.holdSnapshot(f)
		}
		if err != nil {
			return 0, err
		}
		times := max(b.times, 1)
		total, began := (times+b.stored)*n, time.Now()
		err = errors.Join(t.Queue().Resume(f.ctx, b.queue()), db.reaches(f, succeeded, total))
		took := time.Since(began) / time.Duration(times)
		checks := []string{"SELECT count(*) FROM kiln.finished_jobs WHERE state = 'succeeded' AND attempts = 1"}
		if b.keys > 0 {
			checks = append(checks, "SELECT sum(encode(value, 'escape')::int) FROM kiln.kv WHERE tenant = 'bench'", "SELECT count(*) FROM kiln.live_jobs WHERE queue = 'next'")
		}
		return took, errors.Join(err, db.expect(total, checks...))
	})
}

// startHosts returns once each host has the guest loaded.
func (b backlog) startHosts(f *fixture, store string) (t tenant, err error) {
	for range max(b.hosts, 1) {
		h, err := hostOn(f, store)
		if err != nil {
			return t, err
		}
		c, err := h.client()
		t = tenant{c.Tenant(benchTenant), benchTenant}
		url, urlErr := h.url(t)
		if err = errors.Join(err, urlErr, hello(f.ctx, url)); err != nil {
			return t, err
		}
	}
	return t, nil
}

func drainSQLite(f *fixture) (side, error) {
	var b backlog
	round := func(f *fixture, n int) (time.Duration, error) {
		folder, err := os.MkdirTemp(f.dir, "sqlite-")
		if err != nil {
			return 0, err
		}
		store := "sqlite:" + filepath.Join(folder, "kiln.db")
		if err := errors.Join(
			f.within(func(f *fixture) error { _, _, err := deployedOn(f, store); return err }),
			f.within(func(f *fixture) error {
				t, err := library(f, store, benchTenant)
				if err != nil {
					return err
				}
				return errors.Join(t.Queue().Pause(f.ctx, b.queue()), b.enqueue(f, t, n, 0))
			})); err != nil {
			return 0, err
		}
		t, err := b.startHosts(f, store)
		if err != nil {
			return 0, err
		}
		began := time.Now()
		err = errors.Join(t.Queue().Resume(f.ctx, b.queue()), until(f, func() (bool, error) {
			time.Sleep(90 * time.Millisecond) // Stats count the jobs that are left.
			stats, err := t.Queue().Stats(f.ctx, b.queue())
			if err == nil && stats.Dead+stats.Delayed > 0 {
				err = fmt.Errorf("jobs have failed: %+v", stats)
			}
			return int(stats.Succeeded) == n, err
		}))
		return time.Since(began), err
	}
	return func(n int) (took time.Duration, err error) {
		err = f.within(func(f *fixture) (err error) {
			took, err = round(f, n)
			return err
		})
		return took, err
	}, nil
}
