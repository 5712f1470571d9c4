package control

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// TransferStore reads and writes a tenant's rows wholesale, by SQL that both stores understand. The name
// of a table starts with "kiln.", and parameters are $1, $2 and so on. An instant is a time.Time, of which
// the zero is NULL.
type TransferStore interface {
	// Snapshot runs read on one state of the store, for as long as that takes. Read must not use the
	// store in any other way.
	Snapshot(ctx context.Context, read func(Snapshot) error) error
	// Load runs the statements in one transaction. It fails with [ImportEnded] unless that incarnation of
	// the tenant is being imported, and with [Contradiction] if a constraint refuses a row.
	Load(ctx context.Context, tenant *tenants.Tenant, statements []Statement) error
}

// Snapshot scans each row of a query into dest, and then calls visit, which must make no query.
type Snapshot func(query string, args, dest []any, visit func() error) error

// Statement is for [TransferStore.Load].
type Statement struct {
	SQL string
	// SQLite, unless it is empty, is what SQLite runs instead.
	SQLite string
	Args   []any
}

// ImportEnded is the error for a write of an import that has been given up.
func ImportEnded(name string) error {
	return fault.New(fault.Precondition, "the import of tenant %q was given up: the tenant was deleted, or this host was silent for too long", name)
}

// Contradiction is the error for rows that the store's constraints refuse.
func Contradiction(cause error) error {
	return fault.Wrap(fault.Invalid, cause, "a record is repeated, or lacks a value that it needs: %.300v", cause)
}

// BeingImported is the error for any use of a tenant before its import has finished.
func BeingImported(name string) error {
	return fault.New(fault.Precondition, "tenant %q is being imported; wait for that to finish", name)
}

// ImportLease is how long an import outlasts the last sign of its host.
const ImportLease = 30 * time.Second

// ImportKey exists for as long as a host is importing the tenant.
func ImportKey(tenant string) driver.Key {
	return driver.Key{Tenant: driver.HostSpace(tenant), Name: "import"}
}

// RenewImport shows that this host is still importing a tenant.
func (p *Plane) RenewImport(ctx context.Context, name string) error {
	_, err := p.store.WriteKey(ctx, driver.KeyWrite{Key: ImportKey(name), Op: driver.SetKey, TTL: ImportLease})
	return err
}

// BeginImport makes a tenant that does not serve, of a name that is free or of the default tenant, which the
// caller has found empty. It also returns what had the name.
func (p *Plane) BeginImport(ctx context.Context, name string) (tenant, before tenants.Tenant, err error) {
	if err := p.RenewImport(ctx, name); err != nil {
		return tenant, before, err
	}
	tenant, err = p.changeTenant(ctx, name, func(t *tenants.Tenant) error {
		if before = *t; t.State == tenants.Deleted {
			t.Settings = tenants.DefaultSettings()
			t.Quota = tenants.Quota{}
		} else if err := CheckImportable(t); err != nil {
			return err
		}
		t.State, t.CreatedAt = tenants.Importing, time.Now().UTC().Truncate(time.Microsecond)
		return nil
	})
	return tenant, before, err
}

// CheckImportable refuses to import over any tenant but the default one.
func CheckImportable(t *tenants.Tenant) error {
	switch {
	case t.State == tenants.Deleting:
		return BeingDeleted(t.Name)
	case t.State == tenants.Importing:
		return BeingImported(t.Name)
	case t.Name != tenants.Default:
		return fault.New(fault.Precondition, "tenant %q exists already, and an import overwrites nothing; delete it, or choose another name with --tenant", t.Name)
	}
	return nil
}

// EndImport changes a tenant that is still being imported, or fails with [ImportEnded].
func (p *Plane) EndImport(ctx context.Context, tenant *tenants.Tenant, change func(*tenants.Tenant)) error {
	_, err := p.changeTenant(ctx, tenant.Name, func(t *tenants.Tenant) error {
		if t.State != tenants.Importing || !t.CreatedAt.Equal(tenant.CreatedAt) {
			return ImportEnded(tenant.Name)
		}
		change(t)
		return nil
	})
	return err
}

// AbandonImport hands what an import has written to the hosts' purge.
func (p *Plane) AbandonImport(ctx context.Context, tenant *tenants.Tenant) error {
	return p.EndImport(ctx, tenant, func(t *tenants.Tenant) { t.State = tenants.Deleting })
}

// AbandonIfSilent abandons an import whose host has gone, and reports whether it did.
func (p *Plane) AbandonIfSilent(ctx context.Context, tenant *tenants.Tenant) (bool, error) {
	key := ImportKey(tenant.Name)
	lease, err := p.store.ReadKeys(ctx, key.Tenant, []string{key.Name}, driver.NoValues)
	if err != nil || len(lease) > 0 {
		return false, err
	}
	err = p.AbandonImport(ctx, tenant)
	return err == nil, err
}

// AnnounceImport tells every host of a tenant that has begun to serve, and returns once this one knows.
func (p *Plane) AnnounceImport(ctx context.Context) {
	_ = p.Roster.Sync(ctx) // If this fails, the next poll has it.
	for _, channel := range []string{tenantsChannel, changesChannel, driver.ScheduleChannel} {
		p.store.Notify(channel, "")
	}
}
