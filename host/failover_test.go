package host_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/kv"
)

func administer(t *testing.T, url string, statements ...string) {
	t.Helper()
	conn := Must(pgx.Connect(t.Context(), url))
	defer conn.Close(context.Background())
	for _, statement := range statements {
		Must(conn.Exec(t.Context(), statement))
	}
}

func TestHostsNoticeThatAFailoverLostTheLastCommits(t *testing.T) {
	server := testenv.NewPostgres(t)
	administer(t, server.URL(), `CREATE DATABASE live`)
	store := strings.Replace(server.URL(), "/postgres?", "/live?", 1)
	answer := func(tenant *Tenant, text string) {
		Must(0, deployScript(t, tenant, `export default { fetch: () => new Response("`+text+`") }`, route))
	}
	first := Start(t, on(store))
	kept, suspended := first.NewTenant(t), first.NewTenant(t)
	answer(kept, "kept")
	answer(suspended, "serving")
	first.Stop()
	administer(t, server.URL(), `CREATE DATABASE replica TEMPLATE live`)

	h := Start(t, on(store))
	kept, suspended, lost := h.As(t, kept.Name), h.As(t, suspended.Name), h.NewTenant(t)
	answer(kept, "lost")
	answer(kept, "lost too")
	answer(lost, "lost")
	administer(t, server.URL(), `DROP DATABASE live WITH (FORCE)`, `ALTER DATABASE replica RENAME TO live`)
	server.Stop()
	server.Start()

	Must(Start(t, on(store)).SuspendTenant(t.Context(), suspended.Name))
	Eventually(t, "the host to serve what the store has", func() bool {
		return Get(t, kept.URL("app")+"/").Body == "kept" &&
			Get(t, lost.URL("app")+"/").Status == http.StatusNotFound &&
			Get(t, suspended.URL("app")+"/").Status == http.StatusForbidden
	})
}

func TestAHostLeavesAServerThatTakesNoWrites(t *testing.T) {
	old, promoted := testenv.NewPostgres(t), testenv.NewPostgres(t)
	takeWrites := func(server *testenv.PostgresServer, takes bool) {
		administer(t, server.URL(), fmt.Sprint(`ALTER SYSTEM SET default_transaction_read_only = `, !takes), `SELECT pg_reload_conf()`)
	}
	var addresses []string
	for _, server := range []*testenv.PostgresServer{old, promoted} {
		administer(t, server.URL(), `CREATE ROLE app LOGIN SUPERUSER PASSWORD 'app'`)
		addresses = append(addresses, Must(url.Parse(server.URL())).Host)
	}
	Start(t, on(promoted.URL())).Stop()
	takeWrites(promoted, false)
	h := Start(t, on("postgres://app:app@"+strings.Join(addresses, ",")+"/postgres?sslmode=disable"))

	takeWrites(old, false)
	Eventually(t, "the host not to be ready", func() bool { return Get(t, h.AdminURL+"/readyz").Status == http.StatusServiceUnavailable })
	takeWrites(promoted, true)
	Eventually(t, "a write to reach the other server", func() bool {
		_, err := h.Tenant("default").KV().Set(t.Context(), kv.SetRequest{Key: "k"})
		return err == nil
	})
}

func TestCommitsAreDurableWhateverTheServersDefault(t *testing.T) {
	store := testenv.Postgres(t)
	Start(t, on(store)).Stop()
	administer(t, store, `ALTER DATABASE `+Must(url.Parse(store)).Path[1:]+` SET synchronous_commit = off`,
		`ALTER TABLE kiln.kv ADD CHECK (current_setting('synchronous_commit') = 'on')`,
		`ALTER TABLE kiln.jobs ADD CHECK (current_setting('synchronous_commit') = 'on')`)
	tenant := Start(t, on(store)).NewTenant(t)
	Must(tenant.KV().Set(t.Context(), kv.SetRequest{Key: "k"}))
	tenant.Enqueue(job("", ""))
}
