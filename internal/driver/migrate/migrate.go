// Package migrate brings a store's schema up to date.
package migrate

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Up applies the pending files of the folder "migrations", and records them in table. It
// refuses a schema newer than those files. The caller keeps other hosts out meanwhile.
func Up(ctx context.Context, db *sql.DB, dialect goose.Dialect, table string, files fs.FS) error {
	folder, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, folder, goose.WithTableName(table), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if stored > known {
		return fault.New(fault.Precondition, "the store has schema version %d, newer than the %d that this Kiln knows: upgrade Kiln", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the schema from version %d to %d: %w", stored, known, err)
	}
	return nil
}

// Latest returns the version that the files of the folder "migrations" lead to.
func Latest(files fs.FS) int64 {
	names, _ := fs.Glob(files, "migrations/*.sql") // The files are embedded, and tests run them.
	version, _ := goose.NumericComponent(names[len(names)-1])
	return version
}
