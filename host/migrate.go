package host

import (
	"context"
	"path"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

// migrate applies a version's migrations to its tenant's database, before the version is activated.
func (h *Host) migrate(ctx context.Context, tenant string, version plugins.Version) error {
	var migrations []sqldb.Migration
	for _, file := range version.Files {
		if !plugins.IsMigration(file.Name) {
			continue
		}
		if most := h.backend.Limits().SQL.StatementBytes; file.Size > int64(most) {
			return fault.New(fault.Limit, "%.256s is %d bytes; the limit is %d, so split it", file.Name, file.Size, most)
		}
		content, err := h.control.File(ctx, tenant, file)
		if err != nil {
			return err
		}
		migrations = append(migrations, sqldb.Migration{Name: path.Base(file.Name), Content: content})
	}
	if len(migrations) == 0 {
		return nil
	}
	applied, err := h.backend.Tenant(tenant).SQL().Migrate(ctx, version.Plugin, migrations)
	if len(applied) > 0 {
		h.config.Logger.Info("applied migrations", "tenant", tenant, "plugin", version.Plugin, "files", applied)
	}
	return err
}
