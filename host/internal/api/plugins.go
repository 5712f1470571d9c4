package api

import (
	"context"
	"io"
	"mime/multipart"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	uploadTimeout = 10 * time.Minute
	// uploadCopies is how often an upload is held: as it is read, and as it is sent to the compiler or the store.
	uploadCopies = 3
)

// OfPlugin is embedded in the input of a route that acts on one plugin.
type OfPlugin struct {
	OfTenant
	Plugin string `path:"plugin"`
}

// OfVersion is embedded in the input of a route that acts on one version.
type OfVersion struct {
	OfPlugin
	Number int `path:"number" minimum:"1"`
}

type uploadInput struct {
	OfTenant
	Activate bool `query:"activate" default:"true" doc:"With false, the version is stored and does not serve."`
	form     *multipart.Reader
}

// Resolve leaves the body to be streamed, where Huma would spool all of it before any bound is checked.
func (in *uploadInput) Resolve(ctx huma.Context) []error {
	_ = ctx.SetReadDeadline(time.Now().Add(uploadTimeout))
	request := humaecho.UnwrapV4(ctx).Request()
	request.Body = io.NopCloser(meter.Reader(ctx.Context(), request.Body, uploadCopies))
	in.form, _ = request.MultipartReader()
	return nil
}

func (a *api) pluginRoutes() {
	const (
		all     = tenantPath + "/plugins"
		plugin  = all + "/{plugin}"
		version = plugin + "/versions/{number}"
	)
	form := &huma.RequestBody{
		Description: "A field for each file, named by its path: kiln.toml, and the module that it names.",
		Content: map[string]*huma.MediaType{"multipart/form-data": {Schema: &huma.Schema{
			Type: huma.TypeObject, AdditionalProperties: &huma.Schema{Type: huma.TypeString, Format: "binary"},
		}}},
	}
	register(a, route{id: "plugin-deploy", method: http.MethodPost, path: all, role: roleDeploy, body: form,
		summary: "Upload a version, and return once it serves"}, a.deploy)

	register(a, route{id: "plugin-list", method: http.MethodGet, path: all, role: roleRead, summary: "List plugins"},
		func(ctx context.Context, in *struct {
			OfTenant
			Paged
		}) (plugins.Page, error) {
			return a.Control.Plugins(ctx, in.Tenant, in.Cursor)
		})

	register(a, route{id: "plugin-delete", method: http.MethodDelete, path: plugin, role: roleDeploy,
		summary: "Delete a plugin with its versions; the tenant's data stays"},
		func(ctx context.Context, in *OfPlugin) (done, error) {
			return done{}, a.Catalog.Delete(ctx, in.Tenant, in.Plugin)
		})

	register(a, route{id: "plugin-versions", method: http.MethodGet, path: plugin + "/versions", role: roleRead, summary: "List a plugin's versions"},
		func(ctx context.Context, in *struct {
			OfPlugin
			Paged
		}) (plugins.VersionPage, error) {
			return a.Control.Versions(ctx, in.Tenant, in.Plugin, in.Cursor)
		})

	register(a, route{id: "plugin-activate", method: http.MethodPost, path: version + "/activate", role: roleDeploy,
		summary: "Switch to a version, and return once it serves"},
		func(ctx context.Context, in *OfVersion) (plugins.Version, error) {
			return a.Catalog.Activate(ctx, in.Tenant, in.Plugin, in.Number)
		})

	register(a, route{id: "plugin-canary", method: http.MethodPost, path: version + "/canary", role: roleDeploy,
		summary: "Give a version a percentage of the calls, until the next switch"},
		func(ctx context.Context, in *struct {
			OfVersion
			Body plugins.CanaryRequest
		}) (plugins.Version, error) {
			return a.Catalog.Canary(ctx, in.Tenant, in.Plugin, in.Number, in.Body.Percent)
		})

	register(a, route{id: "plugin-rollback", method: http.MethodPost, path: plugin + "/rollback", role: roleDeploy,
		summary: "End the canary or, without one, switch to the version that served before"},
		func(ctx context.Context, in *OfPlugin) (plugins.Version, error) {
			return a.Catalog.Rollback(ctx, in.Tenant, in.Plugin)
		})

	register(a, route{id: "plugin-call", method: http.MethodPost, path: version + "/call", role: roleDeploy,
		summary: "Call a version, active or not, as a test"},
		func(ctx context.Context, in *struct {
			OfVersion
			Body plugins.TrialRequest
		}) (plugins.TrialResult, error) {
			version, err := a.Catalog.Version(ctx, in.Tenant, in.Plugin, in.Number)
			if err != nil {
				return plugins.TrialResult{}, err
			}
			defer version.Release()
			return a.Calls.Trial(ctx, version, in.Body)
		})

	register(a, route{id: "logs-read", method: http.MethodPost, path: tenantPath + "/logs/read", role: roleRead, summary: "Read guests' logs"},
		func(ctx context.Context, in *struct {
			OfTenant
			Body plugins.LogQuery
		}) (plugins.LogPage, error) {
			// Whoever has just made a call on this host expects to see it. The read reports an outage.
			_ = a.Journal.Flush(context.WithoutCancel(ctx))
			return a.Control.Logs(ctx, in.Tenant, in.Body)
		})
}

func (a *api) deploy(ctx context.Context, in *uploadInput) (plugins.Version, error) {
	if in.form == nil {
		return plugins.Version{}, fault.New(fault.Invalid,
			"an upload is a multipart form, as from: curl -F kiln.toml=@kiln.toml -F app.wasm=@app.wasm")
	}
	upload, err := plugins.ReadForm(in.form)
	if err != nil {
		return plugins.Version{}, err
	}
	return a.Catalog.Deploy(ctx, in.Tenant, upload, in.Activate)
}
