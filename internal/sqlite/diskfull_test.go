package sqlite

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/fault"
)

func TestCommitsThatFailOnAFullDiskAreLoggedOnce(t *testing.T) {
	var log testenv.Log
	s, err := Open(t.Context(), Config{Path: filepath.Join(t.TempDir(), "kiln.db"), Logger: log.Logger()})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	// SQLite fails at this bound as it does on a full disk. The bound becomes the file's present size.
	if err := s.write(t.Context(), "", func(tx *tx) error {
		_, err := tx.exec(`PRAGMA max_page_count = 1`)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for range 5 {
		write := driver.KeyWrite{Key: driver.Key{Tenant: "a", Name: "k"}, Op: driver.SetKey, Value: make([]byte, 1<<20)}
		if _, err := s.WriteKey(t.Context(), write); !errors.Is(err, fault.Unavailable) {
			t.Fatalf("got %v", err)
		}
	}
	if lines := log.With("a disk is full"); len(lines) == 0 || len(lines) == 5 || !strings.Contains(lines[0], "database or disk is full") {
		t.Errorf("the log has %q", lines)
	}
}
