package transfer_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/tenants"
)

// releaseOneSettings are a tenant's as release 1 stored them.
const releaseOneSettings = `{"weight":1,"quota":{"queue_depth":77,"stored_bytes":0},` +
	`"policy":{"grants":["*"],"allow_hosts":["*"],"allow_private":[],"extensions":[]}}`

func TestTenantsOfReleaseOneGetTheNewQuotas(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		ctx, h := t.Context(), start(t, store, "")
		Must(h.CreateTenant(ctx, "old"))
		h.Stop()
		bytesType := "bytea"
		if strings.HasPrefix(store, "sqlite:") {
			bytesType = "BLOB"
		}
		testenv.Inspect(t, store).Query(`UPDATE kiln.tenants SET settings = CAST('` + releaseOneSettings + `' AS ` + bytesType + `)`)

		h = start(t, store, "")
		expectQuota := func(name string, want tenants.Quota) {
			t.Helper()
			if got := Must(h.ShowTenant(ctx, name)).Quota; got != want {
				t.Errorf("tenant %s has %+v, want %+v", name, got, want)
			}
		}
		withDefaults := tenants.Quota{QueueDepth: 77, Queues: 10_000, StreamPartitions: 1000}
		expectQuota("old", withDefaults)
		expectQuota(tenants.Default, tenants.Quota{QueueDepth: 77})

		var exported bytes.Buffer
		Must(h.ExportTenant(ctx, "old", &exported, tenants.ExportOptions{}))
		Must(h.ImportTenant(ctx, &exported, tenants.ImportOptions{Name: "copy"}))
		expectQuota("copy", withDefaults)

		// A quota that the operator has lifted stays lifted.
		Must(h.UpdateTenant(ctx, "old", tenants.Patch{"quota": map[string]any{"queues": 0}}))
		expectQuota("old", tenants.Quota{QueueDepth: 77, StreamPartitions: 1000})
	})
}

func TestAnArchiveOfFormatOneGetsTheNewQuotas(t *testing.T) {
	h := start(t, testenv.SQLite(t), "")
	for name, want := range map[string]int64{"acme": 10_000, tenants.Default: 0} {
		Must(h.ImportTenant(t.Context(), formatOne(name), tenants.ImportOptions{Name: "from-" + name}))
		if got := Must(h.ShowTenant(t.Context(), "from-"+name)).Quota; got.Queues != want || got.QueueDepth != 77 {
			t.Errorf("the tenant that was %s has %+v", name, got)
		}
	}
}

// formatOne returns an archive that has only a tenant's settings.
func formatOne(tenant string) *bytes.Buffer {
	archive := bytes.NewBufferString("kiln-archive 1\n")
	add := func(record string) { fmt.Fprintf(archive, "%08x %s\n", crc32.ChecksumIEEE([]byte(record)), record) }
	add(`tenant {"name":"` + tenant + `"}`)
	add(`settings ` + releaseOneSettings)
	add(fmt.Sprintf(`end {"sha256":"%x"}`, sha256.Sum256(archive.Bytes())))
	return archive
}
