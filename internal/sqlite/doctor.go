package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	sqlitedriver "github.com/ncruces/go-sqlite3/driver"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/migrate"
)

// openReadOnly takes no lock, and makes no database.
func openReadOnly(path string) (*sql.DB, error) {
	return sqlitedriver.Open("file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?mode=ro&_pragma=busy_timeout(10000)")
}

// OpenReader opens a file without migrating it, whether or not a host has it. Use only the methods that
// read, and end with release in place of Close.
func OpenReader(ctx context.Context, path string) (s *Store, release func(), err error) {
	s = &Store{clock: time.Now, retention: driver.Retention{}.WithDefaults()}
	if s.db, err = openReadOnly(path); err != nil {
		return nil, nil, err
	}
	release = sync.OnceFunc(func() {
		for _, c := range s.connections {
			_ = c.close() // Nothing was written.
		}
		_ = s.db.Close()
	})
	if s.readers, err = s.connect(ctx, 1); err != nil {
		release()
	}
	return s, release, err
}

// Examine checks a store's file, changes nothing, and reports whether tenants' rows can be read. Unless this
// process serves from the file, it also reads every page.
func Examine(ctx context.Context, path string, serving bool) (found driver.Findings, readable bool) {
	const restore = "Check that --store names a Kiln store. If it is damaged, restore a backup."
	if _, err := os.Stat(path); err != nil {
		found.Fail("store", "Check the path in --store. A host makes a file that is absent.", "The store cannot be found: %v", err)
		return found, false
	}
	db, err := openReadOnly(path)
	if err != nil {
		found.Fail("store", restore, "%s cannot be opened: %v", path, err)
		return found, false
	}
	defer db.Close()
	var stored, size int64
	verdict := "ok"
	err = db.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM migrations`).Scan(&stored)
	if err != nil && strings.Contains(err.Error(), "no such table") {
		err = nil
	}
	if err == nil { // The file's own size leaves out what is still in the write-ahead log.
		err = db.QueryRowContext(ctx, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&size)
	}
	if err == nil && !serving {
		err = db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
	}
	if err == nil && verdict != "ok" {
		err = errors.New(verdict)
	}
	if err != nil {
		found.Fail("store", restore, "%s cannot be read: %v", path, err)
	} else {
		found.Pass("store", "SQLite answers, and holds %d bytes.", size)
	}
	examinePermissions(&found, path, serving)
	readable = err == nil && found.Schema(stored, migrate.Latest(migrations))
	return found, readable
}

func examinePermissions(found *driver.Findings, path string, serving bool) {
	before := len(*found)
	for _, name := range []string{path, path + ".key"} {
		info, err := os.Stat(name)
		// Closing a descriptor would drop this process's locks, and serving shows that it may write.
		if err == nil && name == path && !serving {
			var file *os.File
			if file, err = os.OpenFile(name, os.O_RDWR, 0); err == nil {
				err = file.Close()
			}
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			found.Fail("permissions", "Run Kiln as the file's owner, on a disk that takes writes.", "This user cannot use the store: %v", err)
		case info.Mode().Perm()&0o007 != 0 && runtime.GOOS != "windows":
			found.Warn("permissions", "chmod 600 "+name, "Every user of this machine has access to %s.", name)
		}
	}
	if len(*found) == before {
		found.Pass("permissions", "This user may read and write the store.")
	}
}
