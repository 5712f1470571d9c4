package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// River runs in this process, with native workers, and is tuned as its own benchmark is.
const (
	riverWorkers  = 2000
	riverCooldown = 2 * time.Millisecond
)

type riverArgs struct{ Payload string }

func (riverArgs) Kind() string { return "bench" }

type (
	riverJob    = river.Job[riverArgs]
	riverClient = river.Client[pgx.Tx]
)

// openRiver returns a client that has not started. Without work, it can only insert.
func openRiver(f *fixture, db database, connections int, work func(context.Context, *pgxpool.Pool, *riverJob) error) (*riverClient, error) {
	pool, err := pgxpool.New(f.ctx, db.url+"&pool_max_conns="+strconv.Itoa(connections))
	if err != nil {
		return nil, err
	}
	f.onClose(func() error {
		pool.Close()
		return nil
	})
	config := &river.Config{Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))}
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: config.Logger})
	if err == nil {
		_, err = migrator.Migrate(f.ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return nil, err
	}
	if work != nil {
		config.FetchCooldown, config.Workers = riverCooldown, river.NewWorkers()
		config.Queues = map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: riverWorkers}}
		river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *riverJob) error { return work(ctx, pool, job) }))
	}
	return river.NewClient(riverpgxv5.New(pool), config)
}

func startRiver(f *fixture, client *riverClient) error {
	f.onClose(func() error { return client.Stop(f.ctx) })
	return client.Start(f.ctx)
}

// riverBacklog is [backlog] for River.
type riverBacklog struct{ keys int }

func (b riverBacklog) fill(f *fixture, db database) error {
	client, err := openRiver(f, db, 4, nil)
	if err != nil {
		return err
	}
	jobs := make([]river.InsertManyParams, f.count)
	for i := range jobs {
		if jobs[i].Args = (riverArgs{payload}); b.keys > 0 {
			jobs[i].Args = riverArgs{keyOf(i, b.keys)}
		}
	}
	_, err = client.InsertManyFast(f.ctx, jobs)
	return errors.Join(err, db.execute("CREATE TABLE counts (key text PRIMARY KEY, value int NOT NULL)",
		"INSERT INTO counts SELECT generate_series(0, "+strconv.Itoa(b.keys-1)+"), 0"))
}

func (b riverBacklog) drain(f *fixture) (side, error) {
	return copies(f, b.fill, func(f *fixture, db database, n int) (time.Duration, error) {
		var worked atomic.Int64
		client, err := openRiver(f, db, 32, func(ctx context.Context, pool *pgxpool.Pool, job *riverJob) error {
			defer worked.Add(1)
			if b.keys == 0 {
				return nil
			}
			return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return riverCount(ctx, tx, job) })
		})
		if err != nil {
			return 0, err
		}
		began := time.Now()
		err = errors.Join(startRiver(f, client), until(f, func() (bool, error) { return int(worked.Load()) >= n, nil }),
			db.reaches(f, "SELECT (NOT EXISTS (SELECT FROM river_job WHERE state = 'running'))::int", 1))
		took := time.Since(began)
		checks := []string{"SELECT count(*) FROM river_job WHERE state = 'completed' AND attempt = 1"}
		if b.keys > 0 {
			checks = append(checks, "SELECT sum(value) FROM counts", "SELECT count(*) FROM river_job WHERE queue = 'next'")
		}
		return took, errors.Join(err, db.expect(n, checks...))
	})
}

// riverCount does what the guest's count does.
func riverCount(ctx context.Context, tx pgx.Tx, job *riverJob) error {
	var value int
	if err := tx.QueryRow(ctx, "SELECT value FROM counts WHERE key = $1 FOR UPDATE", job.Args.Payload).Scan(&value); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "UPDATE counts SET value = $2 WHERE key = $1", job.Args.Payload, value+1); err != nil {
		return err
	}
	if _, err := river.ClientFromContext[pgx.Tx](ctx).InsertTx(ctx, tx, job.Args, &river.InsertOpts{Queue: "next"}); err != nil {
		return err
	}
	_, err := river.JobCompleteTx[*riverpgxv5.Driver](ctx, tx, job)
	return err
}

func riverInserts(f *fixture) (side, error) {
	db, err := newDatabase(f, "")
	if err != nil {
		return nil, err
	}
	client, err := openRiver(f, db, 64, nil)
	if err != nil {
		return nil, err
	}
	return warmed(f, counted(db, "SELECT count(*) FROM river_job", together(64, func(int, int) error {
		_, err := client.Insert(f.ctx, riverArgs{payload}, nil)
		return err
	})))
}

func riverStarts(f *fixture) (side, error) {
	db, err := newDatabase(f, "")
	if err != nil {
		return nil, err
	}
	started := make(chan time.Time, 1)
	client, err := openRiver(f, db, 16, func(context.Context, *pgxpool.Pool, *riverJob) error {
		started <- time.Now()
		return nil
	})
	if err == nil {
		err = startRiver(f, client)
	}
	if err != nil {
		return nil, err
	}
	return warmed(f, medianOf(func() (time.Duration, error) {
		sent := time.Now()
		if _, err := client.Insert(f.ctx, riverArgs{}, nil); err != nil {
			return 0, err
		}
		time.Sleep(20 * time.Millisecond) // As on Kiln's side.
		select {
		case at := <-started:
			return at.Sub(sent), nil
		case <-f.ctx.Done():
			return 0, f.ctx.Err()
		}
	}))
}
