package backup_test

import (
	"bytes"
	"path/filepath"
	"sync"
	"testing"

	"github.com/kilnhost/kiln/internal/backup"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

// meddler runs something when the first bytes of a backup reach it.
type meddler struct {
	file   bytes.Buffer
	meddle func()
}

func (m *meddler) Write(p []byte) (int, error) {
	m.meddle()
	return m.file.Write(p)
}

func TestAnOrderThatIsRelayedDuringABackupKeepsItsJob(t *testing.T) {
	ctx, h := t.Context(), on(t, testenv.SQLite(t))
	tenant := h.NewTenant(t)
	Must(tenant.Deploy(ctx, &plugins.Upload{
		Source: []byte("name = \"shop\"\nmodule = \"main.js\"\n[[http]]\npath = \"/\""),
		Files: map[string][]byte{"main.js": []byte(`export default {
			fetch: async (request, env) => new Response(await env.sql.transaction((tx) => tx.enqueue("receipts"))),
		}`)},
	}))
	order := func() {
		Get(t, tenant.URL("shop")+"/")
		Eventually(t, "the row to be marked", func() bool {
			return len(Must(tenant.SQL().Query(ctx, sqldb.Statement{SQL: `SELECT 1 FROM kiln_outbox WHERE state = 'pending'`})).Rows) == 0
		})
	}
	order()
	for i := range 40 { // The store's copy is then too large for the connection's buffers.
		Must(tenant.KV().Set(ctx, kv.SetRequest{Key: string(rune('A' + i)), Value: make([]byte, 1<<20)}))
	}
	file := &meddler{meddle: sync.OnceFunc(order)}
	Must(0, h.Backup(ctx, file))

	path := filepath.Join(t.TempDir(), "restored.db")
	Must(0, backup.Restore(&file.file, path, path+".tenants"))
	restored := on(t, "sqlite:"+path).Tenant(tenant.Name)
	Eventually(t, "both orders' jobs", func() bool { return Must(restored.Queue().Stats(ctx, "receipts")).Ready == 2 })
}
