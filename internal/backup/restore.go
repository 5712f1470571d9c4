package backup

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Restore makes a store at path, with the tenants' databases in folder. It overwrites nothing, and nothing
// appears until the backup has proved whole.
func Restore(from io.Reader, path, folder string) error {
	// SQLite would take a log that was left behind for the new file's own.
	for _, name := range []string{path, path + "-wal", folder} {
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return fault.New(fault.Precondition, "%s exists, and a restore overwrites nothing; stop the host and move it away, or choose another path", name)
		}
	}
	drafts := map[string]string{}
	for _, place := range []string{path, folder} {
		if err := os.MkdirAll(filepath.Dir(place), 0o700); err != nil {
			return err
		}
		draft, err := os.MkdirTemp(filepath.Dir(place), ".kiln-restore-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(draft)
		drafts[place] = draft
	}
	var began time.Time
	var databases []string
	err := Read(from, func(header *tar.Header, content io.Reader) error {
		name := filepath.Join(drafts[folder], filepath.Base(header.Name))
		if header.Name == Store {
			name, began = filepath.Join(drafts[path], Store), header.ModTime
		} else {
			databases = append(databases, name)
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Sync(), file.Close())
	})
	if err != nil {
		return err
	}
	for _, name := range databases {
		if err := reopenOutbox(name, began); err != nil {
			return fmt.Errorf("prepare the outbox of %s: %w", filepath.Base(name), err)
		}
	}
	if err := os.Rename(drafts[folder], folder); err != nil {
		return err
	}
	return os.Rename(filepath.Join(drafts[path], Store), path)
}
