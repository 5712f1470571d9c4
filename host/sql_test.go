package host_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	sqlManifest = "[limits]\nmemory = \"32MiB\"\n[[http]]\npath = \"/\"\n[[http]]\npath = \"/atomic\"\natomic = true\n[[subscribe]]\ntopic = \"news\"\n"
	sqlTables   = `CREATE TABLE t (n integer PRIMARY KEY);
		CREATE TABLE v (b boolean, i bigint, f double precision, s text, x bytea, at timestamptz, z text)`
)

// deploySQL takes migrations as name and content in turn.
func deploySQL(t *testing.T, tenant *hosttest.Tenant, name, manifest string, migrations ...string) error {
	upload := hosttest.Upload(name, hosttest.Reactor(t, "host/testdata/sql"), manifest)
	for i := 0; i < len(migrations); i += 2 {
		upload.Files["migrations/"+migrations[i]] = []byte(migrations[i+1])
	}
	_, err := tenant.Deploy(t.Context(), upload)
	return err
}

func TestGuestsUseSQL(t *testing.T) {
	var config host.Config
	config.Backend.Limits.SQL.Connections = 1 // So a connection that outlasted its call would be missed.
	h := hosttest.Start(t, config)
	for _, dialect := range []string{"sqlite", "postgres"} {
		t.Run(dialect, func(t *testing.T) {
			tenant := h.NewTenant(t)
			if dialect == "postgres" {
				if err := tenant.SQL().Attach(t.Context(), sqldb.AttachRequest{URL: testenv.TenantPostgres(t)}); err != nil {
					t.Fatal(err)
				}
			}
			if err := errors.Join(
				deploySQL(t, tenant, "p", sqlManifest, "1.sql", sqlTables),
				deploySQL(t, tenant, "brief", "[limits]\ntimeout = \"1s\"\n[[http]]\npath = \"/\""),
				deploySQL(t, tenant, "barred", "grants = [\"kv\"]\n[[http]]\npath = \"/\""),
			); err != nil {
				t.Fatal(err)
			}
			hosttest.Must(tenant.Stream().Create(t.Context(), stream.CreateRequest{Stream: "events"}))
			for _, step := range [][2]string{
				{"p/dialect", dialect + " <nil>"},
				{"p/values", `{true, 7, 1.5, "✓", []uint8{}, time.Date(1970, time.January, 1, 0, 0, 1, 2000, time.UTC), interface {}(nil)} <nil>`},
				{"p/stream", "50000000 <nil>"},
				{"p/atomic/execute", "denied: a SQL write cannot be part of an atomic call"},
				{"p/atomic/returning", "read-only transaction"},
				{"p/atomic/record", "denied: a SQL transaction that is not read-only"},
				{"p/atomic/read-only", "begun denied"},
				{"p/atomic/count", "0 <nil>"},
				{"p/execute", " <nil>"},
				{"p/execute", "23505 precondition"},
				{"p/returning", "7 <nil>"},
				{"p/leak", "<nil> <nil>"},
				{"brief/spin", "time"},
				{"p/count", "1001 <nil>"},
				{"barred/count", `denied: the plugin may not use sql`},
				{"p/record", "true <nil>"},
				{"p/record", "false <nil>"},
				{"p/append", "<nil> <nil>"},
			} {
				if got := hosttest.Get(t, tenant.URL(step[0])); !strings.Contains(got.Body, step[1]) {
					t.Errorf("%s: got %d %s; want %s", step[0], got.Status, got.Body, step[1])
				}
			}
			// Nothing signals that the host has subscribed.
			hosttest.Eventually(t, "the inbox to be refused to a subscriber", func() bool {
				if err := tenant.PubSub().Publish(t.Context(), pubsub.PublishRequest{Topic: "news"}); err != nil {
					t.Fatal(err)
				}
				return slices.ContainsFunc(hosttest.Must(tenant.Logs(t.Context(), plugins.LogQuery{After: "0", Limit: 1000})).Entries,
					func(e plugins.LogEntry) bool {
						return strings.Contains(e.Message, "heard: denied: the inbox is not for pub/sub")
					})
			})
			read := hosttest.Must(tenant.Stream().Read(t.Context(), stream.ReadRequest{Stream: "events", Wait: wire.Duration(2 * time.Minute)}))
			if r := read.Records; len(r) != 1 || r[0].EventID+string(r[0].Key)+string(r[0].Payload) != "e1kp" {
				t.Errorf("got %+v", r)
			}
		})
	}
}

func TestABadMigrationLeavesTheOldVersionServing(t *testing.T) {
	tenant := hosttest.Start(t, host.Config{}).NewTenant(t)
	if err := deploySQL(t, tenant, "p", sqlManifest, "1.sql", sqlTables, "README.md", "Not SQL.", "._1.sql", "\x00"); err != nil {
		t.Fatal(err)
	}
	for want, migrations := range map[string][]string{
		"migration 1.sql: it has changed": {"1.sql", sqlTables + "; DROP TABLE t"},
		"migration 2.sql: no such table":  {"1.sql", sqlTables, "2.sql", "DROP TABLE t; DROP TABLE nowhere"},
	} {
		if err := deploySQL(t, tenant, "p", "", migrations...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
		if got := hosttest.Get(t, tenant.URL("p/count")); got.Body != "0 <nil>" {
			t.Errorf("got %+v", got)
		}
	}
	if err := deploySQL(t, tenant, "p", sqlManifest, "1.sql", sqlTables, "2.sql", "INSERT INTO t VALUES (1)"); err != nil {
		t.Fatal(err)
	}
	if got := hosttest.Get(t, tenant.URL("p/count")); got.Body != "1 <nil>" {
		t.Errorf("got %+v", got)
	}

	tenant = hosttest.Start(t, host.Config{Backend: primitives.Config{Store: testenv.Postgres(t)}}).NewTenant(t)
	if err := deploySQL(t, tenant, "p", sqlManifest, "1.sql", sqlTables); !errors.Is(err, fault.NotConfigured) {
		t.Errorf("with no database: %v", err)
	}
}

func TestALongSQLiteFunctionIsStopped(t *testing.T) {
	tenant := hosttest.Start(t, host.Config{}).NewTenant(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	const trim = `SELECT length(ltrim(printf('%.*c', 1500000, 'a'), printf('%.*c', 100000, 'b') || 'a'))`
	_, err := tenant.SQL().Query(ctx, sqldb.Statement{SQL: trim})
	if !errors.Is(err, fault.Limit) || !strings.Contains(err.Error(), "one function") {
		t.Errorf("got %v", err)
	}
}
