package host

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/backup"
	"github.com/kilnhost/kiln/internal/transfer"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

func (h *Host) transfer() *transfer.Host {
	return &transfer.Host{
		Backend: h.backend, Control: h.control, Shared: strings.HasPrefix(h.config.Backend.Store, "postgres"), Streams: h.config.Backend.Streams,
		Version: Version(), Load: h.load, Serve: h.catalog.Sync, Logger: h.config.Logger,
	}
}

// fileCopier is a store in a file.
type fileCopier interface {
	CopyFile(ctx context.Context, path string, keep func(size int64, content io.Reader) error) error
}

// backUp writes the store, and then each tenant's database.
func (h *Host) backUp(ctx context.Context, to io.Writer) error {
	switch store := h.config.Backend.Store; {
	case store == "memory:":
		return fault.New(fault.NotConfigured, "a store in memory has no backup; `kiln export` saves a tenant")
	case !strings.HasPrefix(store, "sqlite:"):
		return fault.New(fault.NotConfigured, "the store is PostgreSQL, which has its own tools: run `pg_dump --format=custom --schema=kiln DATABASE`, "+
			"and pg_dump each tenant's attached database. `kiln export` saves one tenant")
	case !h.backingUp.TryLock():
		return &fault.Error{Code: fault.Throttled, Message: "another backup is under way", RetryAfter: time.Minute}
	}
	defer h.backingUp.Unlock()
	out := backup.NewWriter(to)
	add := func(name, path string) error {
		return h.backend.Store().(fileCopier).CopyFile(ctx, path, func(size int64, content io.Reader) error { return out.Add(name, size, content) })
	}
	if err := add(backup.Store, ""); err != nil {
		return err
	}
	folder := h.backend.Services().SQL.Databases().Folder()
	files, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, file := range files {
		if tenant, ok := strings.CutSuffix(file.Name(), ".db"); !ok || tenants.CheckName("", tenant) != nil {
			continue
		}
		path := filepath.Join(folder, file.Name())
		if err := add(backup.Folder+"/"+file.Name(), path); err != nil {
			if _, gone := os.Stat(path); !errors.Is(gone, fs.ErrNotExist) || !errors.Is(err, fault.Unavailable) { // Its tenant may have been deleted meanwhile.
				return err
			}
		}
	}
	return out.Close()
}
