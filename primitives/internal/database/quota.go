package database

import (
	"context"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
)

// A session's writes are admitted against its tenant's quota of stored bytes.
//
// SQLite knows what a transaction adds before it commits, and its connection asks for exactly that. PostgreSQL does
// not say, so a statement that plainly adds asks for the size of its text and arguments, and the next measurement
// finds the rest. Any other statement runs even when the tenant is full, but its transaction cannot commit added rows.

// quota is a session's dealings with its tenant's quota. The session's lock guards it.
type quota struct {
	// room is nil for Kiln's own sessions, which only mark and delete rows.
	room admission.Reservation
	// stored is set once the session's writes may have been committed.
	stored bool
	// full is the refusal that a statement on PostgreSQL ran in spite of, and before counts the rows until then.
	full   error
	before rowCounts
}

// Admit makes the session's writes ask for room in a reservation, which the session ends. It comes before any statement.
func (s *Session) Admit(room admission.Reservation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quota.room = room
}

// grow is [driver.Borrower.Grow].
func (q *quota) grow(ctx context.Context, bytes int64) error {
	if q.room == nil {
		return nil
	}
	return q.room.Add(ctx, admission.Growth{Bytes: bytes})
}

func (q *quota) end() {
	if q.room != nil {
		q.room.End(q.stored)
	}
}

// admitOnPostgres comes before a statement, whose first word is empty for a script.
func (s *Session) admitOnPostgres(ctx context.Context, firstWord string, bytes int) (err error) {
	readOnly := s.transaction != nil && s.transaction.ReadOnly
	if s.Dialect != driver.Postgres || s.quota.room == nil || readOnly {
		return nil
	}
	switch firstWord {
	case "SET", "SHOW", "LOCK", "SAVEPOINT", "RELEASE", "ROLLBACK", "DROP", "TRUNCATE", "CLUSTER":
		return nil
	case "INSERT", "UPDATE", "MERGE", "CREATE", "REFRESH", "COMMENT":
		return s.quota.room.Add(ctx, admission.Growth{Bytes: admission.RowBytes + int64(bytes), Unsized: true})
	}
	if s.quota.full != nil {
		return nil
	}
	// Nearly every SELECT only reads, and so should not wait for the tenant to be measured.
	refusal := s.quota.room.Add(ctx, admission.Growth{Unsized: true, InTransaction: firstWord == "SELECT"})
	if refusal == nil {
		return nil
	}
	if s.transaction == nil {
		// A lone statement would commit before its rows could be counted.
		if err := s.conn.Begin(ctx, driver.TxOptions{}); err != nil {
			return err
		}
	}
	s.quota.before, err = s.countRows(ctx)
	if err == nil {
		s.quota.full = refusal
	}
	return err
}

// commit commits the connection's transaction, unless the tenant is full and the transaction has added rows.
func (s *Session) commit(ctx context.Context) error {
	if s.quota.full != nil {
		after, err := s.countRows(ctx)
		if err != nil {
			return err
		}
		if after.addedSince(s.quota.before) {
			return s.quota.full
		}
	}
	err := s.conn.Commit(ctx)
	s.quota.stored = admission.MayBeStored(err)
	return err
}

// executeAlone runs a statement that is a transaction of its own.
func (s *Session) executeAlone(ctx context.Context, statement string, args []any) (driver.Executed, error) {
	executed, err := s.conn.Execute(ctx, statement, args)
	if s.quota.full == nil {
		s.quota.stored = admission.MayBeStored(err)
		return executed, err
	}
	// admitOnPostgres has begun a transaction.
	if err != nil {
		return executed, err
	}
	return executed, s.commit(ctx)
}

// rowCounts are what a backend of PostgreSQL has done to tables lately. Only differences within a transaction mean anything.
type rowCounts struct{ inserted, updated, deleted int64 }

// addedSince lets updates pass beside deletions, for the sake of ON DELETE SET NULL and the like.
func (c rowCounts) addedSince(before rowCounts) bool {
	return c.inserted > before.inserted || (c.updated > before.updated && c.deleted <= before.deleted)
}

// selectRowCounts names each function and operator in full, since the tenant sets the search path. Objects below 16384
// are the catalogs, whose rows DROP and TRUNCATE update.
const selectRowCounts = `
	SELECT pg_catalog.sum(pg_catalog.pg_stat_get_xact_tuples_inserted(oid))::bigint,
		pg_catalog.sum(pg_catalog.pg_stat_get_xact_tuples_updated(oid)) FILTER (WHERE oid OPERATOR(pg_catalog.>=) 16384)::bigint,
		pg_catalog.sum(pg_catalog.pg_stat_get_xact_tuples_deleted(oid)) FILTER (WHERE oid OPERATOR(pg_catalog.>=) 16384)::bigint
	FROM pg_catalog.pg_class`

func (s *Session) countRows(ctx context.Context) (counts rowCounts, err error) {
	cursor, err := s.conn.Query(ctx, selectRowCounts, nil)
	if err != nil {
		return counts, err
	}
	defer cursor.Close()
	chargedBefore := s.rows.Used()
	defer func() { s.rows.Remove(s.rows.Used() - chargedBefore) }()
	_, err = cursor.Fetch(ctx, 1, func(row []any) error {
		// A sum over no tables is NULL.
		counts.inserted, _ = row[0].(int64)
		counts.updated, _ = row[1].(int64)
		counts.deleted, _ = row[2].(int64)
		return nil
	})
	return counts, err
}
