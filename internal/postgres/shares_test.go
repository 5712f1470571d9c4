package postgres_test

import (
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/queue"
)

func TestOneTenantCannotTakeEveryConnection(t *testing.T) {
	ctx, url := t.Context(), testenv.Postgres(t)
	backend := hosttest.Must(primitives.Open(ctx, primitives.Config{Store: url + "&pool_max_conns=4"}))
	defer backend.Close()
	// Every read of a key now keeps its connection.
	locker := hosttest.Must(pgx.Connect(ctx, url))
	hosttest.Must(locker.Exec(ctx, `BEGIN; LOCK kiln.kv`))
	var reads sync.WaitGroup
	for range 20 {
		reads.Go(func() { hosttest.Must(backend.Tenant("busy").KV().Get(ctx, "k")) })
	}
	waiting := func() int64 {
		return hosttest.Must(locker.Exec(ctx, `
			SELECT FROM pg_locks WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)).RowsAffected()
	}
	hosttest.Eventually(t, "its half of the pool", func() bool { return waiting() >= 2 })
	hosttest.Must(backend.Tenant("quiet").Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "q"}))
	if got := waiting(); got != 2 {
		t.Errorf("it has %d of 4 connections", got)
	}
	hosttest.Must(0, locker.Close(ctx))
	reads.Wait()
}
