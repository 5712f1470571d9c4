package api

import (
	"context"
	"net/http"

	"github.com/kilnhost/kiln/tenants"
)

func (a *api) activityRoutes() {
	register(a, route{id: "activity-read", method: http.MethodPost, path: tenantPath + "/activity/read", role: roleRead,
		summary: "Read a tenant's calls, failures, latency and backlog in the last hour"},
		func(ctx context.Context, in *struct {
			OfTenant
			Body tenants.ActivityQuery
		}) (tenants.Activity, error) {
			return a.Calls.Account(in.Tenant).Activity(ctx, in.Body)
		})
}
