package api

import (
	"context"
	"net/http"

	"github.com/kilnhost/kiln/tenants"
)

func (a *api) tenantRoutes() {
	register(a, route{id: "tenant-create", method: http.MethodPost, path: "/v1/tenants", role: roleOperator, summary: "Create a tenant"},
		func(ctx context.Context, in *struct{ Body tenants.CreateRequest }) (tenants.Tenant, error) {
			return a.Control.CreateTenant(ctx, in.Body.Name)
		})

	register(a, route{id: "tenant-list", method: http.MethodGet, path: "/v1/tenants", role: roleOperator, summary: "List tenants"},
		func(ctx context.Context, in *Paged) (tenants.Page, error) { return a.Control.Tenants(ctx, in.Cursor) })

	register(a, route{id: "tenant-show", method: http.MethodGet, path: tenantPath, role: roleRead, summary: "Describe a tenant and its settings"},
		func(ctx context.Context, in *OfTenant) (tenants.Tenant, error) {
			return a.Control.Tenant(ctx, in.Tenant)
		})

	register(a, route{id: "tenant-update", method: http.MethodPatch, path: tenantPath, role: roleOperator,
		summary: "Merge a part of the settings over a tenant's own; a null removes a domain"},
		func(ctx context.Context, in *struct {
			OfTenant
			Body tenants.Patch
		}) (tenants.Tenant, error) {
			return a.Control.PatchTenant(ctx, in.Tenant, in.Body)
		})

	register(a, route{id: "tenant-suspend", method: http.MethodPost, path: tenantPath + "/suspend", role: roleOperator,
		summary: "Stop a tenant's code and refuse its tokens; its data stays"},
		func(ctx context.Context, in *OfTenant) (tenants.Tenant, error) {
			return a.Control.SetTenantState(ctx, in.Tenant, tenants.Suspended)
		})

	register(a, route{id: "tenant-resume", method: http.MethodPost, path: tenantPath + "/resume", role: roleOperator, summary: "Resume a suspended tenant"},
		func(ctx context.Context, in *OfTenant) (tenants.Tenant, error) {
			return a.Control.SetTenantState(ctx, in.Tenant, tenants.Active)
		})

	register(a, route{id: "tenant-delete", method: http.MethodDelete, path: tenantPath, role: roleOperator,
		summary: "Begin to remove a tenant with all its data"},
		func(ctx context.Context, in *OfTenant) (tenants.Tenant, error) {
			return a.Control.DeleteTenant(ctx, in.Tenant)
		})
}
