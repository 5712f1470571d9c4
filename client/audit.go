package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/kilnhost/kiln/tenants"
)

// Audit returns a page of the whole audit log, newest first. A tenant, if one is given, selects the
// entries under that name, those of deleted tenants included.
func (c *Client) Audit(ctx context.Context, tenant, cursor string) (tenants.AuditPage, error) {
	query := url.Values{"tenant": {tenant}, "cursor": {cursor}}
	return exchange[tenants.AuditPage](ctx, c, http.MethodGet, "/v1/audit?"+query.Encode(), nil)
}

// Audit returns a page of the changes to the tenant, newest first.
func (t *Tenant) Audit(ctx context.Context, cursor string) (tenants.AuditPage, error) {
	return exchange[tenants.AuditPage](ctx, t.client, http.MethodGet, t.path+"/audit?cursor="+url.QueryEscape(cursor), nil)
}
