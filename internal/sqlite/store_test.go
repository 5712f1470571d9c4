package sqlite_test

import (
	"path/filepath"
	"testing"

	"github.com/kilnhost/kiln/internal/sqlite"
)

func TestOpenMigratesAnEmptyDatabase(t *testing.T) {
	for _, path := range []string{"", filepath.Join(t.TempDir(), "new", "kiln.db")} {
		store, err := sqlite.Open(t.Context(), sqlite.Config{Path: path})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := store.Now(t.Context()); err != nil {
			t.Fatal(err)
		}
		if err := store.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
