package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/kilnhost/kiln/tenants"
)

// Doctor returns a page of findings about the store, the other backends and every tenant.
func (c *Client) Doctor(ctx context.Context, request tenants.DoctorRequest) (tenants.Diagnosis, error) {
	query := url.Values{"patience": {request.Patience.String()}, "cursor": {request.Cursor}}
	return exchange[tenants.Diagnosis](ctx, c, http.MethodGet, "/v1/doctor?"+query.Encode(), nil)
}

// Doctor returns what is wrong or stuck in the tenant, in one page.
func (t *Tenant) Doctor(ctx context.Context, request tenants.DoctorRequest) (tenants.Diagnosis, error) {
	query := url.Values{"patience": {request.Patience.String()}}
	return exchange[tenants.Diagnosis](ctx, t.client, http.MethodGet, t.path+"/doctor?"+query.Encode(), nil)
}
