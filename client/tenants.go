package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/kilnhost/kiln/tenants"
)

// CreateTenant makes a tenant.
func (c *Client) CreateTenant(ctx context.Context, name string) (tenants.Tenant, error) {
	return exchange[tenants.Tenant](ctx, c, http.MethodPost, "/v1/tenants", tenants.CreateRequest{Name: name})
}

// Tenants returns a page of tenants. The first page has the empty cursor.
func (c *Client) Tenants(ctx context.Context, cursor string) (tenants.Page, error) {
	return exchange[tenants.Page](ctx, c, http.MethodGet, "/v1/tenants?cursor="+url.QueryEscape(cursor), nil)
}

// ShowTenant returns a tenant with its settings.
func (c *Client) ShowTenant(ctx context.Context, name string) (tenants.Tenant, error) {
	return exchange[tenants.Tenant](ctx, c, http.MethodGet, c.Tenant(name).path, nil)
}

// UpdateTenant changes the settings that the patch names.
func (c *Client) UpdateTenant(ctx context.Context, name string, patch tenants.Patch) (tenants.Tenant, error) {
	return exchange[tenants.Tenant](ctx, c, http.MethodPatch, c.Tenant(name).path, patch)
}

// SuspendTenant stops a tenant's code and refuses its tokens. Its data stays.
func (c *Client) SuspendTenant(ctx context.Context, name string) (tenants.Tenant, error) {
	return post[tenants.Tenant](ctx, c.Tenant(name), "suspend", nil)
}

// ResumeTenant undoes [Client.SuspendTenant].
func (c *Client) ResumeTenant(ctx context.Context, name string) (tenants.Tenant, error) {
	return post[tenants.Tenant](ctx, c.Tenant(name), "resume", nil)
}

// DeleteTenant begins to remove a tenant with all its data, which cannot be undone. When the hosts have
// finished, [Client.ShowTenant] no longer finds it.
func (c *Client) DeleteTenant(ctx context.Context, name string) (tenants.Tenant, error) {
	return exchange[tenants.Tenant](ctx, c, http.MethodDelete, c.Tenant(name).path, nil)
}
