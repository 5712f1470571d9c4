package sqlite

import (
	"database/sql"
	"time"
)

// micros is the stored form of an instant. The zero time is NULL.
func micros(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMicro()
}

// instant scans what [micros] stored.
type instant struct{ into *time.Time }

func (i instant) Scan(value any) error {
	var stored sql.NullInt64
	if err := stored.Scan(value); err != nil {
		return err
	}
	*i.into = time.Time{}
	if stored.Valid {
		*i.into = time.UnixMicro(stored.Int64).UTC()
	}
	return nil
}

// blob keeps a nil slice from being stored as NULL.
func blob(b []byte) []byte {
	if b == nil {
		return []byte{}
	}
	return b
}
