package postgres_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
)

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openBackend(t testing.TB, config primitives.Config) *primitives.Backend {
	t.Helper()
	backend, err := primitives.Open(t.Context(), config)
	ok(t, err)
	t.Cleanup(func() { ok(t, backend.Close()) })
	return backend
}

// session is another client of the database, which has run the statements.
func session(t testing.TB, url, statements string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	ok(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	_, err = conn.Exec(t.Context(), statements)
	ok(t, err)
	return conn
}

func holdSnapshot(t testing.TB, url string) {
	session(t, url, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM kiln.live_jobs")
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func TestHostsThatStartTogetherMigrateOnce(t *testing.T) {
	url := testenv.Postgres(t)
	var hosts sync.WaitGroup
	for range 4 {
		hosts.Go(func() {
			backend, err := primitives.Open(t.Context(), primitives.Config{Store: url})
			if err == nil {
				_, err = backend.Tenant("a").Queue().Enqueue(t.Context(), queue.EnqueueRequest{Queue: "q"})
				err = errors.Join(err, backend.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	hosts.Wait()
	var applied, outside int
	ok(t, session(t, url, "").QueryRow(t.Context(), `
		SELECT (SELECT count(*) FROM kiln.migrations WHERE version_id = 1), (SELECT count(*) FROM pg_tables WHERE schemaname = 'public')`).Scan(&applied, &outside))
	if applied != 1 || outside != 0 {
		t.Errorf("the first migration ran %d times, and %d tables are outside the schema", applied, outside)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	url := testenv.Postgres(t)
	openBackend(t, primitives.Config{Store: url})
	session(t, url, "INSERT INTO kiln.migrations (version_id, is_applied) VALUES (99999, true)")
	if _, err := primitives.Open(t.Context(), primitives.Config{Store: url}); !errors.Is(err, fault.Precondition) || !strings.Contains(err.Error(), "upgrade Kiln") {
		t.Errorf("got %v, want a refusal that says to upgrade", err)
	}
}

func TestAFailingSweepDoesNotStopTheOthers(t *testing.T) {
	url := testenv.Postgres(t)
	backend := openBackend(t, primitives.Config{Store: url})
	session(t, url, "DROP TABLE kiln.kv; INSERT INTO kiln.job_dedups VALUES ('a', 'q', 'd', 'id', '2000-01-01')")
	report, err := backend.Maintain(t.Context())
	reclaimed := 0
	for _, sweep := range report.Sweeps {
		reclaimed += sweep.Reclaimed
	}
	if !errors.Is(err, fault.Internal) || report.Sweeps[0].Error == nil || reclaimed != 1 {
		t.Errorf("got %+v and %v, want the first sweep to fail and a later one to reclaim a row", report, err)
	}
}
