package tenantdb

import (
	"context"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/kilnhost/kiln/internal/driver"
)

// portal is a statement with its arguments.
type portal struct {
	p    *postgres
	name string
	// bind is nil once it has been sent.
	bind    *pgproto3.Bind
	columns []driver.Column
	types   []uint32
}

// prepare asks for the parameters' types first, so that text and bytes each fit a column of either.
func (p *postgres) prepare(ctx context.Context, name, statement string, args []any) (*portal, error) {
	if err := p.refuseRaisedSettings(statement, false); err != nil {
		return nil, err
	}
	c := &portal{p: p, name: name, bind: &pgproto3.Bind{DestinationPortal: name}}
	var parameters []uint32
	err := p.exchange(ctx, false, func(answer pgproto3.BackendMessage) error {
		switch answer := answer.(type) {
		case *pgproto3.ParameterDescription:
			parameters = append(parameters, answer.ParameterOIDs...)
		case *pgproto3.RowDescription:
			for _, field := range answer.Fields {
				c.columns = append(c.columns, driver.Column{Name: string(field.Name), Type: typeNames[field.DataTypeOID]})
				c.types = append(c.types, field.DataTypeOID)
			}
		}
		return nil
	}, &pgproto3.Parse{Query: statement}, &pgproto3.Describe{ObjectType: 'S'}, &pgproto3.Sync{})
	if err != nil {
		return nil, err
	}
	if len(parameters) != len(args) {
		return nil, wrongArgumentCount(len(parameters), len(args))
	}
	for i, arg := range args {
		var format int16
		if parameters[i] == pgtype.ByteaOID {
			format = pgtype.BinaryFormatCode
		}
		c.bind.Parameters, c.bind.ParameterFormatCodes = append(c.bind.Parameters, encode(arg)), append(c.bind.ParameterFormatCodes, format)
	}
	return c, nil
}

func (p *postgres) Execute(ctx context.Context, statement string, args []any) (executed driver.Executed, err error) {
	c, err := p.prepare(ctx, "", statement, args)
	if err != nil {
		return executed, err
	}
	hear := func(answer pgproto3.BackendMessage) error {
		if complete, ok := answer.(*pgproto3.CommandComplete); ok {
			if tag := pgconn.NewCommandTag(string(complete.CommandTag)); !tag.Select() {
				executed.Rows = tag.RowsAffected()
			}
		}
		return nil
	}
	messages := []pgproto3.FrontendMessage{c.bind, &pgproto3.Execute{}, &pgproto3.Sync{}}
	if p.inTransaction {
		err = p.exchangeAndLower(ctx, hear, messages...)
	} else {
		err = p.exchange(ctx, true, hear, messages...)
	}
	return executed, err
}

func (p *postgres) Query(ctx context.Context, statement string, args []any) (driver.DatabaseCursor, error) {
	p.portals++
	return p.prepare(ctx, fmt.Sprint("kiln", p.portals), statement, args)
}

func (c *portal) Columns() []driver.Column { return c.columns }

func (c *portal) Fetch(ctx context.Context, count int, take func([]any) error) (more bool, err error) {
	var messages []pgproto3.FrontendMessage
	if c.bind != nil {
		messages, c.bind = append(messages, c.bind), nil
	}
	err = c.p.exchangeAndLower(ctx, func(answer pgproto3.BackendMessage) error {
		switch answer := answer.(type) {
		case *pgproto3.PortalSuspended:
			more = true
		case *pgproto3.DataRow:
			if err := c.chargeRow(ctx, answer.Values); err != nil {
				return err
			}
			row := make([]any, len(c.types))
			for i := range min(len(row), len(answer.Values)) {
				row[i] = decode(c.types[i], answer.Values[i])
			}
			return take(row)
		}
		return nil
	}, append(messages, &pgproto3.Execute{Portal: c.name, MaxRows: uint32(count)}, &pgproto3.Sync{})...)
	return more, err
}

// chargeRow comes before a row is decoded.
func (c *portal) chargeRow(ctx context.Context, values [][]byte) error {
	if c.p.borrower.Rows == nil {
		return nil
	}
	content := 0
	for _, value := range values {
		content += len(value)
	}
	return c.p.borrower.Rows.Add(ctx, driver.RowMemory(len(values), content))
}

// Close leaves its message to go out with the next exchange. A broken connection is pgx's, which is closing it.
func (c *portal) Close() {
	if !c.p.broken {
		c.p.conn.Frontend().Send(&pgproto3.Close{ObjectType: 'P', Name: c.name})
	}
}

// encode returns a value's text, which is nil only for NULL.
func encode(value any) []byte {
	switch value := value.(type) {
	case nil:
		return nil
	case []byte:
		return append([]byte{}, value...)
	case time.Time:
		return value.UTC().AppendFormat(nil, time.RFC3339Nano)
	case float64:
		return strconv.AppendFloat(nil, value, 'f', -1, 64)
	}
	return fmt.Append([]byte{}, value)
}

// decode leaves as text whatever has no value of its own: numerics, JSON, arrays, an infinite date.
func decode(oid uint32, data []byte) (value any) {
	if data == nil {
		return nil
	}
	text := string(data)
	var err error
	switch oid {
	case pgtype.BoolOID:
		return text == "t"
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID:
		value, err = strconv.ParseInt(text, 10, 64)
	case pgtype.Float4OID, pgtype.Float8OID:
		value, err = strconv.ParseFloat(text, 64)
	case pgtype.ByteaOID:
		value, err = hex.DecodeString(strings.TrimPrefix(text, `\x`))
	case pgtype.DateOID, pgtype.TimestampOID, pgtype.TimestamptzOID:
		return timeOrText(text)
	}
	if value == nil || err != nil {
		return text
	}
	return value
}

func timeOrText(text string) any {
	for _, layout := range [...]string{time.DateTime + "Z07", time.RFC3339, time.DateTime, time.DateTime + "Z07:00", "2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC()
		}
	}
	return text
}

var typeNames = map[uint32]string{
	pgtype.BoolOID: "BOOL", pgtype.Int2OID: "INT2", pgtype.Int4OID: "INT4", pgtype.Int8OID: "INT8", pgtype.NumericOID: "NUMERIC",
	pgtype.Float4OID: "FLOAT4", pgtype.Float8OID: "FLOAT8", pgtype.TextOID: "TEXT", pgtype.VarcharOID: "VARCHAR", pgtype.BPCharOID: "BPCHAR",
	pgtype.ByteaOID: "BYTEA", pgtype.DateOID: "DATE", pgtype.TimeOID: "TIME", pgtype.TimestampOID: "TIMESTAMP", pgtype.TimestamptzOID: "TIMESTAMPTZ",
	pgtype.IntervalOID: "INTERVAL", pgtype.UUIDOID: "UUID", pgtype.JSONOID: "JSON", pgtype.JSONBOID: "JSONB",
}
