package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/kilnhost/kiln/tenants"
)

// Token describes the token that this client sends.
func (c *Client) Token(ctx context.Context) (tenants.Token, error) {
	return exchange[tenants.Token](ctx, c, http.MethodGet, "/v1/token", nil)
}

// Tokens manages the operators' tokens, or one tenant's.
type Tokens struct {
	client *Client
	path   string
}

// OperatorTokens returns the tokens that may act on every tenant.
func (c *Client) OperatorTokens() Tokens { return Tokens{c, "/v1/tokens"} }

// Tokens returns the tenant's tokens.
func (t *Tenant) Tokens() Tokens { return Tokens{t.client, t.path + "/tokens"} }

// Create makes a token. Only this result has its secret.
func (t Tokens) Create(ctx context.Context, request tenants.TokenRequest) (tenants.NewToken, error) {
	return exchange[tenants.NewToken](ctx, t.client, http.MethodPost, t.path, request)
}

// List returns a page of the tokens that have not expired. The first page has the empty cursor.
func (t Tokens) List(ctx context.Context, cursor string) (tenants.TokenPage, error) {
	return exchange[tenants.TokenPage](ctx, t.client, http.MethodGet, t.path+"?cursor="+url.QueryEscape(cursor), nil)
}

// Revoke ends a token on every host within a second, and returns what it was.
func (t Tokens) Revoke(ctx context.Context, id string) (tenants.Token, error) {
	return exchange[tenants.Token](ctx, t.client, http.MethodDelete, t.path+"/"+url.PathEscape(id), nil)
}
