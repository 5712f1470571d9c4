package sqldb_test

import (
	"context"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

func TestValuesComeBackAsTheyWent(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		f.exec(`CREATE TABLE v (b boolean, i bigint, f double precision, s text, x bytea, at timestamptz, j jsonb)`)
		at := time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC)
		for _, row := range []sqldb.Values{
			{true, int64(math.MinInt64), 0.1, `'); DROP TABLE v; -- \x41 ✓`, []byte{0, 255, '\\'}, at, `{"a": 1}`},
			{false, int64(0), math.Inf(-1), "", []byte{}, time.Time{}, `[]`},
			{nil, nil, nil, nil, nil, nil, nil},
		} {
			result := must(f.ExecuteReturning(f.Context(), sql(`INSERT INTO v VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING 1`, row...)))
			f.equal(len(result.Rows), 1)
			f.equal(must(f.Query(f.Context(), sql(`SELECT * FROM v`))).Rows, []sqldb.Values{row})
			f.equal(must(f.Execute(f.Context(), sql(`DELETE FROM v`))).RowsAffected, int64(1))

			var decoded sqldb.Values
			f.ok(json.Unmarshal(must(json.Marshal(row)), &decoded))
			f.equal(decoded, row)
		}
		f.equal(f.value(`SELECT $2 || $1 || $2`, "a", "b"), "bab")
		f.equal(must(f.Query(f.Context(), sql(`SELECT s AS name FROM t`))), sqldb.Result{Columns: []sqldb.Column{{Name: "name", Type: "TEXT"}}, Rows: []sqldb.Values{}})
	})
}

func TestTimesCompareWithTheDatabasesOwn(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		f.exec(`CREATE TABLE v (n integer, at timestamptz DEFAULT CURRENT_TIMESTAMP)`)
		f.exec(`INSERT INTO v (n) VALUES (0)`)
		now := f.value(`SELECT at FROM v`).(time.Time)
		f.equal(f.value(`SELECT count(*) FROM v WHERE at = $1`, now.In(time.FixedZone("", 3600))), int64(1))

		offsets := []time.Duration{-time.Second, -time.Microsecond, 0, time.Microsecond, 450 * time.Millisecond, 500 * time.Millisecond, 550 * time.Millisecond, time.Second}
		for _, offset := range offsets {
			if offset != 0 {
				must(f.Execute(f.Context(), sql(`INSERT INTO v VALUES (1, $1)`, now.Add(offset))))
			}
		}
		for earlier, offset := range offsets {
			f.equal(f.value(`SELECT count(*) FROM v WHERE at < $1`, now.Add(offset)), int64(earlier))
		}
	})
}

func TestMistakesNameTheirCause(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		f.exec(`INSERT INTO t VALUES (1, ';'); -- One statement.`)
		f.refused(f.try(`INSERT INTO t VALUES (1, '')`), fault.Precondition, "(SQLSTATE 23505)")
		f.refused(f.try(`SELEKT 1`), fault.Invalid, "SELEKT")
		f.refused(f.try(`SELECT * FROM nowhere`), fault.Invalid, "nowhere")
		f.refused(f.try(`DELETE FROM t; DELETE FROM t`), fault.Invalid, "more than one statement")
		f.refused(f.try(`DELETE FROM t WHERE n = $1`), fault.Invalid, "1 parameters, and 0 arguments")
		f.refused(f.try(`DELETE FROM t`, 1), fault.Invalid, "0 parameters, and 1 arguments")
		f.refused(f.try("DELETE FROM t\x00 WHERE n = 2"), fault.Invalid, "NUL")
		f.refused(f.try(`DELETE FROM t WHERE n = $1`, struct{}{}), fault.Invalid, "argument 1")
		f.refused(second(f.Query(f.Context(), sql(`DELETE FROM t RETURNING n`))), fault.Denied, "read-only")
		f.holds(1)
	})
}

