// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"math"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// sqlDialect is sql.dialect.
type sqlDialect uint8

const (
	sqlDialectPostgres sqlDialect = 0
	sqlDialectSqlite   sqlDialect = 1
)

// sqlDialectNames holds the WIT name of each case.
var sqlDialectNames = []string{"postgres", "sqlite"}

// sqlValue is sql.value.
//
// What has no case of its own, such as a numeric or JSON, is text.
type sqlValue struct {
	Case      sqlValueCase
	Boolean   bool
	Integer   int64
	Real      float64
	Text      string
	Bytes     []byte
	Timestamp time.Time
}

// sqlValueCase says which field of a sqlValue counts.
type sqlValueCase uint8

const (
	sqlValueNull      sqlValueCase = 0
	sqlValueBoolean   sqlValueCase = 1
	sqlValueInteger   sqlValueCase = 2
	sqlValueReal      sqlValueCase = 3
	sqlValueText      sqlValueCase = 4
	sqlValueBytes     sqlValueCase = 5
	sqlValueTimestamp sqlValueCase = 6
)

func (v *sqlValue) load(g *abi.Guest, at uint32) {
	v.Case = sqlValueCase(g.Case(g.Load(at, 1), 7))
	switch v.Case {
	case sqlValueBoolean:
		v.Boolean = uint32(g.Load(at+8, 1)) != 0
	case sqlValueInteger:
		v.Integer = int64(g.Load(at+8, 8))
	case sqlValueReal:
		v.Real = math.Float64frombits(g.Load(at+8, 8))
	case sqlValueText:
		v.Text = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	case sqlValueBytes:
		v.Bytes = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	case sqlValueTimestamp:
		v.Timestamp = time.UnixMicro(int64(g.Load(at+8, 8))).UTC()
	}
}

func (v *sqlValue) store(g *abi.Guest, at uint32) {
	g.Store(at, 1, uint64(v.Case))
	switch v.Case {
	case sqlValueBoolean:
		g.Store(at+8, 1, abi.Bit(v.Boolean))
	case sqlValueInteger:
		g.Store(at+8, 8, uint64(v.Integer))
	case sqlValueReal:
		g.Store(at+8, 8, math.Float64bits(v.Real))
	case sqlValueText:
		g.Store(at+8, 8, abi.Span(g.LowerString(v.Text)))
	case sqlValueBytes:
		g.Store(at+8, 8, abi.Span(g.LowerBytes(v.Bytes)))
	case sqlValueTimestamp:
		g.Store(at+8, 8, uint64(v.Timestamp.UnixMicro()))
	}
}

// sqlStatement is sql.statement.
type sqlStatement struct {
	// Without one, the statement is a transaction of its own.
	Transaction abi.Option[uint32]
	// One statement, whose parameters are $1, $2 and so on.
	Text string
	Args []sqlValue
}

func (v *sqlStatement) lift(g *abi.Guest, flat []uint64) {
	v.Transaction.Some = g.Case(flat[0], 2) == 1
	if v.Transaction.Some {
		v.Transaction.Value = uint32(flat[1])
	}
	v.Text = g.LiftString(flat[2], flat[3])
	v.Args = abi.LiftList(g, flat[4], flat[5], 16, 8, func(g *abi.Guest, at uint32, v *sqlValue) {
		v.load(g, at)
	})
}

// sqlExecuted is sql.executed.
type sqlExecuted struct {
	RowsAffected int64
	// On SQLite only.
	LastInsertID abi.Option[int64]
}

func (v *sqlExecuted) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, uint64(v.RowsAffected))
	g.Store(at+8, 1, abi.Bit(v.LastInsertID.Some))
	if v.LastInsertID.Some {
		g.Store(at+16, 8, uint64(v.LastInsertID.Value))
	}
}

// sqlColumn is sql.column.
type sqlColumn struct {
	Name string
	// The database's name for its type, or empty.
	TypeName string
}

func (v *sqlColumn) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Name)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.TypeName)))
}

// sqlBatch is sql.batch.
//
// Some rows of a result.
type sqlBatch struct {
	// The values of each row in turn.
	Values []sqlValue
	// Where the rest is. Without one the result has ended, and its cursor is closed.
	Cursor abi.Option[uint32]
}

func (v *sqlBatch) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Values, 16, 8, func(g *abi.Guest, at uint32, v *sqlValue) {
		v.store(g, at)
	})))
	g.Store(at+8, 1, abi.Bit(v.Cursor.Some))
	if v.Cursor.Some {
		g.Store(at+12, 4, uint64(v.Cursor.Value))
	}
}

// sqlAnswer is sql.answer.
type sqlAnswer struct {
	Columns []sqlColumn
	First   sqlBatch
}

func (v *sqlAnswer) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Columns, 16, 4, func(g *abi.Guest, at uint32, v *sqlColumn) {
		v.store(g, at)
	})))
	v.First.store(g, at+8)
}

// sqlIsolation is sql.isolation.
//
// SQLite is always serializable.
type sqlIsolation uint8

const (
	// The database's default.
	sqlIsolationStandard       sqlIsolation = 0
	sqlIsolationReadCommitted  sqlIsolation = 1
	sqlIsolationRepeatableRead sqlIsolation = 2
	sqlIsolationSerializable   sqlIsolation = 3
)

