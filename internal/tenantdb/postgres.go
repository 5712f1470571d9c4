package tenantdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	connectTimeout = 5 * time.Second
	// cancelGrace is how long the server has to confirm that it cancelled a statement.
	cancelGrace = time.Second
	// postgresConnBytes is about what a connection's buffers take between statements.
	postgresConnBytes = 64 << 10
)

// postgres speaks the protocol itself, because pgx has no portals. They let a result be read in pieces,
// and dropped early, while its transaction goes on.
type postgres struct {
	conn     *pgconn.PgConn
	config   *pgconn.Config
	bounds   driver.DatabaseBounds
	borrower driver.Borrower
	// backend is the server's process and when it started.
	backend [][]byte
	portals int
	// broken is set once the connection cannot be trusted, and busy while the server may still be working.
	broken, busy  bool
	inTransaction bool
}

func dialPostgres(ctx context.Context, url string, bounds driver.DatabaseBounds) (driver.DatabaseConn, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, unreachable(err)
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, unreachable(err)
	}
	conn.Frontend().SetMaxBodyLen(2*bounds.RowBytes + 1<<16) // Bytes arrive in hex.
	p := &postgres{conn: conn, config: config, bounds: bounds}
	self := conn.ExecParams(ctx, `SELECT pid, extract(epoch FROM backend_start) FROM pg_catalog.pg_stat_get_activity(pg_catalog.pg_backend_pid())`, nil, nil, nil, nil).Read()
	if err := cmp.Or(self.Err, p.Reset(ctx)); err != nil || len(self.Rows) != 1 {
		p.Close()
		return nil, unreachable(err)
	}
	p.backend = self.Rows[0]
	return p, nil
}

func (p *postgres) Lend(to driver.Borrower) { p.borrower = to }

func (p *postgres) Writing() bool { return false }

func (p *postgres) MemoryBytes() int64 { return postgresConnBytes }

// listener hears the server's answers, other than its errors.
type listener func(pgproto3.BackendMessage) error

// countAnswers returns how many times the server will say that it is ready.
func countAnswers(messages []pgproto3.FrontendMessage) (count int) {
	for _, message := range messages {
		switch message.(type) {
		case *pgproto3.Sync, *pgproto3.Query:
			count++
		}
	}
	return count
}

// exchange sends messages, and passes the answers to hear until the server is ready again. If the
// messages commit, silence is uncertain.
func (p *postgres) exchange(ctx context.Context, commits bool, hear listener, messages ...pgproto3.FrontendMessage) error {
	switch {
	case ctx.Err() != nil:
		return unreachable(ctx.Err())
	case p.broken || (p.inTransaction && p.conn.TxStatus() == 'I'):
		return rolledBack()
	}
	defer p.cancelWith(ctx)()
	awaited := countAnswers(messages)
	for _, message := range messages {
		p.conn.Frontend().Send(message)
	}
	p.busy = true
	var refused error
	err := p.conn.Frontend().Flush()
	for err == nil && awaited > 0 {
		var answer pgproto3.BackendMessage
		answer, err = p.conn.ReceiveMessage(context.Background())
		switch answer := answer.(type) {
		case nil:
			continue
		case *pgproto3.ErrorResponse:
			refused = cmp.Or(refused, postgresRefusal(pgconn.ErrorResponseToPgError(answer)))
			continue
		case *pgproto3.ReadyForQuery:
			awaited--
		}
		if hear != nil {
			err = hear(answer)
		}
	}
	if err == nil {
		p.busy = false
		return refused
	}
	p.broken = true
	_, tooLong := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err)
	switch _, known := errors.AsType[*fault.Error](err); {
	case known:
		return err
	case commits && refused == nil:
		return fault.Wrap(fault.Uncertain, err, "the tenant's database did not answer a commit; repeat it only if it is idempotent")
	case tooLong:
		return fault.New(fault.Limit, "a row is larger than the limit of %d bytes", p.bounds.RowBytes)
	}
	return cmp.Or(refused, unreachable(err))
}

// cancelWith cancels the statement when ctx ends. A cancellation can arrive late and hit a later
// statement, so the connection is not used again.
func (p *postgres) cancelWith(ctx context.Context) (stop func()) {
	sent := make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		defer close(sent)
		_ = p.conn.Conn().SetDeadline(time.Now().Add(cancelGrace)) // It fails only on a closed connection.
		ctx, cancel := context.WithTimeout(context.Background(), cancelGrace)
		defer cancel()
		_ = p.conn.CancelRequest(ctx) // If this fails, Close ends the backend.
	})
	return func() {
		if !unwatch() {
			<-sent
			p.broken = true
		}
	}
}

