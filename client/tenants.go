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
