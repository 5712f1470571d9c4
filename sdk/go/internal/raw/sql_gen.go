// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"math"
	"time"
)

// SQLDialect is sql.dialect.
type SQLDialect uint8

const (
	SQLDialectPostgres SQLDialect = 0
	SQLDialectSqlite   SQLDialect = 1
)

// SQLDialectNames holds the WIT name of each case.
var SQLDialectNames = []string{"postgres", "sqlite"}

// SQLValue is sql.value.
//
// What has no case of its own, such as a numeric or JSON, is text.
type SQLValue struct {
	Case      SQLValueCase
	Boolean   bool
	Integer   int64
	Real      float64
	Text      string
	Bytes     []byte
	Timestamp time.Time
}

// SQLValueCase says which field of a SQLValue counts.
type SQLValueCase uint8

const (
	SQLValueNull      SQLValueCase = 0
	SQLValueBoolean   SQLValueCase = 1
	SQLValueInteger   SQLValueCase = 2
	SQLValueReal      SQLValueCase = 3
	SQLValueText      SQLValueCase = 4
	SQLValueBytes     SQLValueCase = 5
	SQLValueTimestamp SQLValueCase = 6
)

func (v *SQLValue) load(g *frame, at uint32) {
	v.Case = SQLValueCase(g.Case(g.Load(at, 1), 7))
	switch v.Case {
	case SQLValueBoolean:
		v.Boolean = uint32(g.Load(at+8, 1)) != 0
	case SQLValueInteger:
		v.Integer = int64(g.Load(at+8, 8))
	case SQLValueReal:
		v.Real = math.Float64frombits(g.Load(at+8, 8))
	case SQLValueText:
		v.Text = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	case SQLValueBytes:
		v.Bytes = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	case SQLValueTimestamp:
		v.Timestamp = time.UnixMicro(int64(g.Load(at+8, 8))).UTC()
	}
}

func (v *SQLValue) store(g *frame, at uint32) {
	g.Store(at, 1, uint64(v.Case))
	switch v.Case {
	case SQLValueBoolean:
		g.Store(at+8, 1, Bit(v.Boolean))
	case SQLValueInteger:
		g.Store(at+8, 8, uint64(v.Integer))
	case SQLValueReal:
		g.Store(at+8, 8, math.Float64bits(v.Real))
	case SQLValueText:
		g.Store(at+8, 8, Span(g.LowerString(v.Text)))
	case SQLValueBytes:
		g.Store(at+8, 8, Span(g.LowerBytes(v.Bytes)))
	case SQLValueTimestamp:
		g.Store(at+8, 8, uint64(v.Timestamp.UnixMicro()))
	}
}

// SQLStatement is sql.statement.
type SQLStatement struct {
	// Without one, the statement is a transaction of its own.
	Transaction Option[uint32]
	// One statement, whose parameters are $1, $2 and so on.
	Text string
	Args []SQLValue
}

func (v *SQLStatement) lower(g *frame, flat []uint64) {
	flat[0] = Bit(v.Transaction.Some)
	if v.Transaction.Some {
		flat[1] = uint64(v.Transaction.Value)
	}
	flat[2], flat[3] = g.LowerString(v.Text)
	flat[4], flat[5] = LowerList(g, v.Args, 16, 8, func(g *frame, at uint32, v *SQLValue) {
		v.store(g, at)
	})
}

// SQLExecuted is sql.executed.
type SQLExecuted struct {
	RowsAffected int64
	// On SQLite only.
	LastInsertID Option[int64]
}

func (v *SQLExecuted) load(g *frame, at uint32) {
	v.RowsAffected = int64(g.Load(at, 8))
	v.LastInsertID.Some = g.Case(g.Load(at+8, 1), 2) == 1
	if v.LastInsertID.Some {
		v.LastInsertID.Value = int64(g.Load(at+16, 8))
	}
}

// SQLColumn is sql.column.
type SQLColumn struct {
	Name string
	// The database's name for its type, or empty.
	TypeName string
}

func (v *SQLColumn) load(g *frame, at uint32) {
	v.Name = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.TypeName = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

// SQLBatch is sql.batch.
//
// Some rows of a result.
type SQLBatch struct {
	// The values of each row in turn.
	Values []SQLValue
	// Where the rest is. Without one the result has ended, and its cursor is closed.
	Cursor Option[uint32]
}

func (v *SQLBatch) load(g *frame, at uint32) {
	v.Values = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 16, 8, func(g *frame, at uint32, v *SQLValue) {
		v.load(g, at)
	})
	v.Cursor.Some = g.Case(g.Load(at+8, 1), 2) == 1
	if v.Cursor.Some {
		v.Cursor.Value = uint32(g.Load(at+12, 4))
	}
}

// SQLAnswer is sql.answer.
type SQLAnswer struct {
	Columns []SQLColumn
	First   SQLBatch
}

func (v *SQLAnswer) load(g *frame, at uint32) {
	v.Columns = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 16, 4, func(g *frame, at uint32, v *SQLColumn) {
		v.load(g, at)
	})
	v.First.load(g, at+8)
}

// SQLIsolation is sql.isolation.
//
// SQLite is always serializable.
type SQLIsolation uint8

const (
	// The database's default.
	SQLIsolationStandard       SQLIsolation = 0
	SQLIsolationReadCommitted  SQLIsolation = 1
	SQLIsolationRepeatableRead SQLIsolation = 2
	SQLIsolationSerializable   SQLIsolation = 3
)