func TestATransactionIsAllOrNothing(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		tx := f.begin(`INSERT INTO t (n) VALUES (1)`, `SAVEPOINT a`, `INSERT INTO t (n) VALUES (2)`, `rollback to a`)
		f.holds(0)
		f.ok(tx.Commit(f.Context()))
		f.holds(1)
		f.refused(second(tx.Execute(f.Context(), sql(`DELETE FROM t`))), fault.Precondition, "has ended")

		f.begin(`DELETE FROM t`).Rollback()
		f.holds(1)

		tx = f.begin(`INSERT INTO t (n) VALUES (2)`)
		fatal := map[bool]string{true: `INSERT`, false: `INSERT OR ROLLBACK`}[f.postgres]
		f.refused(second(tx.Execute(f.Context(), sql(fatal+` INTO t (n) VALUES (1)`))), fault.Precondition, "23505")
		f.refused(second(tx.Execute(f.Context(), sql(`INSERT INTO t (n) VALUES (3)`))), fault.Precondition, "rolled back")
		f.refused(tx.Commit(f.Context()), fault.Precondition, "rolled back")
		f.holds(1)

		f.refused(f.ExecuteScript(f.Context(), sqldb.Script{SQL: `DELETE FROM t; SELECT nothing`}), fault.Invalid, "nothing")
		f.holds(1)
	})
}

func TestATransactionEndsWithItsContext(t *testing.T) {
	onBoth(t, sqldb.Limits{Connections: 1}, func(f *fixture) {
		ctx, cancel := context.WithCancel(f.Context())
		tx := must(f.Begin(ctx, sqldb.TxOptions{Isolation: sqldb.Serializable}))
		must(tx.Execute(ctx, sql(`INSERT INTO t (n) VALUES (1)`)))
		cancel()
		f.holds(0)
		f.refused(tx.Commit(f.Context()), fault.Unavailable, "cancelled")
	})
}

func TestATransactionEndsAtItsLimit(t *testing.T) {
	onBoth(t, sqldb.Limits{Connections: 1, TransactionTime: 3 * time.Second}, func(f *fixture) {
		tx := f.begin(`INSERT INTO t (n) VALUES (1)`)
		f.holds(0)
		f.refused(tx.Commit(f.Context()), fault.Limit, "longer than the limit of 3s")
	})
}

func TestConcurrentTransactionsAllCount(t *testing.T) {
	onBoth(t, sqldb.Limits{Connections: 4}, func(f *fixture) {
		f.exec(`INSERT INTO t (n) VALUES (0)`)
		writers := testenv.NewGroup(f)
		for range 32 {
			writers.Go(func() { f.equal(f.begin(`SELECT * FROM t`, `UPDATE t SET n = n + 1`).Commit(f.Context()), nil) })
		}
		writers.Wait()
		f.equal(f.value(`SELECT n FROM t`), int64(32))
	})
}

func TestResultsStream(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		tx := f.begin()
		rows := must(tx.Stream(f.Context(), sql(series+`SELECT i FROM series`, 10_000)))
		var sum, batches int64
		for more := true; more; batches++ {
			var batch []sqldb.Values
			var err error
			batch, more, err = rows.Next(f.Context())
			f.ok(err)
			for _, row := range batch {
				sum += row[0].(int64)
			}
			must(tx.Execute(f.Context(), sql(`INSERT INTO t (n) VALUES ($1)`, -batches)))
		}
		f.ok(tx.Commit(f.Context()))
		f.holds(batches)
		f.equal([]any{sum, batches > 2}, []any{int64(50_005_000), true})

		// A result with no end gives its first rows.
		rows = must(f.Stream(f.Context(), sqldb.StreamRequest{Statement: sql(series+`SELECT i FROM series`, math.MaxInt32)}))
		first, more, err := rows.Next(f.Context())
		f.equal([]any{first[0][0], more, err, rows.Close(f.Context())}, []any{int64(1), true, nil, nil})

		insert := sqldb.StreamRequest{Statement: sql(series+`INSERT INTO t (n) SELECT i FROM series RETURNING n`, 1000)}
		must(f.Stream(f.Context(), insert)).Abandon()
		f.holds(batches)
		f.ok(must(f.Stream(f.Context(), insert)).Close(f.Context()))
		f.holds(batches + 1000)
	})
}

