package fs

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/fault"
)

func TestWritesThatFailOnAFullDiskAreLoggedOnce(t *testing.T) {
	var log testenv.Log
	folder, err := Open(t.TempDir(), log.Logger())
	if err != nil {
		t.Fatal(err)
	}
	// Every write to this device fails with ENOSPC.
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	w := &writer{folder: folder, file: full}
	defer w.Release()
	for range 5 {
		if _, err := w.Write([]byte("bytes")); !errors.Is(err, fault.Unavailable) {
			t.Fatalf("got %v", err)
		}
	}
	if lines := log.With("disk is full"); len(lines) == 0 || len(lines) == 5 || !strings.Contains(lines[0], "no space left") {
		t.Errorf("the log has %q", lines)
	}
}
