package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/migrate"
)

const (
	// echoWait is how long a notification may take to come back.
	echoWait = 2 * time.Second
	// oldXmin is the age, in transactions, from which a snapshot whose start cannot be seen is old.
	oldXmin = 1_000_000
)

// OpenReader connects without migrating or listening. Use only the methods that read, and end with
// release in place of Close.
func OpenReader(ctx context.Context, url string) (s *Store, release func(), err error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, nil, err
	}
	s = &Store{retention: driver.Retention{}.WithDefaults()}
	s.shares.allow(int(config.MaxConns))
	if s.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, nil, err
	}
	s.keyReads = share(s.readAll)
	return s, func() {
		s.keyReads.Close()
		s.pool.Close()
	}, nil
}

// Examine checks a store on connections of its own, and changes nothing. It reports whether tenants' rows
// can be read. A transaction is old once it has outlasted patience.
func Examine(ctx context.Context, config Config, patience time.Duration) (found driver.Findings, readable bool) {
	conn, err := connectAlone(ctx, config.URL)
	if err != nil {
		found.Fail("store", "Check that PostgreSQL is running, and that --store has the right address, database, user and password.", "PostgreSQL cannot be reached: %v", err)
		return found, false
	}
	defer func() { _ = conn.Close(ctx) }()
	e := examination{conn: conn}
	if !e.server(ctx) {
		return e.Findings, false
	}
	readable = e.permissions(ctx) && e.schema(ctx)
	e.listen(ctx, cmp.Or(config.ListenURL, config.URL))
	e.vacuum(ctx, patience)
	e.durability(ctx)
	return e.Findings, readable
}

// connectAlone prepares no statements, so that it works through any pooler.
func connectAlone(ctx context.Context, url string) (*pgx.Conn, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec
	return pgx.ConnectConfig(ctx, config.ConnConfig)
}

type examination struct {
	driver.Findings
	conn *pgx.Conn
}

// answered fails a check whose query did.
func (e *examination) answered(check string, err error) bool {
	if err != nil {
		e.Fail(check, "Correct what the server names, and run the doctor again.", "The check could not run: %v", err)
	}
	return err == nil
}

func (e *examination) server(ctx context.Context) bool {
	var number, used, most int
	var version, encoding string
	var readOnly bool
	if !e.answered("store", e.conn.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::integer, current_setting('server_version'), current_setting('server_encoding'),
			current_setting('transaction_read_only')::boolean, (SELECT sum(numbackends)::integer FROM pg_stat_database), current_setting('max_connections')::integer`).
		Scan(&number, &version, &encoding, &readOnly, &used, &most)) {
		return false
	}
	switch {
	case number < 150000:
		e.Fail("store", "Upgrade PostgreSQL to 15 or later.", "PostgreSQL %s is too old.", version)
	case encoding != "UTF8":
		e.Fail("store", "Make a database with CREATE DATABASE … ENCODING 'UTF8' TEMPLATE template0.", "The database has the encoding %s.", encoding)
	case readOnly:
		e.Fail("store", "Point --store at the primary, and turn default_transaction_read_only off.", "The database takes no writes.")
	default:
		e.Pass("store", "PostgreSQL %s answers, with %d of its %d connections in use.", version, used, most)
	}
	return true
}

// durability reports only what is wrong.
func (e *examination) durability(ctx context.Context) {
	var setting string
	if e.answered("store", e.conn.QueryRow(ctx, `SELECT current_setting('synchronous_commit')`).Scan(&setting)) && setting == "off" {
		e.Warn("store", "Turn synchronous_commit on for the server, the database and the role.",
			"synchronous_commit is off. Kiln turns it on for the store's commits, but a crash can lose those of tenants' databases on this server.")
	}
}

// permissions reports whether the role may use the tables that there are.
func (e *examination) permissions(ctx context.Context) bool {
	var role string
	var hasSchema, mayCreate, mayUse bool
	var denied, foreign []string
	if !e.answered("permissions", e.conn.QueryRow(ctx, `
		WITH here AS (SELECT oid FROM pg_namespace WHERE nspname = 'kiln'),
			objects AS (SELECT c.* FROM pg_class c JOIN here ON c.relnamespace = here.oid WHERE relkind = 'r' OR relname = 'kv_versions')
		SELECT quote_ident(current_user), EXISTS (SELECT FROM here),
			coalesce((SELECT has_schema_privilege(oid, 'CREATE') FROM here), has_database_privilege(current_database(), 'CREATE')),
			coalesce((SELECT has_schema_privilege(oid, 'USAGE') FROM here), true),
			ARRAY(SELECT relname::text FROM objects WHERE NOT CASE relkind WHEN 'S' THEN has_sequence_privilege(oid, 'UPDATE')
				ELSE (SELECT bool_and(has_table_privilege(oid, p)) FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) p) END ORDER BY 1),
			ARRAY(SELECT relname::text FROM objects WHERE NOT pg_has_role(relowner, 'USAGE') ORDER BY 1)`).
		Scan(&role, &hasSchema, &mayCreate, &mayUse, &denied, &foreign)) {
		return false
	}
	grant := fmt.Sprintf("As the owner: GRANT ALL ON SCHEMA kiln TO %s; GRANT ALL ON ALL TABLES IN SCHEMA kiln TO %[1]s; GRANT ALL ON ALL SEQUENCES IN SCHEMA kiln TO %[1]s", role)
	switch {
	case !hasSchema && !mayCreate:
		e.Fail("permissions", "As the database's owner: CREATE SCHEMA kiln AUTHORIZATION "+role, "Role %s may not create the schema kiln.", role)
	case !mayUse:
		e.Fail("permissions", grant, "Role %s may not use the schema kiln.", role)
	case len(denied) > 0:
		e.Fail("permissions", grant, "Role %s may not read and write %.200s.", role, strings.Join(denied, ", "))
	case !mayCreate || len(foreign) > 0:
		e.Warn("permissions", "Before an upgrade, make the role the owner of the schema kiln and its tables, or start the first host as their owner.",
			"Role %s may use the store, but not migrate it.", role)
	default:
		e.Pass("permissions", "Role %s may use and migrate the store.", role)
	}
	return mayUse && len(denied) == 0
}

func (e *examination) schema(ctx context.Context) bool {
	var stored int64
	err := e.conn.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM kiln.migrations`).Scan(&stored)
	return (sqlState(err) == "42P01" || e.answered("schema", err)) && e.Schema(stored, migrate.Latest(migrations))
}