func TestStatementsHaveLimits(t *testing.T) {
	// The time is enough for the statements that must succeed, on a busy machine too.
	limits := sqldb.Limits{
		StatementTime: 3 * time.Second, StatementBytes: 16 << 10, RowBytes: 16 << 10, ResultRows: 1000, ResultBytes: 1 << 20, Connections: 1,
	}
	onBoth(t, limits, func(f *fixture) {
		query := func(text string, args ...any) error { return second(f.Query(f.Context(), sql(text, args...))) }
		large := strings.Repeat("x", 10<<10)
		f.ok(query(series+`SELECT i FROM series`, 1000))
		f.refused(query(series+`SELECT i FROM series`, 1001), fault.Limit, "1000 rows")
		f.refused(query(series+`SELECT $2 || '' FROM series`, 200, large), fault.Limit, "1048576 bytes")
		f.refused(query(`SELECT $1 || '', $1`, large), fault.Limit, "a row is larger")
		f.refused(query(`SELECT replace($1, 'x', 'xxxxxxxxxxxxxxxx')`, large), fault.Limit, "a row is larger")
		f.refused(query(`SELECT $1`, large+large), fault.Limit, "an argument")
		f.refused(query(`SELECT 1 --`+large+large), fault.Limit, "sql is")
		f.refused(query(series+`SELECT count(*) FROM series`, math.MaxInt32), fault.Limit, "limit of 3s")
		f.refused(f.try(series+`INSERT INTO t (n) SELECT max(i) FROM series`, math.MaxInt32), fault.Limit, "limit of 3s")
		f.holds(0)

		tx := f.begin()
		f.refused(query(`SELECT 1`), fault.Unavailable, "all 1 connections stayed busy")
		for range 8 {
			must(tx.Stream(f.Context(), sql(series+`SELECT i FROM series`, 1000)))
		}
		f.refused(second(tx.Stream(f.Context(), sql(`SELECT 1`))), fault.Limit, "8 results")
	})
}

func TestSQLCannotEndOrOutlastATransaction(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		tx := f.begin(`INSERT INTO t (n) VALUES (1)`)
		for _, statement := range []string{
			`BEGIN`, `start transaction`, `COMMIT`, "; /* a */ -- b\n\tcommit", `END`, `ABORT`, `ROLLBACK`, `ROLLBACK AND CHAIN`,
			`PREPARE TRANSACTION 'x'`, `COMMIT PREPARED 'x'`, `SET search_path = x`, `SET TRANSACTION READ WRITE`, `LISTEN x`, `COPY t TO STDOUT`,
		} {
			f.refused(second(tx.Execute(f.Context(), sql(statement))), fault.Denied, "is not allowed")
			f.refused(second(tx.Stream(f.Context(), sql(statement))), fault.Denied, "is not allowed")
			f.refused(f.try(statement), fault.Denied, "is not allowed")
		}
		hidden := map[bool]string{true: "/* /* */ SELECT */ --\rCOMMIT", false: "/* /* */ --\rSELECT\nCOMMIT"}[f.postgres]
		f.refused(second(tx.Execute(f.Context(), sql(hidden))), fault.Denied, "is not allowed")
		tx.Rollback()
		f.refused(f.try(`SAVEPOINT a`), fault.Denied, "needs a transaction")
		if err := f.ExecuteScript(f.Context(), sqldb.Script{SQL: `INSERT INTO t (n) VALUES (1); COMMIT`}); err == nil || !strings.Contains(err.Error(), "remove its BEGIN and COMMIT") {
			f.Errorf("got %v", err)
		}
		f.holds(0)
	})
}

