//go:build !wasip1

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

func TestOrdersGetReceiptsAndExportsJoin(t *testing.T) {
	h := hosttest.Start(t, host.Config{})
	t.Run("sqlite", func(t *testing.T) { shop(t, h.NewTenant(t)) })
	t.Run("postgres", func(t *testing.T) {
		tenant := h.NewTenant(t)
		if err := tenant.SQL().Attach(t.Context(), sqldb.AttachRequest{URL: testenv.TenantPostgres(t)}); err != nil {
			t.Fatal(err)
		}
		shop(t, tenant)
	})
}

func shop(t *testing.T, tenant *hosttest.Tenant) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(folder+"/orders.wasm", hosttest.Reactor(t, "examples/orders"), 0o600); err != nil {
		t.Fatal(err)
	}
	hosttest.Must(tenant.Deploy(t.Context(), hosttest.Must(plugins.Load(os.DirFS(folder)))))
	url := tenant.URL("orders")
	post := func(path, body string) (status int, id string) {
		got := hosttest.Do(t, http.MethodPost, url+path, body)
		var created struct{ ID string }
		_ = json.Unmarshal([]byte(got.Body), &created) // A refusal is text.
		return got.Status, created.ID
	}
	await := func(path, want string) {
		t.Helper()
		var got hosttest.Response
		hosttest.Eventually(t, path, func() bool {
			got = hosttest.Get(t, url+path)
			return got.Status != http.StatusAccepted
		})
		if got.Body != want+"\n" {
			t.Errorf("got %+v; want %s", got, want)
		}
	}

	// Eight buyers race for five vases.
	buyers := testenv.NewGroup(t)
	for range 8 {
		buyers.Go(func() {
			if status, id := post("/orders", `{"customer": "c1", "product": "vase", "quantity": 1}`); status == http.StatusCreated {
				await("/orders/"+id+"/receipt", "c1 bought 1 × vase for 45.00")
			} else if status != http.StatusConflict {
				t.Errorf("got %d", status)
			}
		})
	}
	buyers.Wait()
	_, id := post("/orders", `{"customer": "c2", "product": "mug", "quantity": 2}`)
	await("/orders/"+id+"/receipt", "c2 bought 2 × mug for 24.00")
	if again := tenant.Run(queue.EnqueueRequest{Queue: "receipts", Payload: []byte(id)}); again.State != queue.Succeeded {
		t.Errorf("got %+v", again)
	}
	counts := hosttest.Must(tenant.SQL().Query(t.Context(), sqldb.Statement{
		SQL: `SELECT (SELECT count(*) FROM orders), (SELECT count(*) FROM receipts), (SELECT count(*) FROM kiln_outbox)`,
	}))
	if got := fmt.Sprint(counts.Rows); got != "[[6 6 6]]" {
		t.Errorf("orders, receipts and events: %s", got)
	}
	for body, want := range map[string]int{`{"customer": "c1", "product": "cup", "quantity": 1}`: 404, `{"customer": "c1", "product": "mug", "quantity": -1}`: 400} {
		if status, _ := post("/orders", body); status != want {
			t.Errorf("%s: got %d", body, status)
		}
	}

	_, id = post("/exports", `{"customers": ["c2", "c3", "c1", "c2"]}`)
	await("/exports/"+id, `[{"customer":"c1","orders":5,"cents":22500},{"customer":"c2","orders":1,"cents":2400},`+
		`{"customer":"c3","orders":0,"cents":0,"error":"there is no such customer"}]`)
}
