package main

import (
	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/tenants"
)

func (c *cli) tenantCommand() *cobra.Command {
	return noun("tenant", "Create and list tenants",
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
			}, "NAME CREATED", func(t tenants.Tenant) []any { return []any{t.Name, t.CreatedAt} })
		}),
	)
}
