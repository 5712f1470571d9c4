package plugins_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kilnhost/kiln/plugins"
)

func TestMigrationsTravelWithAPlugin(t *testing.T) {
	folder := fstest.MapFS{
		"kiln.toml": {Data: []byte("name = \"p\"\nmodule = \"m.wasm\"")}, "m.wasm": {}, "other.sql": {},
		"migrations/1.sql": {}, "migrations/2.SQL": {}, "migrations/._1.sql": {}, "migrations/1.sql~": {}, "migrations/README.md": {},
	}
	upload, err := plugins.Load(folder)
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(slices.Sorted(maps.Keys(upload.Files)), " "); got != "m.wasm migrations/1.sql migrations/2.SQL" {
		t.Errorf("got %s", got)
	}
	folder["migrations/3/up.sql"] = &fstest.MapFile{}
	if _, err := plugins.Load(folder); err == nil || !strings.Contains(err.Error(), "migrations/3/up.sql would not be applied") {
		t.Errorf("got %v", err)
	}
}
