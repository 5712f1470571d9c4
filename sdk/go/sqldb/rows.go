package sqldb

import (
	"database/sql/driver"
	"io"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// rows holds one batch of a result.
type rows struct {
	columns []raw.SQLColumn
	values  []raw.SQLValue
	// cursor is nil once the host has no more.
	cursor *handle
}

func (r *rows) Columns() []string {
	return raw.Map(r.columns, func(c raw.SQLColumn) string { return c.Name })
}

func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return r.columns[i].TypeName }

func (r *rows) Next(row []driver.Value) error {
	for len(r.values) == 0 {
		if r.cursor == nil {
			return io.EOF
		}
		batch, err := raw.SQLFetch(r.cursor.current())
		if r.values = batch.Values; !batch.Cursor.Some {
			r.cursor.release()
			r.cursor = nil
		}
		if err != nil {
			return err
		}
	}
	for i := range row {
		row[i] = plain(&r.values[i])
	}
	r.values = r.values[len(row):]
	return nil
}

func (r *rows) Close() error {
	if r.cursor == nil {
		return nil
	}
	number := r.cursor.release()
	r.cursor = nil
	return raw.SQLClose(number)
}

func plain(v *raw.SQLValue) driver.Value {
	switch v.Case {
	case raw.SQLValueBoolean:
		return v.Boolean
	case raw.SQLValueInteger:
		return v.Integer
	case raw.SQLValueReal:
		return v.Real
	case raw.SQLValueText:
		return v.Text
	case raw.SQLValueBytes:
		if v.Bytes == nil {
			return []byte{}
		}
		return v.Bytes
	case raw.SQLValueTimestamp:
		return v.Timestamp
	}
	return nil
}

func valueOf(arg driver.NamedValue) raw.SQLValue {
	switch value := arg.Value.(type) {
	case bool:
		return raw.SQLValue{Case: raw.SQLValueBoolean, Boolean: value}
	case int64:
		return raw.SQLValue{Case: raw.SQLValueInteger, Integer: value}
	case float64:
		return raw.SQLValue{Case: raw.SQLValueReal, Real: value}
	case string:
		return raw.SQLValue{Case: raw.SQLValueText, Text: value}
	case time.Time:
		return raw.SQLValue{Case: raw.SQLValueTimestamp, Timestamp: value}
	case []byte:
		if value != nil {
			return raw.SQLValue{Case: raw.SQLValueBytes, Bytes: value}
		}
	}
	return raw.SQLValue{Case: raw.SQLValueNull}
}