func TestTheInboxKnowsAMessageForSevenDays(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		record := func(consumer, id string, commit bool) bool {
			tx := f.begin()
			defer tx.Rollback()
			first := must(tx.RecordMessage(f.Context(), consumer, id))
			if commit {
				f.equal(tx.Commit(f.Context()), nil)
			}
			return first
		}
		f.equal(record("billing", "a", false), true)
		// These also race to make the table.
		racers := testenv.NewGroup(f)
		for i := range 8 {
			racers.Go(func() {
				if record("billing", "a", true) {
					f.equal(f.try(`INSERT INTO t (n) VALUES ($1)`, i), nil)
				}
			})
		}
		racers.Wait()
		f.holds(1)
		f.equal([]bool{record("mail", "a", true), record("billing", "A", true)}, []bool{true, true})
		f.ahead.Store(int64(167 * time.Hour))
		f.equal(record("billing", "a", true), false)
		f.ahead.Store(int64(169 * time.Hour))
		f.equal(record("billing", "a", true), true)
		must(f.backend.Maintain(f.Context()))
		f.equal(f.value(`SELECT count(*) FROM kiln_inbox`), int64(1))
		f.refused(second(f.begin().RecordMessage(f.Context(), "billing", "")), fault.Invalid, "empty")
	})
}

func TestMigrationsApplyOnceAndInOrder(t *testing.T) {
	onBoth(t, sqldb.Limits{}, func(f *fixture) {
		migrate := func(plugin string, files ...string) ([]string, error) {
			var migrations []sqldb.Migration
			for i := 0; i < len(files); i += 2 {
				migrations = append(migrations, sqldb.Migration{Name: files[i], Content: []byte(files[i+1])})
			}
			return f.Migrate(f.Context(), plugin, migrations)
		}
		const create = "CREATE TABLE m (s text);\nINSERT INTO m VALUES ('a\nb');\n"
		saved := "\uFEFF\r\n" + strings.TrimSpace(strings.ReplaceAll(create, "\n", "\r\n"))
		files := []string{"10_fill.sql", `INSERT INTO t (n) SELECT count(*) FROM m`, "9_create.sql", saved, "9_create.down.sql", `DROP TABLE m`,
			"11.postgres.sql", `SELECT pg_backend_pid()`, "11.sqlite.sql", `SELECT sqlite_version()`, "12_empty.sql", "-- Nothing."}
		racers := testenv.NewGroup(f)
		applied := make(chan []string, 4)
		for range cap(applied) {
			racers.Go(func() { applied <- must(migrate("shop", files...)) })
		}
		racers.Wait()
		f.equal(len(<-applied)+len(<-applied)+len(<-applied)+len(<-applied), 4)
		f.equal(f.value(`SELECT s FROM m`), "a\nb")
		f.holds(1)

		f.equal(len(must(migrate("shop", "9_create.sql", create))), 0)
		f.refused(second(migrate("shop", "1_new.sql", `DELETE FROM t`, "9_create.sql", create+"SELECT 1")), fault.Precondition, "9_create.sql: it has changed")
		f.refused(second(migrate("shop", "13_bad.sql", `DELETE FROM t; SELECT nothing`)), fault.Invalid, "13_bad.sql")
		f.refused(second(migrate("shop", "13_bad.sql", "SELECT 1;\n-- +goose Down\nDELETE FROM t")), fault.Invalid, "down section")
		f.refused(second(migrate("shop", "13_bad.sql", "SELECT '\xe9'")), fault.Invalid, "UTF-8")
		f.holds(1)
		f.equal(must(migrate("shop", "13_bad.sql", "\xff\xfe-\x00-\x00")), []string{"13_bad.sql"})
		f.equal(must(migrate("blog", "9_create.sql", `DELETE FROM t`)), []string{"9_create.sql"})
	})
}
