package postgres

import (
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// instant scans a timestamp that may be NULL, which is the zero time.
type instant struct{ into *time.Time }

func (i instant) ScanTimestamptz(value pgtype.Timestamptz) error {
	*i.into = value.Time
	return nil
}

// nullable is the parameter for an instant that is NULL when zero.
func nullable(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }

// only names the one column of a row.
func only[T any](value *T) []any { return []any{value} }
