package database

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

// The channels of [Databases.Writes], whose payload is a tenant.
const (
	// WroteOutbox follows a commit in which a statement named the outbox.
	WroteOutbox = "outbox"
	// Wrote follows any other, in which a trigger may have added to the outbox.
	Wrote = "other"
)

// Session is a connection, lent for one statement or one transaction. Whatever it holds in the database
// is dropped when it ends, which it does by itself with its context or at its time limit.
type Session struct {
	Database
	// StatementTime bounds each statement.
	StatementTime time.Duration
	// Quiet keeps the session's writes from being announced.
	Quiet bool

	d      *Databases
	opened time.Time
	life   context.Context
	// cancel ends the session from any goroutine, without waiting for its statement.
	cancel   context.CancelCauseFunc
	giveBack func()

	// mu guards the use of the connection, and the fields below.
	mu   sync.Mutex
	conn driver.DatabaseConn
	// rows is the charge for the rows that cursors have fetched and not yet handed on. They can outlast the session.
	rows *meter.Tab
	// ended is the answer to every use after the end.
	ended       error
	transaction *driver.TxOptions
	cursors     int
	wrote       string
	quota       quota
}

// Open lends a session for at most life.
func (d *Databases) Open(ctx context.Context, db Database, life time.Duration) (*Session, error) {
	waiting, cancel := context.WithTimeout(ctx, d.Limits.StatementTime)
	defer cancel()
	conn, giveBack, err := d.pool.borrow(waiting, db.Location)
	if err != nil {
		return nil, err
	}
	s := &Session{Database: db, StatementTime: d.Limits.StatementTime, d: d, opened: time.Now(), conn: conn, rows: meter.NewTab(ctx)}
	tooLong := fault.New(fault.Limit, "the transaction or result was open for longer than the limit of %s, and was rolled back", life)
	ctx, stopTimer := context.WithTimeoutCause(ctx, life, tooLong)
	s.life, s.cancel = context.WithCancelCause(ctx)
	s.giveBack = func() {
		stopTimer()
		d.sessions.remove(s)
		s.quota.end()
		giveBack()
	}
	conn.Lend(driver.Borrower{
		Rows:       s.rows,
		Grow:       s.quota.grow,
		Probation:  probation{all: &d.pool.probations, at: db.Location},
		EndReaders: func(olderThan time.Duration, why error) { d.sessions.endReaders(db.Location, olderThan, why) },
	})
	d.sessions.add(s)
	context.AfterFunc(s.life, func() { s.end(fault.From(context.Cause(s.life))) })
	return s, nil
}

// Begin is [Databases.Open] for a transaction.
func (d *Databases) Begin(ctx context.Context, db Database, life time.Duration, options driver.TxOptions) (*Session, error) {
	s, err := d.Open(ctx, db, life)
	if err != nil {
		return nil, err
	}
	s.transaction = &options
	if err := s.step(ctx, 0, func(ctx context.Context) error { return s.conn.Begin(ctx, options) }); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close rolls back what has not been committed.
func (s *Session) Close() { s.end(fault.New(fault.Precondition, "the transaction has ended")) }

func (s *Session) end(why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended == nil {
		s.ended = why
		s.giveBack()
	}
}

var errTooSlow = errors.New("the statement ran out of time")

// step uses the connection for what is left of a statement's time.
func (s *Session) step(ctx context.Context, spent time.Duration, use func(context.Context) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended != nil {
		return s.ended
	}
	bounded, cancel := context.WithTimeoutCause(s.life, s.StatementTime-spent, errTooSlow)
	defer cancel()
	if ctx.Err() != nil {
		cancel()
	}
	defer context.AfterFunc(ctx, cancel)()
	err := use(bounded)
	switch cause := context.Cause(bounded); {
	case err == nil || cause == nil || errors.Is(err, fault.Uncertain):
		return err
	case errors.Is(cause, errTooSlow):
		return fault.New(fault.Limit, "the statement ran, or waited for a lock, for longer than the limit of %s", s.StatementTime)
	default:
		return fault.From(cause)
	}
}

// Commit ends the transaction. One that is read-only is rolled back, whatever its SQL did to that setting.
func (s *Session) Commit(ctx context.Context) error {
	defer s.Close()
	return s.step(ctx, 0, func(ctx context.Context) error {
		if s.transaction.ReadOnly {
			return nil
		}
		defer s.announce()
		return s.commit(ctx)
	})
}

// Announce says that a tenant's database was written, its outbox included, without a [Session].
func (d *Databases) Announce(tenant string) { d.Writes.Notify(WroteOutbox, tenant) }

// note remembers that a statement may have written.
func (s *Session) note(statement string) {
	if strings.Contains(statement, "kiln_outbox") {
		s.wrote = WroteOutbox
	} else if s.wrote == "" && leadingWords(statement, s.Dialect)[0] != "SELECT" {
		s.wrote = Wrote
	}
}

func (s *Session) announce() {
	if s.wrote != "" && !s.Quiet {
		s.d.Writes.Notify(s.wrote, s.Tenant)
	}
}

// Execute runs one statement.
func (s *Session) Execute(ctx context.Context, statement string, args ...any) (executed driver.Executed, err error) {
	args, err = s.check(statement, args)
	if err != nil {
		return executed, err
	}
	release, err := s.reserveCopies(ctx, statement, args)
	if err != nil {
		return executed, err
	}
	defer release()
	err = s.step(ctx, 0, func(ctx context.Context) (err error) {
		if err := s.admitOnPostgres(ctx, leadingWords(statement, s.Dialect)[0], len(statement)+Size(args)); err != nil {
			return err
		}
		s.note(statement)
		if s.transaction != nil {
			executed, err = s.conn.Execute(ctx, statement, args)
			return err
		}
		defer s.announce()
		executed, err = s.executeAlone(ctx, statement, args)
		return err
	})
	return executed, err
}

// Script runs several statements in the transaction.
func (s *Session) Script(ctx context.Context, script string) error {
	release, err := s.reserveCopies(ctx, script, nil)
	if err != nil {
		return err
	}
	defer release()
	return s.step(ctx, 0, func(ctx context.Context) error {
		if err := s.admitOnPostgres(ctx, "", len(script)); err != nil {
			return err
		}
		s.wrote = WroteOutbox
		return s.conn.Script(ctx, script)
	})
}