func (e *examination) listen(ctx context.Context, url string) {
	const fix = "Give --store-listen a direct URL of the store's database, not a transaction pooler's; or set it to off."
	if url == "off" {
		e.Pass("listen", "LISTEN is off, so hosts find each other's changes by polling.")
	} else if took, err := e.echo(ctx, url); err != nil {
		e.Warn("listen", fix, "LISTEN does not work, so hosts find each other's changes only by polling: %v", err)
	} else {
		e.Pass("listen", "A notification arrived in %s.", took.Round(10*time.Microsecond))
	}
}

// echo listens and sends as two hosts would. The channel is always the same, because a pooler's session
// goes on listening to it.
func (e *examination) echo(ctx context.Context, url string) (time.Duration, error) {
	listener, err := connectAlone(ctx, url)
	if err != nil {
		return 0, err
	}
	defer func() { _ = listener.Close(ctx) }()
	if _, err := listener.Exec(ctx, `LISTEN kiln_doctor`); err != nil {
		return 0, err
	}
	payload, sent := rand.Text(), time.Now()
	if _, err := e.conn.Exec(ctx, `SELECT pg_notify('kiln_doctor', $1)`, payload); err != nil {
		return 0, err
	}
	waiting, cancel := context.WithTimeout(ctx, echoWait)
	defer cancel()
	for {
		heard, err := listener.WaitForNotification(waiting)
		if err != nil {
			return 0, fmt.Errorf("a notification was sent, and had not arrived after %s", echoWait)
		}
		if heard.Payload == payload {
			return time.Since(sent), nil
		}
	}
}

// vacuum looks for whatever keeps dead rows alive. Other roles' sessions show their snapshot, and hide
// their start.
func (e *examination) vacuum(ctx context.Context, patience time.Duration) {
	type holder struct{ what, fix string }
	holders, err := collect(ctx, e.conn, `
		SELECT format('The transaction of session %s (role %s, application %L) has been open for %s, and', pid, usename, application_name,
				coalesce(date_trunc('second', now() - xact_start)::text, greatest(age(backend_xmin), age(backend_xid)) || ' transactions')),
			format('End it, if need be with SELECT pg_terminate_backend(%s), and set idle_in_transaction_session_timeout.', pid)
		FROM pg_stat_activity
		WHERE coalesce(datname, current_database()) = current_database() AND pid <> pg_backend_pid() AND backend_type IS DISTINCT FROM 'autovacuum worker'
			AND coalesce(backend_xmin, backend_xid) IS NOT NULL
			AND coalesce(xact_start < now() - make_interval(secs => $1), greatest(age(backend_xmin), age(backend_xid)) > $2)
		UNION ALL
		SELECT format('The prepared transaction %L', gid), format('COMMIT PREPARED %L, or ROLLBACK PREPARED.', gid)
		FROM pg_prepared_xacts WHERE database = current_database() AND prepared < now() - make_interval(secs => $1)
		UNION ALL
		SELECT format('The replication slot %s', slot_name), format('Let its standby catch up, or SELECT pg_drop_replication_slot(%L).', slot_name)
		FROM pg_replication_slots WHERE age(xmin) > $2
		LIMIT 20`, []any{patience.Seconds(), oldXmin}, func(h *holder) []any { return []any{&h.what, &h.fix} })
	if e.answered("vacuum", err) && len(holders) == 0 {
		e.Pass("vacuum", "No old transaction holds back vacuum.")
	}
	for _, h := range holders {
		e.Warn("vacuum", h.fix, "%s holds back vacuum, so the queues' tables grow and slow down.", h.what)
	}
}
