package outbox

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/database"
)

// Directory tells a relay where to look, and when. It is for Kiln's own host, and no part of the
// compatible API.
type Directory struct{ databases *database.Databases }

// NewDirectory is for package primitives.
func NewDirectory(databases *database.Databases) Directory { return Directory{databases} }

// List returns every database that may have an outbox, and whether others than this process can write to it.
func (d Directory) List(ctx context.Context) (map[driver.DatabaseName]bool, error) {
	all, err := d.databases.All(ctx)
	shared := map[driver.DatabaseName]bool{}
	for name, db := range all {
		shared[name] = db.Dialect == driver.Postgres
	}
	return shared, err
}

// OnChange calls hint, which must not block, when the list may have changed.
func (d Directory) OnChange(hint func()) (stop func()) { return d.databases.OnAttach(hint) }

// OnWrite calls hint, which must not block, after each commit that this process makes in a tenant's own
// database. It is likely to have added to the outbox if a statement named that.
func (d Directory) OnWrite(hint func(tenant string, likely bool)) (stop func()) {
	named := d.databases.Writes.Listen(database.WroteOutbox, func(tenant string) { hint(tenant, true) }, nil)
	other := d.databases.Writes.Listen(database.Wrote, func(tenant string) { hint(tenant, false) }, nil)
	return func() {
		named()
		other()
	}
}
