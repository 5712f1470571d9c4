package sqldb_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

// smallLog bounds the log by 8 MiB, and rewrite adds 1 MiB to it.
var smallLog = sqldb.Limits{FileBytes: 32 << 20}

const rewrite = `UPDATE t SET b = randomblob(1 << 20)`

func (f *fixture) sqliteFile() string {
	return filepath.Join(f.backend.Services().SQL.Databases().Folder(), "acme.db")
}

// logBytes is 0 once the last connection has closed, and so removed the log.
func (f *fixture) logBytes() int64 {
	info, err := os.Stat(f.sqliteFile() + "-wal")
	if errors.Is(err, os.ErrNotExist) {
		return 0
	}
	f.ok(err)
	return info.Size()
}

func TestAReaderThatHoldsTheLogBackIsEnded(t *testing.T) {
	f := open(t, "memory:", smallLog)
	f.exec(`CREATE TABLE t AS SELECT 1 AS b`)
	reader := must(f.Begin(f.Context(), sqldb.TxOptions{ReadOnly: true}))
	defer reader.Rollback()
	read := func() error { return second(reader.Execute(f.Context(), sql(`SELECT count(*) FROM t`))) }
	f.ok(read())

	for i := range 30 {
		f.exec(rewrite)
		if i == 5 {
			f.ok(read())
		}
		if f.logBytes() > 10<<20 {
			t.Fatalf("the log has %d bytes", f.logBytes())
		}
	}
	f.refused(read(), fault.Limit, "stayed open while more than 8388608 bytes were written")
}

func TestAWriterLosesToAReaderThatCannotBeEnded(t *testing.T) {
	f := open(t, "memory:", smallLog)
	f.exec(`CREATE TABLE t AS SELECT 1 AS b`)
	// An export connects like this.
	export := must(f.backend.Store().DialDatabase(f.Context(), driver.Location{Dialect: driver.SQLite, Address: f.sqliteFile()},
		driver.DatabaseBounds{RowBytes: 4 << 20, FileBytes: smallLog.FileBytes, MemoryBytes: 64 << 20}))
	defer export.Close()
	f.ok(export.Begin(f.Context(), driver.TxOptions{ReadOnly: true}))
	must(export.Execute(f.Context(), `SELECT count(*) FROM t`, nil))

	var err error
	for i := 0; i < 12 && err == nil; i++ {
		err = f.try(rewrite)
	}
	f.refused(err, fault.Unavailable, "log has reached its limit of 8388608 bytes")
	f.holds(1)
	export.Close()
	f.exec(rewrite)
}

func TestTheLogOfALargeTransactionIsGivenBack(t *testing.T) {
	f := open(t, "memory:", smallLog)
	f.exec(`CREATE TABLE t (b)`)
	f.begin(`INSERT INTO t SELECT randomblob(10000) FROM generate_series(1, 2000)`).Rollback()
	if f.logBytes() > 8<<20 {
		t.Errorf("the log has %d bytes", f.logBytes())
	}
}
