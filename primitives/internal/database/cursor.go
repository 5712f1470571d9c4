package database

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// batchBytes is about the size of a batch, unless one row is larger.
	batchBytes = 256 << 10
	// firstFetch and largestFetch count rows. After the first, their size decides.
	firstFetch, largestFetch = 32, 2048
	maxCursors               = 8
	// valueBytes is what a value counts towards a limit, beside its content.
	valueBytes = 16
	// convertedValueBytes is the memory of a value on its way to a guest or a client, beside its content.
	convertedValueBytes = 96
)

// Cursor is a result that is read in batches, by one goroutine at a time.
type Cursor struct {
	s *Session
	// cursor is nil once the database has no more to give.
	cursor  driver.DatabaseCursor
	Columns []driver.Column
	fetched [][]any
	// charged is what the session's tab holds for the fetched rows.
	charged int64
	// rows, bytes and spent are the totals so far.
	rows, bytes int
	spent       time.Duration
}

// Query runs one statement in the transaction, as far as its first rows.
func (s *Session) Query(ctx context.Context, statement string, args ...any) (_ *Cursor, err error) {
	args, err = s.check(statement, args)
	if err != nil {
		return nil, err
	}
	release, err := s.reserveCopies(ctx, statement, args)
	if err != nil {
		return nil, err
	}
	defer release()
	c := &Cursor{s: s}
	return c, s.step(ctx, 0, func(ctx context.Context) error {
		if s.cursors == maxCursors {
			return fault.New(fault.Limit, "a transaction may have %d results open; close one first", maxCursors)
		}
		if err := s.admitOnPostgres(ctx, leadingWords(statement, s.Dialect)[0], len(statement)+Size(args)); err != nil {
			return err
		}
		s.note(statement)
		cursor, err := s.conn.Query(ctx, statement, args)
		if err != nil {
			return err
		}
		c.cursor = cursor
		s.cursors++
		err = c.fetch(ctx, firstFetch)
		c.Columns = cursor.Columns()
		return err
	})
}

func (c *Cursor) fetch(ctx context.Context, count int) error {
	limits, started := c.s.d.Limits, time.Now()
	chargedBefore := c.s.rows.Used()
	more, err := c.cursor.Fetch(ctx, count, func(row []any) error {
		size := Size(row)
		switch c.rows, c.bytes = c.rows+1, c.bytes+size; {
		case size > limits.RowBytes:
			return fault.New(fault.Limit, "a row is larger than the limit of %d bytes", limits.RowBytes)
		case c.rows > limits.ResultRows:
			return fault.New(fault.Limit, "the result has more than the limit of %d rows; read it in pages, with LIMIT", limits.ResultRows)
		case c.bytes > limits.ResultBytes:
			return fault.New(fault.Limit, "the result is larger than the limit of %d bytes; read it in pages, with LIMIT", limits.ResultBytes)
		}
		for i, value := range row {
			if text, ok := value.(string); ok && !utf8.ValidString(text) {
				row[i] = []byte(text)
			}
		}
		c.fetched = append(c.fetched, row)
		return nil
	})
	c.spent += time.Since(started)
	c.charged += c.s.rows.Used() - chargedBefore
	if err != nil {
		c.dropFetched()
	}
	if err != nil || !more {
		c.release()
	}
	return err
}

// dropFetched needs the session's lock.
func (c *Cursor) dropFetched() {
	c.s.rows.Remove(c.charged)
	c.fetched, c.charged = nil, 0
}

func (c *Cursor) release() {
	if c.cursor != nil && c.s.ended == nil {
		c.cursor.Close()
		c.s.cursors--
	}
	c.cursor = nil
}

// Next returns the next rows, and whether more may follow. The rows are charged as a result.
func (c *Cursor) Next(ctx context.Context) (batch [][]any, more bool, err error) {
	if len(c.fetched) == 0 && c.cursor != nil {
		count := min(max(batchBytes*c.rows/max(c.bytes, 1), 1), largestFetch)
		if err := c.s.step(ctx, c.spent, func(ctx context.Context) error { return c.fetch(ctx, count) }); err != nil {
			return nil, false, err
		}
	}
	count, memory := 0, int64(0)
	for size := 0; count < len(c.fetched) && size < batchBytes; count++ {
		size += Size(c.fetched[count])
		memory += resultMemory(c.fetched[count])
	}
	if count > 0 {
		if err := meter.From(ctx).ReserveResult(ctx, memory); err != nil {
			return nil, false, err
		}
	}
	batch, c.fetched = c.fetched[:count:count], c.fetched[count:]
	if len(c.fetched) == 0 {
		c.s.mu.Lock()
		c.dropFetched()
		c.s.mu.Unlock()
	}
	return batch, len(c.fetched) > 0 || c.cursor != nil, nil
}

// resultMemory returns what a row takes together with the one copy that is made for its reader.
func resultMemory(row []any) int64 {
	content := Size(row) - valueBytes*max(len(row), 1)
	return driver.RowMemory(len(row), content) + int64(convertedValueBytes*len(row)+content)
}

// Close drops the rest of the result. What the statement wrote stays in the transaction.
func (c *Cursor) Close() {
	c.s.mu.Lock()
	defer c.s.mu.Unlock()
	c.release()
	c.dropFetched()
}

// Rows returns the first rows of a result: all, or as many as pass a size.
func (s *Session) Rows(ctx context.Context, bytes int, statement string, args ...any) (rows [][]any, err error) {
	c, err := s.Query(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	for more := true; more && err == nil && bytes > 0; {
		var batch [][]any
		batch, more, err = c.Next(ctx)
		for _, row := range batch {
			rows, bytes = append(rows, row), bytes-Size(row)
		}
	}
	return rows, err
}

// Value returns the one value of a result, or the zero T if it is of another type or absent.
func Value[T any](ctx context.Context, s *Session, statement string, args ...any) (value T, err error) {
	rows, err := s.Rows(ctx, 1, statement, args...)
	if len(rows) > 0 {
		value, _ = rows[0][0].(T)
	}
	return value, err
}

// Size returns what values count towards a limit.
func Size(values []any) int {
	size := valueBytes * max(len(values), 1)
	for _, value := range values {
		switch value := value.(type) {
		case string:
			size += len(value)
		case []byte:
			size += len(value)
		}
	}
	return size
}
