package client

import (
	"context"
	"net/http"

	"github.com/kilnhost/kiln/tenants"
)

// Usage returns a page of the tenant's usage.
func (t *Tenant) Usage(ctx context.Context, query tenants.UsageQuery) (tenants.UsagePage, error) {
	return post[tenants.UsagePage](ctx, t, "usage/read", query)
}

// Usage returns a page of every tenant's usage.
func (c *Client) Usage(ctx context.Context, query tenants.UsageQuery) (tenants.UsagePage, error) {
	return exchange[tenants.UsagePage](ctx, c, http.MethodPost, "/v1/usage/read", query)
}

// Activity returns the tenant's recent calls, failures, latency and backlog.
func (t *Tenant) Activity(ctx context.Context, query tenants.ActivityQuery) (tenants.Activity, error) {
	return post[tenants.Activity](ctx, t, "activity/read", query)
}
