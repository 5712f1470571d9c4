package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/tenants"
)

// tenantPath starts every route that acts on one tenant.
const tenantPath = "/v1/tenants/{tenant}"

const (
	// maxBodyBytes bounds a JSON body. It leaves room for a batch, and for the escaping of bytes.
	maxBodyBytes    = 32 << 20
	bodyReadTimeout = time.Minute
	// dataTimeout bounds a data operation. It is longer than any wait that one may ask for.
	dataTimeout = 6 * time.Minute
)

// role is the least that a route's caller must have. All but read and data are audited, unless the
// method is GET or the verb is "read".
type role = tenants.Role

const (
	roleOperator = tenants.RoleOperator // acts on the hosts, on more than one tenant, or beyond a tenant's bounds
	roleAdmin    = tenants.RoleAdmin    // changes how a tenant's primitives behave, or who may use them
	roleDeploy   = tenants.RoleDeploy   // changes or calls a tenant's code
	roleData     = tenants.RoleData     // changes a tenant's data, or makes a credential for it
	roleRead     = tenants.RoleRead     // changes nothing
)

// route describes an operation. Its id starts with its noun, as in "kv-get".
type route struct {
	id, method, path string
	role             role
	summary          string
	// body documents a request body that the handler reads for itself.
	body *huma.RequestBody
}

// OfTenant is embedded in the input of a route under tenantPath. Huma needs the name exported.
type OfTenant struct {
	Tenant string `path:"tenant" example:"default"`
}

type output[Body any] struct{ Body Body }

// register adds a route whose result is a JSON body.
func register[In, Result any](a *api, r route, handle func(context.Context, *In) (Result, error)) {
	huma.Register(a.huma, a.operation(r), func(ctx context.Context, in *In) (*output[Result], error) {
		m := meterOf(ctx)
		m.decoded()
		result, err := handle(ctx, in)
		err = m.explain(err)
		conclude(ctx, in, result, err)
		if err == nil {
			err = m.prepareToEncode(ctx, r)
		}
		if err != nil {
			return nil, a.failure(r.id, err)
		}
		return &output[Result]{result}, nil
	})
	if r.body != nil { // Told of it any earlier, Huma would read the body itself.
		item := a.huma.OpenAPI().Paths[r.path]
		map[string]*huma.Operation{http.MethodPost: item.Post, http.MethodPut: item.Put}[r.method].RequestBody = r.body
	}
}

func (a *api) operation(r route) huma.Operation {
	a.routes[r.id] = r
	noun, _, _ := strings.Cut(r.id, "-")
	return huma.Operation{
		OperationID: r.id, Method: r.method, Path: r.path, Summary: r.summary, Tags: []string{noun},
		MaxBodyBytes: -1, BodyReadTimeout: -1, // See readJSON.
		Security:   []map[string][]string{{"token": {}}},
		Extensions: map[string]any{"x-role": r.role},
		Responses:  map[string]*huma.Response{"default": a.errorResponse()},
	}
}

// data adds POST /v1/tenants/{tenant}/NOUN/VERB for a method of a primitive's handle.
func data[Handle, Request, Result any](a *api, of func(*primitives.Tenant) Handle, path string, role role, summary string,
	call func(Handle, context.Context, Request) (Result, error),
) {
	type input struct {
		OfTenant
		Body Request
	}
	r := route{id: strings.ReplaceAll(path, "/", "-"), method: http.MethodPost, path: tenantPath + "/" + path, role: role, summary: summary}
	register(a, r, func(ctx context.Context, in *input) (Result, error) {
		ctx, cancel := context.WithTimeout(ctx, dataTimeout)
		defer cancel()
		return call(of(a.Backend.Tenant(in.Tenant)), ctx, in.Body)
	})
}

// done is the result of an operation that has none.
type done struct{}

// action adapts a method that returns only an error.
func action[Handle, Request any](call func(Handle, context.Context, Request) error) func(Handle, context.Context, Request) (done, error) {
	return func(h Handle, ctx context.Context, request Request) (done, error) {
		return done{}, call(h, ctx, request)
	}
}

// batch adapts a method that takes a slice.
func batch[Handle, Item, Result any](call func(Handle, context.Context, []Item) (Result, error)) func(Handle, context.Context, bodies.Batch[Item]) (Result, error) {
	return func(h Handle, ctx context.Context, body bodies.Batch[Item]) (Result, error) {
		return call(h, ctx, body.Items)
	}
}
