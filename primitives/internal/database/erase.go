package database

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/kilnhost/kiln/internal/driver"
)

// Erase detaches at most limit of a tenant's databases, whose data stays, and removes its file. It returns
// how many of those there were.
func (d *Databases) Erase(ctx context.Context, tenant string, limit int) (erased int, err error) {
	attached, err := d.Env.Store.Attachments(ctx, driver.DatabaseName{Tenant: tenant}, limit)
	for _, a := range attached {
		if a.Tenant == tenant && err == nil {
			_, err = d.Detach(ctx, a.DatabaseName)
			d.pool.closeIdle(attachedDatabase(a).Location)
			erased++
		}
	}
	d.cached().Delete(driver.DatabaseName{Tenant: tenant})
	if err != nil || d.folder == "" {
		return erased, err
	}
	file := d.file(tenant)
	err = d.pool.without(ctx, file.Location, func() error {
		// The database goes last, or a new one could take up its log.
		for _, suffix := range []string{"-wal", "-shm", "-journal", ""} {
			if err := os.Remove(file.Address + suffix); err == nil {
				erased++
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
	return erased, err
}

// without runs fn while no connection to a database is open.
func (p *pool) without(ctx context.Context, at driver.Location, fn func() error) error {
	line := p.join(at, 1)
	defer p.join(at, -1)
	for _, tokens := range []chan struct{}{line.lent, line.measuring} {
		for range cap(tokens) {
			select {
			case tokens <- struct{}{}:
				defer func() { <-tokens }()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	p.closeIdle(at)
	return fn()
}

func (p *pool) closeIdle(at driver.Location) {
	for conn, ok := p.takeIdle(at); ok; conn, ok = p.takeIdle(at) {
		conn.Close()
	}
}