// SQLIsolationNames holds the WIT name of each case.
var SQLIsolationNames = []string{"standard", "read-committed", "repeatable-read", "serializable"}

// SQLTarget is sql.target.
//
// What an outbox event becomes.
type SQLTarget uint8

const (
	SQLTargetQueue  SQLTarget = 0
	SQLTargetStream SQLTarget = 1
)

// SQLTargetNames holds the WIT name of each case.
var SQLTargetNames = []string{"queue", "stream"}

// SQLEvent is sql.event.
type SQLEvent struct {
	// Becomes the job's id, or the record's event id. It is generated if empty.
	ID     string
	Target SQLTarget
	// The queue or the stream.
	Destination string
	// Unless it is empty, keeps the event behind the earlier ones that have it. Also a record's key.
	Key string
	// A job's kind.
	Kind     string
	Payload  []byte
	Metadata []TypesPair
}

func (v *SQLEvent) lower(g *frame, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.ID)
	flat[2] = uint64(v.Target)
	flat[3], flat[4] = g.LowerString(v.Destination)
	flat[5], flat[6] = g.LowerString(v.Key)
	flat[7], flat[8] = g.LowerString(v.Kind)
	flat[9], flat[10] = g.LowerBytes(v.Payload)
	flat[11], flat[12] = LowerList(g, v.Metadata, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})
}

//go:wasmimport kiln:host/sql@1.0.0 get-dialect
func importSQLGetDialect(p0 uint32)

// SQLGetDialect calls sql.get-dialect.
func SQLGetDialect() (SQLDialect, error) {
	var result Result[SQLDialect, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [1]uint64
	var at uint32
	at = g.Alloc(32, 8)
	flat[0] = uint64(at)
	importSQLGetDialect(uint32(flat[0]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = SQLDialect(g.Case(g.Load(at+8, 1), 2))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/sql@1.0.0 execute
func importSQLExecute(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32)

// SQLExecute calls sql.execute.
func SQLExecute(statement SQLStatement) (SQLExecuted, error) {
	var result Result[SQLExecuted, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	statement.lower(g, flat[0:])
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importSQLExecute(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/sql@1.0.0 query
func importSQLQuery(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32)

// SQLQuery calls sql.query.
//
// Runs a statement that has a result. One that is a transaction of its own commits when its cursor closes.
func SQLQuery(statement SQLStatement) (SQLAnswer, error) {
	var result Result[SQLAnswer, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	statement.lower(g, flat[0:])
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importSQLQuery(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/sql@1.0.0 fetch
func importSQLFetch(p0 uint32, p1 uint32)

// SQLFetch calls sql.fetch.
//
// Returns the next rows. An error closes the cursor.
func SQLFetch(cursor uint32) (SQLBatch, error) {
	var result Result[SQLBatch, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(cursor)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importSQLFetch(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/sql@1.0.0 close
func importSQLClose(p0 uint32, p1 uint32)

// SQLClose calls sql.close.
//
// Drops the rest of a result.
func SQLClose(cursor uint32) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(cursor)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importSQLClose(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/sql@1.0.0 begin
func importSQLBegin(p0 uint32, p1 uint32, p2 uint32)

// SQLBegin calls sql.begin.
//
// Returns a transaction.
func SQLBegin(isolation SQLIsolation, readOnly bool) (uint32, error) {
	var result Result[uint32, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0] = uint64(isolation)
	flat[1] = Bit(readOnly)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importSQLBegin(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 4))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/sql@1.0.0 commit
func importSQLCommit(p0 uint32, p1 uint32)

// SQLCommit calls sql.commit.
//
// Ends a transaction. After any error but `uncertain`, nothing of it was stored.
func SQLCommit(transaction uint32) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(transaction)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importSQLCommit(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/sql@1.0.0 rollback
func importSQLRollback(p0 uint32, p1 uint32)

// SQLRollback calls sql.rollback.
func SQLRollback(transaction uint32) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(transaction)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importSQLRollback(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/sql@1.0.0 record-message
func importSQLRecordMessage(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32)

// SQLRecordMessage calls sql.record-message.
//
// Records a message in the inbox, as part of a transaction, and says whether this is the first time for
// that consumer. It is `denied` in a pub/sub handler, whose messages have no ids and never repeat.
func SQLRecordMessage(transaction uint32, consumer string, id string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0] = uint64(transaction)
	flat[1], flat[2] = g.LowerString(consumer)
	flat[3], flat[4] = g.LowerString(id)
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importSQLRecordMessage(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/sql@1.0.0 add-event
func importSQLAddEvent(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32, p8 uint32, p9 uint32, p10 uint32, p11 uint32, p12 uint32, p13 uint32, p14 uint32)

// SQLAddEvent calls sql.add-event.
//
// Puts an event in the outbox, as part of a transaction, and returns its id.
func SQLAddEvent(transaction uint32, event SQLEvent) (string, error) {
	var result Result[string, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [15]uint64
	var at uint32
	flat[0] = uint64(transaction)
	event.lower(g, flat[1:])
	at = g.Alloc(32, 8)
	flat[14] = uint64(at)
	importSQLAddEvent(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]), uint32(flat[8]), uint32(flat[9]), uint32(flat[10]), uint32(flat[11]), uint32(flat[12]), uint32(flat[13]), uint32(flat[14]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	}
	g.end()
	return result.Value, ErrorOf(result)
}
