package database

import (
	"context"
	"errors"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Size returns the bytes of a tenant's own database, which are 0 if it has none. It makes no file.
//
// On SQLite they are the pages in use, and the part of the write-ahead log that open readers hold back.
// On PostgreSQL they are the database's files, less those of an empty database.
func (d *Databases) Size(ctx context.Context, tenant string) (int64, error) {
	db, err := d.Find(ctx, driver.DatabaseName{Tenant: tenant})
	if errors.Is(err, fault.NotConfigured) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, d.Limits.StatementTime)
	defer cancel()
	return d.pool.measure(ctx, db)
}

// measure does not queue with the tenant's sessions, or a tenant could hide its size by holding every connection.
func (p *pool) measure(ctx context.Context, db Database) (int64, error) {
	line := p.join(db.Location, 1)
	defer p.join(db.Location, -1)
	select {
	case line.measuring <- struct{}{}:
		defer func() { <-line.measuring }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if db.Unmade() {
		return 0, nil
	}
	conn, err := p.connect(ctx, db.Location)
	if err != nil {
		return 0, err
	}
	defer p.trim()
	defer p.keep(conn, db.Location)
	return conn.Size(ctx)
}
