package control

import (
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/tenants"
)

// AddNewQuotas gives settings the quotas that release 1 did not store. Each is the default, or none for the tenant
// that starts without quotas.
func AddNewQuotas(tenant string, settings *tenants.Settings) {
	if tenant == tenants.Default {
		return
	}
	defaults := tenants.DefaultSettings().Quota
	settings.Quota.Queues = defaults.Queues
	settings.Quota.StreamPartitions = defaults.StreamPartitions
}

// SettingsColumn reads a tenant's stored settings. Tenant must have its value by then, so a query selects it first.
type SettingsColumn struct {
	Tenant   *string
	Settings *tenants.Settings
}

// Scan implements sql.Scanner. A quota that is stored, even as 0, replaces its default.
func (c SettingsColumn) Scan(stored any) error {
	AddNewQuotas(*c.Tenant, c.Settings)
	return driver.Document{Value: c.Settings}.Scan(stored)
}
