package fs_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/fs"
	"github.com/kilnhost/kiln/primitives/fault"
)

func TestAFolderThatVanishesIsAnOutage(t *testing.T) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, root, content := t.Context(), filepath.Join(t.TempDir(), "blobs"), driver.Content{Tenant: "a", ID: "abcd"}
	folder, err := fs.Open(root, nil)
	ok(err)
	w, err := folder.Create(ctx, content)
	ok(err)
	_, err = io.WriteString(w, "hello")
	ok(errors.Join(err, w.Finish(), os.Rename(root, root+".away")))

	_, writing := folder.Create(ctx, driver.Content{Tenant: "a", ID: "ef01"})
	_, reading := folder.Open(ctx, content, 0, 5)
	for _, err := range []error{writing, reading, folder.Delete(ctx, content)} {
		if !errors.Is(err, fault.Unavailable) {
			t.Errorf("got %v", err)
		}
	}
	ok(os.Rename(root+".away", root))
	r, err := folder.Open(ctx, content, 1, 3)
	ok(err)
	defer r.Close()
	if got, err := io.ReadAll(r); err != nil || string(got) != "ell" {
		t.Errorf("got %q, %v", got, err)
	}
}
