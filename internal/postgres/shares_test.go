package postgres_test

import (
	"testing"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
)

func TestOneTenantCannotTakeEveryConnection(t *testing.T) {
	ctx, url := t.Context(), testenv.Postgres(t)
	backend := openBackend(t, primitives.Config{Store: url + "&pool_max_conns=4"})
	// Every scan now keeps its connection. A get would not do: gets share their queries, so any number of them may
	// wait on one connection, and they give up after a time of their own.
	locker := session(t, url, `BEGIN; LOCK kiln.kv`)
	scans := testenv.NewGroup(t)
	for range 20 {
		scans.Go(func() {
			if _, err := backend.Tenant("busy").KV().Scan(ctx, kv.ScanRequest{}); err != nil {
				t.Error(err)
			}
		})
	}
	waiting := func() (count int) {
		ok(t, locker.QueryRow(ctx, `
			SELECT count(*) FROM pg_locks
			WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`).Scan(&count))
		return count
	}
	eventually(t, "the tenant has its half of the pool", func() bool { return waiting() >= 2 })

	_, err := backend.Tenant("quiet").Queue().Stats(ctx, "q")
	ok(t, err)
	if got := waiting(); got != 2 {
		t.Errorf("the tenant has %d of 4 connections", got)
	}
	_, err = locker.Exec(ctx, `ROLLBACK`)
	ok(t, err)
	scans.Wait()
}
