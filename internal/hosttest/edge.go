package hosttest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/tenants"
)

// HostName is where a plugin answers with an origin of its own. Send it as Host to the gateway's URL.
func (tenant *Tenant) HostName(plugin string) string {
	return plugin + "." + tenant.Name + ".localhost:" + Must(url.Parse(tenant.host.GatewayURL)).Port()
}

// Change sets some of the tenant's settings, given as JSON.
func (tenant *Tenant) Change(patch string) {
	tenant.t.Helper()
	var parsed tenants.Patch
	Must(0, json.Unmarshal([]byte(patch), &parsed))
	if _, err := tenant.host.UpdateTenant(tenant.t.Context(), tenant.Name, parsed); err != nil {
		tenant.t.Fatal(err)
	}
}

// Extension builds the native extension in a folder of the repository.
func Extension(t testing.TB, name, folder string, env ...string) host.Extension {
	path := build(t, filepath.Join("extensions", strings.ReplaceAll(folder, "/", "-")+".exe"), []string{"CGO_ENABLED=0"}, "./"+folder)
	checksum := sha256.Sum256(Must(os.ReadFile(path)))
	return host.Extension{Name: name, Path: path, SHA256: hex.EncodeToString(checksum[:]), Env: env}
}