func (p *postgres) Begin(ctx context.Context, options driver.TxOptions) error {
	begin := "BEGIN"
	if options.Isolation != "" {
		begin += " ISOLATION LEVEL " + options.Isolation
	}
	if options.ReadOnly {
		begin += " READ ONLY"
	}
	err := p.exchange(ctx, false, nil, &pgproto3.Query{String: begin})
	p.inTransaction = err == nil
	return err
}

func (p *postgres) Commit(ctx context.Context) error {
	if p.conn.TxStatus() != 'T' {
		return rolledBack()
	}
	return p.exchange(ctx, true, nil, &pgproto3.Query{String: "COMMIT"})
}

// Script goes through EXECUTE, in which the server refuses COMMIT, PREPARE TRANSACTION and COPY.
func (p *postgres) Script(ctx context.Context, script string) error {
	if err := p.refuseRaisedSettings(script, true); err != nil {
		return err
	}
	if _, err := p.Execute(ctx, `SELECT pg_catalog.set_config('kiln.script', $1, true) IS NULL`, []any{script}); err != nil {
		return err
	}
	return p.exchangeAndLower(ctx, nil, &pgproto3.Query{String: `DO $$ BEGIN EXECUTE pg_catalog.current_setting('kiln.script'); END $$`})
}

func (p *postgres) Reset(ctx context.Context) error {
	p.inTransaction, p.borrower = false, driver.Borrower{}
	var messages []pgproto3.FrontendMessage
	if p.conn.TxStatus() != 'I' {
		messages = append(messages, &pgproto3.Query{String: "ROLLBACK"})
	}
	settings := fmt.Sprintf(`SET statement_timeout = %d; SET idle_in_transaction_session_timeout = %d;
		SET client_encoding = 'UTF8'; SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET bytea_output = 'hex'; SET extra_float_digits = 1`,
		(p.bounds.StatementTime + cancelGrace).Milliseconds(), (p.bounds.TransactionTime + cancelGrace).Milliseconds())
	// DISCARD ALL goes back to the role's own defaults, which the tenant can raise with ALTER ROLE.
	err := p.exchangeAndLower(ctx, nil, append(messages, &pgproto3.Query{String: "DISCARD ALL"}, &pgproto3.Query{String: settings})...)
	if p.broken {
		return cmp.Or(err, unreachable(ctx.Err()))
	}
	return err
}

// Close ends a busy backend from a second connection: a server notices a closed one only when it next
// writes to it, and PL/pgSQL can catch a cancellation.
func (p *postgres) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	_ = p.conn.Close(ctx) // The socket is closed whatever happens.
	if !p.busy || p.backend == nil {
		return
	}
	other, err := pgconn.ConnectConfig(ctx, p.config)
	if err != nil {
		return // The server's own timeouts are left.
	}
	other.ExecParams(ctx, `SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_get_activity($1) WHERE extract(epoch FROM backend_start) = $2`,
		p.backend, nil, nil, nil).Read()
	_ = other.Close(ctx)
}

// postgresRefusal gives a code to the server's answer to a statement.
func postgresRefusal(e *pgconn.PgError) error {
	message := e.Message
	switch {
	case e.Code == "25P02":
		return rolledBack()
	case e.Code == "42601" && e.Routine == "exec_parse_message":
		return severalStatements()
	case e.Code == "0A000" && e.Routine == "exec_stmt_dynexecute" && strings.Contains(message, "transaction"):
		message = scriptIsTransaction
	case e.Detail != "":
		message += ": " + e.Detail
	}
	code, ok := postgresCodes[e.Code]
	if !ok {
		code = cmp.Or(postgresCodes[e.Code[:min(2, len(e.Code))]], fault.Invalid)
	}
	return refusal(code, message, e.Code)
}

// postgresCodes has SQLSTATEs and their classes. Any other is the statement's own fault.
var postgresCodes = map[string]fault.Code{
	"23": fault.Precondition, "55": fault.Precondition, "2B": fault.Precondition,
	"25006": fault.Denied, "42501": fault.Denied,
	"54": fault.Limit, "53400": fault.Limit, "57014": fault.Limit,
	"40": fault.Unavailable, "53": fault.Unavailable, "55P03": fault.Unavailable, "57": fault.Unavailable, "58": fault.Unavailable,
}
