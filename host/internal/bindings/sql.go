package bindings

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

type sqlHost struct{ *Scope }

func (sqlHost) policy() policy { return policy{grant: "sql", blocks: true} }

type openTx struct{ *sqldb.Tx }

func (tx openTx) Close() error {
	tx.Rollback()
	return nil
}

type openRows struct{ rows *sqldb.Rows }

func (r openRows) Close() error {
	r.rows.Abandon()
	return nil
}

func (v sqlValue) plain() any {
	switch v.Case {
	case sqlValueBoolean:
		return v.Boolean
	case sqlValueInteger:
		return v.Integer
	case sqlValueReal:
		return v.Real
	case sqlValueText:
		return v.Text
	case sqlValueBytes:
		return v.Bytes
	case sqlValueTimestamp:
		return v.Timestamp
	}
	return nil
}

func sqlValueOf(value any) sqlValue {
	switch value := value.(type) {
	case bool:
		return sqlValue{Case: sqlValueBoolean, Boolean: value}
	case int64:
		return sqlValue{Case: sqlValueInteger, Integer: value}
	case float64:
		return sqlValue{Case: sqlValueReal, Real: value}
	case string:
		return sqlValue{Case: sqlValueText, Text: value}
	case []byte:
		return sqlValue{Case: sqlValueBytes, Bytes: value}
	case time.Time:
		return sqlValue{Case: sqlValueTimestamp, Timestamp: value}
	}
	return sqlValue{Case: sqlValueNull}
}

func (s sqlStatement) request() sqldb.Statement {
	return sqldb.Statement{SQL: s.Text, Args: each(s.Args, sqlValue.plain)}
}

func (h sqlHost) GetDialect(ctx context.Context) (sqlDialect, error) {
	described, err := h.Tenant.SQL().Describe(ctx)
	return caseOf[sqlDialect](sqlDialectNames, described.Dialect), err
}

func (h sqlHost) Execute(ctx context.Context, statement sqlStatement) (executed sqlExecuted, err error) {
	execute := h.Tenant.SQL().Execute
	if statement.Transaction.Some {
		var tx openTx
		tx, err = lookUp[openTx](&h.handles, statement.Transaction.Value)
		execute = tx.Execute
	} else {
		err = h.unstaged("a SQL write")
	}
	if err != nil {
		return executed, err
	}
	result, err := execute(ctx, statement.request())
	if executed.RowsAffected = result.RowsAffected; result.LastInsertID != nil {
		executed.LastInsertID = abi.Option[int64]{Value: *result.LastInsertID, Some: true}
	}
	return executed, err
}

func (h sqlHost) stream(ctx context.Context, statement sqlStatement) (*sqldb.Rows, error) {
	if !statement.Transaction.Some {
		return h.Tenant.SQL().Stream(ctx, sqldb.StreamRequest{Statement: statement.request(), ReadOnly: h.Atomic != nil})
	}
	tx, err := lookUp[openTx](&h.handles, statement.Transaction.Value)
	if err != nil {
		return nil, err
	}
	return tx.Stream(ctx, statement.request())
}

func (h sqlHost) Query(ctx context.Context, statement sqlStatement) (answer sqlAnswer, err error) {
	rows, err := h.stream(ctx, statement)
	if err != nil {
		return answer, err
	}
	cursor, err := h.handles.add(openRows{rows})
	if err != nil {
		return answer, err
	}
	answer.Columns = each(rows.Columns(), func(c sqldb.Column) sqlColumn { return sqlColumn{Name: c.Name, TypeName: c.Type} })
	answer.First, err = h.Fetch(ctx, cursor)
	return answer, err
}

func (h sqlHost) Fetch(ctx context.Context, cursor uint32) (batch sqlBatch, err error) {
	open, err := lookUp[openRows](&h.handles, cursor)
	if err != nil {
		return batch, err
	}
	rows, more, err := open.rows.Next(ctx)
	if batch.Cursor = (abi.Option[uint32]{Value: cursor, Some: more}); !more {
		_, _ = take[openRows](&h.handles, cursor) // It was just looked up, and has closed itself.
	}
	for _, row := range rows {
		for _, value := range row {
			batch.Values = append(batch.Values, sqlValueOf(value))
		}
	}
	return batch, err
}

func (h sqlHost) Close(ctx context.Context, cursor uint32) error {
	open, err := take[openRows](&h.handles, cursor)
	if err != nil {
		return err
	}
	return open.rows.Close(ctx)
}

func (h sqlHost) Begin(ctx context.Context, isolation sqlIsolation, readOnly bool) (uint32, error) {
	if err := h.unstaged("a SQL transaction that is not read-only"); err != nil && !readOnly {
		return 0, err
	}
	options := sqldb.TxOptions{ReadOnly: readOnly}
	if isolation != sqlIsolationStandard {
		options.Isolation = sqldb.Isolation(sqlIsolationNames[isolation])
	}
	tx, err := h.Tenant.SQL().Begin(ctx, options)
	if err != nil {
		return 0, err
	}
	return h.handles.add(openTx{tx})
}

func (h sqlHost) Commit(ctx context.Context, transaction uint32) error {
	tx, err := take[openTx](&h.handles, transaction)
	if err != nil {
		return err
	}
	return tx.Commit(ctx)
}

func (h sqlHost) Rollback(_ context.Context, transaction uint32) error {
	tx, err := take[openTx](&h.handles, transaction)
	if err != nil {
		return err
	}
	return tx.Close()
}

func (h sqlHost) RecordMessage(ctx context.Context, transaction uint32, consumer, id string) (bool, error) {
	if h.hearing {
		return false, fault.New(fault.Denied, "the inbox is not for pub/sub, which delivers at most once; use a queue or a stream")
	}
	tx, err := lookUp[openTx](&h.handles, transaction)
	if err != nil {
		return false, err
	}
	return tx.RecordMessage(ctx, consumer, id)
}

func (h sqlHost) AddEvent(ctx context.Context, transaction uint32, e sqlEvent) (string, error) {
	tx, err := lookUp[openTx](&h.handles, transaction)
	if err != nil {
		return "", err
	}
	return tx.AddEvent(ctx, outbox.Event{
		ID: e.ID, Target: outbox.Target(sqlTargetNames[e.Target]), Destination: e.Destination,
		Key: e.Key, Kind: e.Kind, Payload: e.Payload, Metadata: metadataOf(e.Metadata),
	})
}
