package api

import (
	"context"
	"net/http"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

func (a *api) usageRoutes() {
	read := func(ctx context.Context, tenant string, query tenants.UsageQuery) (tenants.UsagePage, error) {
		if !query.To.IsZero() && query.To.Before(query.From) {
			return tenants.UsagePage{}, fault.New(fault.Invalid, "to is before from; swap them")
		}
		// Earlier hours are those of a tenant that had the name before.
		if caller(ctx).Role != roleOperator {
			if created := a.Control.Roster.Get(tenant).CreatedAt; query.From.Before(created) {
				query.From = created
			}
		}
		// Whoever has just made a call on this host expects to see it. The read reports an outage.
		_ = a.Calls.FlushUsage(ctx)
		return a.Control.Usage(ctx, tenant, query)
	}
	register(a, route{id: "usage-read", method: http.MethodPost, path: tenantPath + "/usage/read", role: roleRead, summary: "Read a tenant's usage by hour and plugin"},
		func(ctx context.Context, in *struct {
			OfTenant
			Body tenants.UsageQuery
		}) (tenants.UsagePage, error) {
			return read(ctx, in.Tenant, in.Body)
		})
	register(a, route{id: "usage-read-all", method: http.MethodPost, path: "/v1/usage/read", role: roleOperator, summary: "Read every tenant's usage"},
		func(ctx context.Context, in *struct{ Body tenants.UsageQuery }) (tenants.UsagePage, error) {
			return read(ctx, "", in.Body)
		})
}
