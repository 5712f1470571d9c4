package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// recheckEvery is how often a request that goes on, such as a subscription, is admitted again.
const recheckEvery = time.Second

var errWrongToken = fault.New(fault.Denied,
	"the token is missing, wrong, expired or revoked; send it as \"Authorization: Bearer …\", or give the CLI KILN_TOKEN")

// access is what a request asks for.
type access struct {
	route  route
	secret string
	// tenant is the one in the path, if the route has one.
	tenant string
}

func (r route) isOfTenant() bool { return strings.HasPrefix(r.path, tenantPath) }

type callerKey struct{}

// caller returns the token of a request.
func caller(ctx context.Context) *tenants.Token { return ctx.Value(callerKey{}).(*tenants.Token) }

// authorize runs before a route reads anything of its request.
func (a *api) authorize(ctx huma.Context, next func(huma.Context)) {
	asked := access{route: a.routes[ctx.Operation().OperationID], tenant: ctx.Param("tenant"), secret: bearer(ctx.Header("Authorization"))}
	request, cancel := context.WithCancel(ctx.Context())
	defer cancel()
	token, err := a.admit(request, asked)
	if err == nil {
		request, err = a.audit(context.WithValue(request, callerKey{}, token), humaecho.UnwrapV4(ctx), asked)
	} else if token != nil && errors.Is(err, fault.Denied) {
		a.auditRefusal(request, token, asked)
	}
	if err != nil {
		a.refuse(ctx, err)
		return
	}
	defer a.recheck(request, asked, cancel).Stop()
	next(huma.WithContext(ctx, request))
}

// admit returns the token if it is valid, whether or not it may do what is asked. A tenant's token learns
// nothing of any other tenant, not even whether it exists.
func (a *api) admit(ctx context.Context, asked access) (*tenants.Token, error) {
	token, err := a.verifier.Verify(ctx, asked.secret)
	if token == nil {
		return nil, cmp.Or[error](err, errWrongToken)
	}
	if token.Role == tenants.RoleOperator {
		return token, a.admitOperator(ctx, asked)
	}
	err = a.Control.CheckTenant(ctx, token.Tenant)
	switch state := a.Control.Roster.Get(token.Tenant).State; {
	case state == tenants.Deleting || state == tenants.Importing || errors.Is(err, fault.NotFound):
		return nil, errWrongToken
	case err != nil:
		return nil, err
	case state == tenants.Suspended:
		return nil, fault.New(fault.Denied, "tenant %q is suspended; only the operator can resume it", token.Tenant)
	case asked.route.isOfTenant() && asked.tenant != token.Tenant:
		return token, fault.New(fault.Denied, "the token is for tenant %q, and no other", token.Tenant)
	case !token.Role.Includes(asked.route.role):
		return token, fault.New(fault.Denied, "this needs a token with the role %s, and this one has %s", asked.route.role, token.Role)
	}
	return token, nil
}

// admitOperator keeps anything from being added to a tenant that is being deleted or imported.
func (a *api) admitOperator(ctx context.Context, asked access) error {
	if !asked.route.isOfTenant() {
		return nil
	}
	if err := a.Control.CheckTenant(ctx, asked.tenant); err != nil {
		return err
	}
	switch state := a.Control.Roster.Get(asked.tenant).State; {
	case asked.route.path == tenantPath:
	case state == tenants.Deleting:
		return control.BeingDeleted(asked.tenant)
	case state == tenants.Importing:
		return control.BeingImported(asked.tenant)
	}
	return nil
}

// recheck ends a request that would no longer be admitted. An outage ends none.
func (a *api) recheck(ctx context.Context, asked access, end func()) *time.Timer {
	return time.AfterFunc(recheckEvery, func() {
		for ctx.Err() == nil {
			if _, err := a.admit(ctx, asked); err != nil && !errors.Is(err, fault.Unavailable) {
				end()
			}
			select {
			case <-time.After(recheckEvery):
			case <-ctx.Done():
			}
		}
	})
}

func (a *api) refuse(ctx huma.Context, err error) {
	_ = a.refuseTo(humaecho.UnwrapV4(ctx), ctx.Operation().OperationID, err)
}

func (a *api) refuseTo(c echo.Context, operation string, err error) error {
	failure := a.failure(operation, err)
	status := failure.GetStatus()
	if errors.Is(err, errWrongToken) {
		c.Response().Header().Set("WWW-Authenticate", "Bearer")
		status = http.StatusUnauthorized
	}
	for name, values := range failure.GetHeaders() {
		c.Response().Header().Set(name, values[0])
	}
	return c.JSON(status, failure)
}
