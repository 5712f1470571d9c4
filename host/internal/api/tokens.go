package api

import (
	"context"
	"net/http"

	"github.com/kilnhost/kiln/tenants"
)

// OfToken is embedded in the input of a route that acts on one token.
type OfToken struct {
	// Token is not named ID, so that a secret which was given by mistake stays out of the audit log.
	Token string `path:"id"`
}

func (a *api) tokenRoutes() {
	const operators, own = "/v1/tokens", tenantPath + "/tokens"
	register(a, route{id: "token-show", method: http.MethodGet, path: "/v1/token", role: roleRead, summary: "Describe the request's own token"},
		func(ctx context.Context, _ *struct{}) (tenants.Token, error) { return *caller(ctx), nil })

	register(a, route{id: "token-create-operator", method: http.MethodPost, path: operators, role: roleOperator, summary: "Make an operator's token"},
		func(ctx context.Context, in *struct{ Body tenants.TokenRequest }) (tenants.NewToken, error) {
			return a.Control.CreateToken(ctx, "", caller(ctx).ID, in.Body)
		})
	register(a, route{id: "token-list-operator", method: http.MethodGet, path: operators, role: roleOperator, summary: "List operators' tokens"},
		func(ctx context.Context, in *Paged) (tenants.TokenPage, error) {
			return a.Control.Tokens(ctx, "", in.Cursor)
		})
	register(a, route{id: "token-revoke-operator", method: http.MethodDelete, path: operators + "/{id}", role: roleOperator, summary: "Revoke an operator's token"},
		func(ctx context.Context, in *OfToken) (tenants.Token, error) {
			return a.Control.RevokeToken(ctx, "", in.Token)
		})

	register(a, route{id: "token-create", method: http.MethodPost, path: own, role: roleAdmin, summary: "Make a token for a tenant"},
		func(ctx context.Context, in *struct {
			OfTenant
			Body tenants.TokenRequest
		}) (tenants.NewToken, error) {
			return a.Control.CreateToken(ctx, in.Tenant, caller(ctx).ID, in.Body)
		})
	register(a, route{id: "token-list", method: http.MethodGet, path: own, role: roleAdmin, summary: "List a tenant's tokens"},
		func(ctx context.Context, in *struct {
			OfTenant
			Paged
		}) (tenants.TokenPage, error) {
			return a.Control.Tokens(ctx, in.Tenant, in.Cursor)
		})
	register(a, route{id: "token-revoke", method: http.MethodDelete, path: own + "/{id}", role: roleAdmin, summary: "Revoke a tenant's token"},
		func(ctx context.Context, in *struct {
			OfTenant
			OfToken
		}) (tenants.Token, error) {
			return a.Control.RevokeToken(ctx, in.Tenant, in.Token)
		})
}
