package main

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/tenants"
)

func (c *cli) auditCommand() *cobra.Command {
	var all bool
	var limit int
	cmd := c.verb("audit", "List who changed what, newest first", func(in *invocation) error {
		return list(in, limit, func(cursor string) (_ []tenants.AuditEntry, _ string, err error) {
			var page tenants.AuditPage
			if all {
				page, err = in.host.Audit(in.ctx, c.tenantName, cursor)
			} else {
				page, err = in.tenant.Audit(in.ctx, cursor)
			}
			return page.Entries, page.Cursor, err
		}, "TIME TENANT TOKEN NAME ROLE OPERATION OUTCOME TARGET", func(e tenants.AuditEntry) []any {
			var target []string
			for _, key := range slices.Sorted(maps.Keys(e.Target)) {
				name := e.Target[key]
				target = append(target, key+"="+either(strings.ContainsAny(name, ` ="`), strconv.Quote(name), name))
			}
			return []any{e.At, e.Tenant, e.TokenID, e.TokenName, e.Role, e.Operation, e.Outcome, strings.Join(target, " ")}
		})
	})
	cmd.Flags().BoolVar(&all, "all", false, "for operators: the whole log, or with --tenant all of it under that name, deleted tenants included")
	limitFlag(cmd, &limit)
	return cmd
}
