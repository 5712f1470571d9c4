package tenantdb

import (
	"context"
	"errors"

	"github.com/ncruces/go-sqlite3"
)

// Size leaves out free pages, and the part of the log that has been copied into the file: SQLite writes over both.
func (s *sqlite) Size(ctx context.Context) (bytes int64, err error) {
	err = s.runTrusted(ctx, func() error {
		// The names of pragma functions could be taken by a tenant's tables, so plain pragmas are used.
		pages, err := s.number("PRAGMA page_count")
		if err != nil {
			return err
		}
		free, err := s.number("PRAGMA freelist_count")
		if err != nil {
			return err
		}
		// BUSY means that another connection is copying the log.
		logged, copied, err := s.conn.WALCheckpoint("main", sqlite3.CHECKPOINT_PASSIVE)
		if err != nil && !errors.Is(err, sqlite3.BUSY) {
			return err
		}
		bytes = (max(pages-free, 0) + int64(logged-copied)) * pageBytes
		// A connection that was abandoned could not trim the log itself.
		return s.trimLog()
	})
	return bytes, err
}

// number returns the one value of a statement.
func (s *sqlite) number(text string) (int64, error) {
	statement, _, err := s.conn.Prepare(text)
	if err != nil {
		return 0, err
	}
	var value int64
	if statement.Step() {
		value = statement.ColumnInt64(0)
	}
	return value, statement.Close()
}
