package plugins

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/kilnhost/kiln/primitives/fault"
)

// MigrationsFolder is beside the manifest, and has the SQL files that are applied at deploy.
const MigrationsFolder = "migrations"

// IsMigration reports whether a file of an upload is a migration. Hidden files, which editors leave, are not.
func IsMigration(name string) bool {
	folder, file := path.Split(name)
	return folder == MigrationsFolder+"/" && strings.EqualFold(path.Ext(file), ".sql") && !strings.HasPrefix(file, ".")
}

// loadMigrations adds a plugin's migrations to files.
func loadMigrations(folder fs.FS, files map[string][]byte) error {
	entries, err := fs.ReadDir(folder, MigrationsFolder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(MigrationsFolder, entry.Name())
		if nested, _ := fs.Glob(folder, name+"/*.sql"); entry.IsDir() && len(nested) > 0 {
			return fault.New(fault.Invalid, "%s would not be applied; put migrations directly in %s/", nested[0], MigrationsFolder)
		}
		if IsMigration(name) {
			if files[name], err = readFile(folder, name); err != nil {
				return err
			}
		}
	}
	return nil
}
