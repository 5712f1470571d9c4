package sqlite_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/kv"
)

func TestWhatIsDeletedLeavesTheFile(t *testing.T) {
	ctx, path, secret := t.Context(), filepath.Join(t.TempDir(), "kiln.db"), []byte("hunter2")
	backend, err := primitives.Open(ctx, primitives.Config{Store: "sqlite:" + path})
	if err != nil {
		t.Fatal(err)
	}
	keys := backend.Tenant("a").KV()
	_, setErr := keys.Set(ctx, kv.SetRequest{Key: "k", Value: bytes.Repeat(secret, 10_000)})
	_, deleteErr := keys.Delete(ctx, "k")
	closeErr := backend.Close()
	file, readErr := os.ReadFile(path)
	if err := errors.Join(setErr, deleteErr, closeErr, readErr); err != nil || bytes.Contains(file, secret) {
		t.Errorf("the value is still in the file, or %v", err)
	}
}
