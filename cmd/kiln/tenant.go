package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/tenants"
)

func (c *cli) tenantCommand() *cobra.Command {
	return noun("tenant", "Manage tenants",
		c.verb("create NAME", "Create a tenant", func(in *invocation) error {
			tenant, err := in.host.CreateTenant(in.ctx, in.args[0])
			if err != nil {
				return err
			}
			return in.say(tenant, "Created tenant %s. Act on it with --tenant %[1]s.", tenant.Name)
		}),
		c.verb("list", "List tenants", func(in *invocation) error {
			return list(in, 0, func(cursor string) ([]tenants.Tenant, string, error) {
				page, err := in.host.Tenants(in.ctx, cursor)
				return page.Tenants, page.Cursor, err
			}, "NAME STATE WEIGHT CREATED", func(t tenants.Tenant) []any { return []any{t.Name, t.State, t.Weight, t.CreatedAt} })
		}),
		c.verb("show [NAME]", "Show a tenant's state and settings", func(in *invocation) error {
			return in.showTenant(in.host.ShowTenant(in.ctx, cmp.Or(in.arg(0), in.tenantName)))
		}),
		c.verb("set NAME KEY=VALUE...", "Change the settings that `show` prints; domains.HOST=PLUGIN adds a host name", func(in *invocation) error {
			patch, err := parsePatch(in.args[1:])
			if err != nil {
				return err
			}
			return in.showTenant(in.host.UpdateTenant(in.ctx, in.args[0], patch))
		}),
	)
}

func (in *invocation) showTenant(tenant tenants.Tenant, err error) error {
	if err != nil {
		return err
	}
	lines := []any{"name", tenant.Name, "state", tenant.State, "created", tenant.CreatedAt}
	for _, setting := range tenantSettings(tenant.Settings) {
		lines = append(lines, setting.key, setting)
	}
	return in.describe(tenant, lines...)
}
