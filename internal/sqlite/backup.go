package sqlite

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// backupPages is how much is copied between two looks at the context.
const backupPages = 1024

// CopyFile passes keep one state of a database that may be in use: the store's own, if path is empty, or a
// tenant's. Writes go on meanwhile. The copy is made beside the store, so only one may be under way.
func (s *Store) CopyFile(ctx context.Context, path string, keep func(size int64, content io.Reader) error) error {
	own := strings.TrimSuffix(s.lock.Path(), ".lock")
	draft := own + ".backup"
	// This empties what a host that was killed has left, and keeps other users out.
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	defer os.Remove(draft)
	if err := copyPages(ctx, cmp.Or(path, own), draft); err != nil {
		return classify(err)
	}
	file, err := os.Open(draft)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return keep(info.Size(), file)
}

// copyPages holds a read transaction, without which each write would start the copy again.
func copyPages(ctx context.Context, from, to string) (err error) {
	source, err := sqlite3.OpenFlags(from, sqlite3.OPEN_READONLY)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := source.Exec(`PRAGMA busy_timeout = 10000; BEGIN; SELECT count(*) FROM sqlite_schema`); err != nil {
		return err
	}
	pages, err := source.BackupInit("main", to)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pages.Close()) }()
	for done := false; !done && err == nil; {
		done, err = pages.Step(backupPages)
		err = cmp.Or(err, ctx.Err())
	}
	return err
}
