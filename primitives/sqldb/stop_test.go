package sqldb_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

// longFunctions would each compute for minutes, inside one opcode.
var longFunctions = map[string]string{
	"ltrim":      `ltrim(printf('%.*c', 1500000, 'a'), printf('%.*c', 100000, 'b') || 'a')`,
	"rtrim":      `rtrim(printf('%.*c', 1500000, 'a'), printf('%.*c', 100000, 'b') || 'a')`,
	"instr":      `instr(printf('%.*c', 4000000, 'a'), printf('%.*c', 2000000, 'a') || 'b')`,
	"replace":    `replace(printf('%.*c', 4000000, 'a'), printf('%.*c', 2000000, 'a') || 'b', '')`,
	"unhex":      `unhex(printf('%.*c', 2000000, 'x'), printf('%.*c', 2000000, 'y') || 'x')`,
	"like":       `printf('%.*c', 4000000, 'a') LIKE '%' || printf('%.*c', 1000, 'a') || 'b'`,
	"glob":       `printf('%.*c', 4000000, 'a') GLOB '*' || printf('%.*c', 1000, 'a') || 'b'`,
	"decimal":    `decimal_mul(printf('%.*c', 1000000, '7'), printf('%.*c', 1000000, '7'))`,
	"json_patch": `json_patch('{}', (SELECT json_group_object(value, 1) FROM generate_series(1, 100000)))`,
}

// within fails the test, and does not hang, if a statement cannot be stopped.
func (f *fixture) within(run func() error) error {
	f.Helper()
	done := make(chan error, 1)
	go func() { done <- run() }()
	select {
	case err := <-done:
		return err
	case <-time.After(time.Minute):
		f.Fatal("the statement is still running")
		return nil
	}
}

func TestNoSQLiteFunctionHoldsACore(t *testing.T) {
	for name, call := range longFunctions {
		t.Run(name, func(t *testing.T) {
			f := open(t, "memory:", sqldb.Limits{StatementTime: time.Hour, Connections: 1})
			err := f.within(func() error { return second(f.Query(f.Context(), sql(`SELECT length(`+call+`)`))) })
			f.refused(err, fault.Limit, "one function of the statement computed for longer")
			f.equal(f.value(`SELECT ltrim('aabc', 'ba') || instr('abc', 'c')`), "c3")
		})
	}
}

func TestATenantThatRepeatsALongFunctionIsStoppedSooner(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{})
	limitOf := func(tenant string) time.Duration {
		handle := f.backend.Tenant(tenant).SQL()
		err := f.within(func() error { return second(handle.Query(f.Context(), sql(`SELECT `+longFunctions["ltrim"]))) })
		_, rest, _ := strings.Cut(err.Error(), "the limit of ")
		limit, _, _ := strings.Cut(rest, ";")
		return must(time.ParseDuration(limit))
	}
	first := limitOf("acme")
	f.equal(limitOf("acme"), first/10)
	f.equal(limitOf("other"), first)
}

func TestAWriteThatIsStoppedInsideAFunctionLeavesNothing(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{})
	f.exec(`CREATE TABLE t (b)`)
	f.exec(`INSERT INTO t VALUES (1)`)
	// By its last row the statement has written to the log.
	insert := series + `INSERT INTO t SELECT CASE WHEN i < 1000 THEN randomblob(5000) ELSE ` + longFunctions["ltrim"] + ` END FROM series`
	f.refused(f.within(func() error { return f.try(insert, 1000) }), fault.Limit, "one function")

	tx := f.begin(`INSERT INTO t VALUES (2)`)
	f.refused(f.within(func() error { return second(tx.Execute(f.Context(), sql(insert, 1000))) }), fault.Limit, "one function")
	// The write lock is free at once, before the transaction's owner has ended it.
	f.exec(`INSERT INTO t VALUES (3)`)
	f.refused(tx.Commit(f.Context()), fault.Precondition, "rolled back")

	f.equal(f.value(`SELECT group_concat(b) FROM t`), "1,3")
	f.equal(f.value(`PRAGMA integrity_check`), "ok")
}

func TestAWriteIsAllOrNothingWhereverItIsStopped(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{})
	f.exec(`CREATE TABLE t AS SELECT 0 AS n, randomblob(1000) AS b FROM generate_series(1, 3000)`)
	f.exec(`CREATE INDEX by_b ON t (b)`)
	// The statement is stopped later and later, until it has reached its commit.
	for tick := 1; ; tick += 1 + tick/4 {
		ctx, r := f.metered()
		r.stopAtTick = tick
		_, err := f.Execute(ctx, sql(`UPDATE t SET n = 1, b = randomblob(1000)`))
		if err == nil {
			break
		}
		f.refused(err, fault.Unavailable, "shed")
		f.equal(f.value(`SELECT sum(n) FROM t`), int64(0))
	}
	f.equal(f.value(`SELECT sum(n) FROM t`), int64(3000))
	f.equal(f.value(`PRAGMA integrity_check`), "ok")
}

func TestSQLiteStopsBetweenFunctions(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{StatementTime: time.Hour})
	// SQLite itself looks for an interrupt only where its program jumps, and this one never does.
	ctx, r := f.metered()
	r.stopAtTick = 5
	statement := `SELECT ` + strings.Repeat(`length(hex(randomblob(100000)) || random()), `, 1500) + `1`
	f.refused(second(f.Query(ctx, sql(statement))), fault.Unavailable, "shed")
}

func TestALongSortSharesItsCoreAndIsNotStopped(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{StatementTime: time.Hour})
	// The sort is one opcode, whose comparisons each read a long common prefix.
	const sort = `SELECT value FROM generate_series(1, 30000) ORDER BY printf('%.*c', 500, 'a') || (value * 7919 % 30011) COLLATE NOCASE`
	ctx, r := f.metered()
	f.equal(len(must(f.Query(ctx, sql(sort))).Rows), 30000)
	if got := r.read(); got.ticks < 20 {
		t.Errorf("got %+v", got)
	}
}

func TestSQLiteStopsWhenItsCallerLeaves(t *testing.T) {
	f := open(t, "memory:", sqldb.Limits{StatementTime: time.Hour})
	for _, statement := range []string{`SELECT length(` + longFunctions["ltrim"] + `)`, `SELECT count(*) FROM generate_series(1, 1e15)`} {
		ctx, cancel := context.WithTimeout(f.Context(), 50*time.Millisecond)
		err := f.within(func() error { return second(f.Query(ctx, sql(statement))) })
		cancel()
		if !errors.Is(err, fault.Unavailable) && !errors.Is(err, fault.Limit) {
			t.Errorf("%.30s: got %v", statement, err)
		}
	}
}
