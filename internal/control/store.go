// Package control keeps what hosts know besides tenants' data: the tenants themselves, their
// plugins' versions, and guests' logs.
package control

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// Store is what the control plane needs of a database. The rules of package driver apply.
type Store interface {
	driver.Store
	TenantStore
	VersionStore
	LogStore
	UsageStore
	SurveyStore
	ActivityStore
}

// TenantStore keeps tenants. A migration creates the default one.
type TenantStore interface {
	// ChangeTenant locks a tenant, which is deleted if it never existed, and stores what change makes of
	// it under a revision above every committed one. Change may run again.
	ChangeTenant(ctx context.Context, name string, change func(*tenants.Tenant) error) error
	// Tenants lists those that are not deleted in name order, starting at from.
	Tenants(ctx context.Context, from string, limit int) ([]StoredTenant, error)
	// Lineage is never zero. It changes whenever the store may have lost commits, as in a failover.
	Lineage(ctx context.Context) (int64, error)
	// TenantChanges returns the tenants whose revision is above after, in order of revision.
	TenantChanges(ctx context.Context, after int64, limit int) ([]StoredTenant, error)
}

// StoredTenant is a tenant's row.
type StoredTenant struct {
	tenants.Tenant
	Revision int64
}

// VersionStore keeps plugins and their versions.
type VersionStore interface {
	// AddVersion stores an inactive version under the plugin's next number, with the files that the
	// tenant does not have yet. Numbers are not used again after the plugin is deleted.
	AddVersion(ctx context.Context, tenant, plugin string, spec []byte, files map[string][]byte) (number int, err error)
	// Activate applies all of an activation or none of it, and gives the plugin a revision above
	// every committed one. It fails with [NoVersion] or [QueueTaken], or if a schedule is another's.
	Activate(ctx context.Context, activation Activation) error
	// PruneVersions deletes a plugin's versions but the newest keep, the active one, the one before that
	// and the canary, with the files that no other version has.
	PruneVersions(ctx context.Context, tenant, plugin string, keep int) error
	// Versions lists a plugin's versions, newest first, starting at the number from.
	Versions(ctx context.Context, tenant, plugin string, from, limit int) ([]StoredVersion, error)
	// Plugins lists the plugins that have versions in name order, starting at from.
	Plugins(ctx context.Context, tenant, from string, limit int) ([]plugins.Plugin, error)
	// File returns the content stored under a digest.
	File(ctx context.Context, tenant, digest string) (content []byte, found bool, err error)
	// Changes returns the active version of each plugin whose revision is above after, in order of
	// revision. A plugin with no active version has the number 0.
	Changes(ctx context.Context, after int64, limit int) ([]StoredVersion, error)
}

// StoredVersion is a version's row.
type StoredVersion struct {
	Tenant, Plugin string
	Number         int
	Active         bool
	// Revision is the plugin's.
	Revision  int64
	CreatedAt time.Time
	// Spec is the JSON of the manifest and the list of files.
	Spec []byte
	// Canary is the plugin's. In a change, CanarySpec is its spec.
	Canary     Canary
	CanarySpec []byte
}

// Canary is a version that gets a percentage of a plugin's calls. Its zero value is none.
type Canary struct{ Number, Percent int }

// Activation switches a plugin to a version, together with all that its manifest keeps in the store.
type Activation struct {
	Tenant, Plugin string
	// Number 0 deletes the plugin: its versions, and the files that no other plugin has.
	Number int
	Canary Canary
	// Queues become the plugin's, with these policies. Those that it gives up get the default policy.
	Queues map[string]driver.Policy
	// Schedules replace the plugin's, by rules.DeclareSchedules.
	Schedules []driver.NewSchedule
}

// NoVersion is the error for a version that does not exist, or with number 0, a plugin.
func NoVersion(plugin string, number int) error {
	if number == 0 {
		return fault.New(fault.NotFound, "there is no plugin %q; `kiln plugin list` shows them", plugin)
	}
	return fault.New(fault.NotFound, "plugin %q has no version %d; `kiln plugin versions %s` shows them", plugin, number, plugin)
}

// QueueTaken is the error for a queue that another plugin consumes.
func QueueTaken(queue, consumer string) error {
	return fault.New(fault.Precondition,
		"queue %q is consumed by plugin %q, and a queue has one consumer: use another queue, or deploy %s without it first",
		queue, consumer, consumer)
}

// LogStore keeps guests' logs. Each tenant's entries are numbered from 1, without gaps and in the
// order of their commits, so a reader that follows the numbers misses none.
type LogStore interface {
	AppendLogs(ctx context.Context, tenant string, entries []StoredLog) error
	// Logs returns the tenant's last number, and the matching entries up to it.
	Logs(ctx context.Context, tenant string, filter LogFilter) (entries []StoredLog, last int64, err error)
	// PruneLogs deletes up to limit entries that are past the retention, and returns how many.
	PruneLogs(ctx context.Context, retention LogRetention, limit int) (int, error)
}

// StoredLog is a log entry's row.
type StoredLog struct {
	Number int64
	// Level is an index into [plugins.LogLevels].
	Level                      int
	Plugin, Call, Job, Request string
	// Entry is the JSON of the whole entry.
	Entry []byte
}

// LogFilter selects entries. Empty strings match everything.
type LogFilter struct {
	Plugin, Call, Job, Request string
	Level                      int
	After, Before              int64
	// Newest takes the limit from the end, and returns the entries newest first.
	Newest bool
	Limit  int
}

// LogRetention is how much of each tenant's log is kept.
type LogRetention struct {
	Age time.Duration
	// Bytes counts the entries' JSON.
	Bytes int64
}
