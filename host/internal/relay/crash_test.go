package relay_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

const (
	events    = 20
	addEvents = `WITH RECURSIVE series (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM series WHERE i < 20)
		INSERT INTO kiln_outbox (event_id, destination, ordering_key) SELECT 'e' || (100 + i), 'mail', 'k' FROM series`
	relaying = `FROM pg_locks JOIN pg_database d ON d.oid = database WHERE datname = current_database() AND locktype = 'advisory'`
	blocked  = `FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`
)

// oneJobEach checks that the queue has each event once, in order.
func oneJobEach(t *testing.T, tenant *hosttest.Tenant, source string) {
	t.Helper()
	hosttest.Eventually(t, "the outbox to empty", func() bool {
		return hosttest.Must(tenant.Outbox().Status(t.Context(), outbox.StatusRequest{Source: source})).Pending == 0
	})
	jobs := hosttest.Must(tenant.Queue().Dequeue(t.Context(), queue.DequeueRequest{Queue: "mail", Max: 2 * events})).Jobs
	if len(jobs) != events {
		t.Fatalf("%d events became %d jobs", events, len(jobs))
	}
	for i, job := range jobs {
		if job.ID != fmt.Sprint("e", 101+i) {
			t.Errorf("job %d is %s", i, job.ID)
		}
	}
}

// Locks hold the relay of a real host at each point, where the host is killed.
func TestEachEventIsOneJobWhereverTheRelayCrashes(t *testing.T) {
	for _, point := range []string{"before the enqueue", "after the enqueue", "after marking"} {
		t.Run(point, func(t *testing.T) {
			store, application := testenv.Postgres(t), testenv.Postgres(t)
			connect := func(url string) *pgx.Conn {
				conn := hosttest.Must(pgx.Connect(t.Context(), url))
				t.Cleanup(func() { _ = conn.Close(context.Background()) })
				return conn
			}
			count := func(conn *pgx.Conn, from string) int {
				return hosttest.Must(pgx.CollectOneRow(hosttest.Must(conn.Query(t.Context(), `SELECT count(*) `+from)), pgx.RowTo[int]))
			}
			app, kiln := connect(application), connect(store)
			hosttest.Must(app.Exec(t.Context(), hosttest.Must(outbox.Schema("postgres"))+addEvents))
			first := hosttest.Spawn(t, "--store", store)

			url, watcher, lock, wantJobs, wantMarked := application, app, `SELECT FROM kiln_outbox FOR UPDATE`, events, 0
			switch point {
			case "before the enqueue":
				url, watcher, lock, wantJobs = store, kiln, `LOCK kiln.jobs IN SHARE MODE`, 0
			case "after marking":
				lock, wantMarked = `SELECT`, events
			}
			holder := connect(url)
			hosttest.Must(holder.Exec(t.Context(), `BEGIN; `+lock))
			if err := first.Tenant("default").Outbox().Attach(t.Context(), outbox.AttachRequest{Source: "shop", URL: application}); err != nil {
				t.Fatal(err)
			}
			const marked = `FROM kiln_outbox WHERE state = 'done'`
			hosttest.Eventually(t, "the relay to get there", func() bool {
				return (count(app, relaying) > 0 && count(watcher, blocked) > 0) || count(app, marked) == events
			})
			if err := first.Kill(); err != nil {
				t.Fatal(err)
			}
			first.Wait()
			hosttest.Must(watcher.Exec(t.Context(), `SELECT pg_terminate_backend(pid, 60000) `+blocked))
			hosttest.Must(holder.Exec(t.Context(), `ROLLBACK`))
			if jobs, done := count(kiln, `FROM kiln.jobs`), count(app, marked); jobs != wantJobs || done != wantMarked {
				t.Fatalf("the crash left %d jobs and %d marked rows", jobs, done)
			}

			config := host.Config{Backend: primitives.Config{Store: store}}
			hosttest.Start(t, config)
			oneJobEach(t, hosttest.Start(t, config).As(t, "default"), "shop")
		})
	}
}

func TestRowsLeftInAFileAreRelayedAtTheNextStart(t *testing.T) {
	config := primitives.Config{Store: testenv.SQLite(t)}
	backend := hosttest.Must(primitives.Open(t.Context(), config))
	tenant := backend.Tenant("default")
	if err := tenant.SQL().ExecuteScript(t.Context(), sqldb.Script{SQL: hosttest.Must(outbox.Schema("sqlite")) + addEvents}); err != nil {
		t.Fatal(err)
	}
	// The last relay got as far as one enqueue.
	hosttest.Must(tenant.Queue().Enqueue(t.Context(), queue.EnqueueRequest{Queue: "mail", ID: "e101"}))
	if err := backend.Close(); err != nil {
		t.Fatal(err)
	}
	oneJobEach(t, hosttest.Start(t, host.Config{Backend: config}).As(t, "default"), "")
}

func TestRowsThatATriggerAddsAreRelayed(t *testing.T) {
	tenant := hosttest.Start(t, host.Config{}).NewTenant(t)
	if err := tenant.SQL().ExecuteScript(t.Context(), sqldb.Script{SQL: hosttest.Must(outbox.Schema("sqlite")) + addEvents + `;
		CREATE TABLE t (n);
		CREATE TRIGGER announce AFTER INSERT ON t BEGIN INSERT INTO kiln_outbox (destination) VALUES ('news'); END`}); err != nil {
		t.Fatal(err)
	}
	oneJobEach(t, tenant, "")
	hosttest.Must(tenant.SQL().Execute(t.Context(), sqldb.Statement{SQL: `INSERT INTO t VALUES (1)`}))
	hosttest.Eventually(t, "the job", func() bool {
		return len(hosttest.Must(tenant.Queue().Dequeue(t.Context(), queue.DequeueRequest{Queue: "news"})).Jobs) == 1
	})
}

func TestAnOutboxWaitsWhileItsTenantIsSuspended(t *testing.T) {
	h := hosttest.Start(t, host.Config{})
	suspended, active := h.NewTenant(t), h.NewTenant(t)
	hosttest.Must(h.SuspendTenant(t.Context(), suspended.Name))
	for _, tenant := range []*hosttest.Tenant{suspended, active} {
		if err := tenant.SQL().ExecuteScript(t.Context(), sqldb.Script{SQL: hosttest.Must(outbox.Schema("sqlite")) + addEvents}); err != nil {
			t.Fatal(err)
		}
	}
	oneJobEach(t, active, "")
	if status := hosttest.Must(suspended.Outbox().Status(t.Context(), outbox.StatusRequest{})); status.Pending != events {
		t.Errorf("got %+v", status)
	}
	hosttest.Must(h.ResumeTenant(t.Context(), suspended.Name))
	oneJobEach(t, suspended, "")
}
