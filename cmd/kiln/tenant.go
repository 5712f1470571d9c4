package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/fault"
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
		c.verb("suspend NAME", "Stop a tenant's code and refuse its tokens; its data stays", func(in *invocation) error {
			tenant, err := in.host.SuspendTenant(in.ctx, in.args[0])
			if err != nil {
				return err
			}
			return in.say(tenant, "Suspended tenant %s.", tenant.Name)
		}),
		c.verb("resume NAME", "Resume a suspended tenant", func(in *invocation) error {
			tenant, err := in.host.ResumeTenant(in.ctx, in.args[0])
			if err != nil {
				return err
			}
			return in.say(tenant, "Resumed tenant %s.", tenant.Name)
		}),
		c.deleteTenantCommand(),
	)
}

func (c *cli) deleteTenantCommand() *cobra.Command {
	var wait bool
	cmd := c.verb("delete NAME", "Remove a tenant with all its data, for good", func(in *invocation) error {
		tenant, err := in.host.DeleteTenant(in.ctx, in.args[0])
		if err != nil {
			return err
		}
		if !wait {
			return in.say(tenant, "Deleting tenant %s. It leaves `kiln tenant list` when all its data has gone.", tenant.Name)
		}
		for now := tenant; now.State == tenants.Deleting; {
			time.Sleep(250 * time.Millisecond)
			if now, err = in.host.ShowTenant(in.ctx, tenant.Name); err != nil && !errors.Is(err, fault.NotFound) {
				return fmt.Errorf("the deletion goes on, but its end cannot be awaited: %w", err)
			}
		}
		tenant.State = tenants.Deleted
		return in.say(tenant, "Deleted tenant %s.", tenant.Name)
	})
	cmd.Flags().BoolVar(&wait, "wait", false, "return when all its data has gone")
	return cmd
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