// sqlIsolationNames holds the WIT name of each case.
var sqlIsolationNames = []string{"standard", "read-committed", "repeatable-read", "serializable"}

// sqlTarget is sql.target.
//
// What an outbox event becomes.
type sqlTarget uint8

const (
	sqlTargetQueue  sqlTarget = 0
	sqlTargetStream sqlTarget = 1
)

// sqlTargetNames holds the WIT name of each case.
var sqlTargetNames = []string{"queue", "stream"}

// sqlEvent is sql.event.
type sqlEvent struct {
	// Becomes the job's id, or the record's event id. It is generated if empty.
	ID     string
	Target sqlTarget
	// The queue or the stream.
	Destination string
	// Unless it is empty, keeps the event behind the earlier ones that have it. Also a record's key.
	Key string
	// A job's kind.
	Kind     string
	Payload  []byte
	Metadata []typesPair
}

func (v *sqlEvent) lift(g *abi.Guest, flat []uint64) {
	v.ID = g.LiftString(flat[0], flat[1])
	v.Target = sqlTarget(g.Case(flat[2], 2))
	v.Destination = g.LiftString(flat[3], flat[4])
	v.Key = g.LiftString(flat[5], flat[6])
	v.Kind = g.LiftString(flat[7], flat[8])
	v.Payload = g.LiftBytes(flat[9], flat[10])
	v.Metadata = abi.LiftList(g, flat[11], flat[12], 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
}

func sqlImports() []runtime.Import {
	blocks := sqlHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/sql@1.0.0", Name: "get-dialect", Blocks: blocks, Func: serveSQLGetDialect,
			Params: []api.ValueType{api.ValueTypeI32},
		},
		{
			Module: "kiln:host/sql@1.0.0", Name: "execute", Blocks: blocks, Func: serveSQLExecute,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/sql@1.0.0", Name: "query", Blocks: blocks, Func: serveSQLQuery,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/sql@1.0.0", Name: "fetch", Blocks: blocks, Func: serveSQLFetch,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/sql@1.0.0", Name: "close", Blocks: blocks, Func: serveSQLClose,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/sql@1.0.0", Name: "begin", Blocks: blocks, Func: serveSQLBegin,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/sql@1.0.0", Name: "commit", Blocks: blocks, Func: serveSQLCommit,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/sql@1.0.0", Name: "rollback", Blocks: blocks, Func: serveSQLRollback,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/sql@1.0.0", Name: "record-message", Blocks: blocks, Func: serveSQLRecordMessage,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/sql@1.0.0", Name: "add-event", Blocks: blocks, Func: serveSQLAddEvent,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveSQLGetDialect(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	at = g.Address(flat[0], 32, 8)
	var result abi.Result[sqlDialect, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		result.Value, err = sqlHost{scope}.GetDialect(ctx)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, uint64(result.Value))
	}
	return g.End()
}

func serveSQLExecute(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Statement sqlStatement
	}
	params.Statement.lift(g, flat[0:])
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[sqlExecuted, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		result.Value, err = sqlHost{scope}.Execute(ctx, params.Statement)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveSQLQuery(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Statement sqlStatement
	}
	params.Statement.lift(g, flat[0:])
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[sqlAnswer, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		result.Value, err = sqlHost{scope}.Query(ctx, params.Statement)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveSQLFetch(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Cursor uint32
	}
	params.Cursor = uint32(flat[0])
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[sqlBatch, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		result.Value, err = sqlHost{scope}.Fetch(ctx, params.Cursor)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveSQLClose(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Cursor uint32
	}
	params.Cursor = uint32(flat[0])
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		err = sqlHost{scope}.Close(ctx, params.Cursor)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func serveSQLBegin(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Isolation sqlIsolation
		ReadOnly  bool
	}
	params.Isolation = sqlIsolation(g.Case(flat[0], 4))
	params.ReadOnly = uint32(flat[1]) != 0
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[uint32, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		result.Value, err = sqlHost{scope}.Begin(ctx, params.Isolation, params.ReadOnly)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 4, uint64(result.Value))
	}
	return g.End()
}

func serveSQLCommit(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Transaction uint32
	}
	params.Transaction = uint32(flat[0])
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		err = sqlHost{scope}.Commit(ctx, params.Transaction)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func serveSQLRollback(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Transaction uint32
	}
	params.Transaction = uint32(flat[0])
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		err = sqlHost{scope}.Rollback(ctx, params.Transaction)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func serveSQLRecordMessage(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Transaction uint32
		Consumer    string
		ID          string
	}
	params.Transaction = uint32(flat[0])
	params.Consumer = g.LiftString(flat[1], flat[2])
	params.ID = g.LiftString(flat[3], flat[4])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		result.Value, err = sqlHost{scope}.RecordMessage(ctx, params.Transaction, params.Consumer, params.ID)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value))
	}
	return g.End()
}

func serveSQLAddEvent(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Transaction uint32
		Event       sqlEvent
	}
	params.Transaction = uint32(flat[0])
	params.Event.lift(g, flat[1:])
	at = g.Address(flat[14], 32, 8)
	var result abi.Result[string, typesError]
	ctx, err := scope.admit(in, sqlHost{}.policy())
	if err == nil {
		result.Value, err = sqlHost{scope}.AddEvent(ctx, params.Transaction, params.Event)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(g.LowerString(result.Value)))
	}
	return g.End()
}
