// Package fs keeps the bytes of blobs in a folder, as ROOT/TENANT/XX/ID. No key is ever part of a path.
package fs

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/kilnhost/kiln/internal/diskfull"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Folder implements [driver.Bytes].
type Folder struct {
	root     string
	diskFull *diskfull.Log
}

// Open makes the folder if it is absent. The logger, which may be nil, hears of a full disk.
func Open(path string, logger *slog.Logger) (*Folder, error) {
	root, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(root, 0o700)
	}
	if err != nil {
		return nil, fault.Wrap(fault.NotConfigured, err, "the folder for blobs cannot be made: %v", err)
	}
	return &Folder{root: root, diskFull: diskfull.NewLog(logger, "the folder for blobs")}, nil
}

func (f *Folder) path(c driver.Content) string {
	return filepath.Join(f.root, c.Tenant, c.ID[:2], c.ID)
}

// Create implements [driver.Bytes]. It never makes the root again: one that has vanished is a lost mount.
func (f *Folder) Create(_ context.Context, content driver.Content) (driver.ContentWriter, error) {
	path := f.path(content)
	shard := filepath.Dir(path)
	folders := []string{filepath.Dir(shard), shard}
	for _, folder := range folders {
		if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
			return nil, f.classifyWrite(err)
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, f.classifyWrite(err)
	}
	return &writer{folder: f, file: file, folders: append(folders, f.root)}, nil
}

type writer struct {
	folder *Folder
	file   *os.File
	// folders lead to the file. Any of them may be new, whoever made it.
	folders []string
}

func (w *writer) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, w.folder.classifyWrite(err)
}

func (w *writer) Finish() error {
	err := errors.Join(w.file.Sync(), w.file.Close())
	for _, folder := range w.folders {
		err = errors.Join(err, syncFolder(folder))
	}
	return w.folder.classifyWrite(err)
}

func (w *writer) Release() { _ = w.file.Close() }

func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // It has no such call.
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Open implements [driver.Bytes].
func (f *Folder) Open(_ context.Context, content driver.Content, offset, length int64) (io.ReadCloser, error) {
	file, err := os.Open(f.path(content))
	switch {
	case f.absent(err):
		return nil, driver.ErrContentGone
	case err != nil:
		return nil, classify(err)
	}
	return reader{io.NewSectionReader(file, offset, length), file}, nil
}

type reader struct {
	section io.Reader
	io.Closer
}

func (r reader) Read(p []byte) (int, error) {
	n, err := r.section.Read(p)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, classify(err)
}

// Delete implements [driver.Bytes].
func (f *Folder) Delete(_ context.Context, content driver.Content) error {
	if err := os.Remove(f.path(content)); !f.absent(err) {
		return classify(err)
	}
	return nil
}

// absent reports whether an error means that a file is missing from a folder that is there.
func (f *Folder) absent(err error) bool {
	if !errors.Is(err, os.ErrNotExist) {
		return false
	}
	_, err = os.Stat(f.root)
	return err == nil
}

// classifyWrite is classify for a write, which may have found the disk, or this user's share of it, full.
func (f *Folder) classifyWrite(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		f.diskFull.Failed(err)
	}
	return classify(err)
}

func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrPermission):
		return fault.Wrap(fault.NotConfigured, err, "the host may not use the folder for blobs; the operator must correct its permissions")
	}
	return fault.Wrap(fault.Unavailable, err, "the folder for blobs is missing, full or failing; try again later")
}
