package hosttest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kilnhost/kiln/internal/bundle"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/plugins"
)

// Script gathers and bundles the JavaScript plugin in a folder of the repository.
func Script(t testing.TB, folder string) *plugins.Upload {
	folder = filepath.Join(testenv.Root(t), folder)
	upload := Must(plugins.Load(os.DirFS(folder)))
	upload.Files[plugins.BundleName] = Must(bundle.Folder(folder, upload.Manifest.Module))
	return upload
}

// InstallScript is Install for a [Script].
func (tenant *Tenant) InstallScript(folder string) string {
	tenant.t.Helper()
	return tenant.install(Script(tenant.t, folder))
}
