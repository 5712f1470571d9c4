package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"github.com/kilnhost/kiln/host/internal/stall"
	"github.com/kilnhost/kiln/internal/transfer"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// archivePatience is how long the client of an export, an import or a backup may be silent.
const archivePatience = 10 * time.Minute

func (a *api) archiveRoutes() {
	binary := func(kind string) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{kind: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
	}
	export := a.operation(route{id: "tenant-export", method: http.MethodPost, path: tenantPath + "/export", role: roleOperator,
		summary: "Stream an archive of all that a tenant has"})
	export.Responses["200"] = &huma.Response{Description: "The archive. If the export fails, its last record says why.", Content: binary("application/octet-stream")}
	huma.Register(a.huma, export, a.exportTenant)

	register(a, route{id: "tenant-import", method: http.MethodPost, path: "/v1/import", role: roleOperator,
		summary: "Make a tenant of the archive in the request's body", body: &huma.RequestBody{Content: binary("application/octet-stream")}},
		func(ctx context.Context, in *importInput) (tenants.ArchiveReport, error) {
			return a.Transfer.Import(ctx, tenants.ImportOptions{
				Name: in.Name, Without: in.Without, DatabaseURL: in.DatabaseURL, SecretKeys: in.SecretKeys, Suspended: in.Suspended,
			}, in.body)
		})

	backup := a.operation(route{id: "host-backup", method: http.MethodPost, path: "/v1/backup", role: roleOperator,
		summary: "Stream a backup of a SQLite store and its tenants' databases"})
	backup.Responses["200"] = &huma.Response{Description: "A tar file. A backup that fails later cuts the connection.", Content: binary("application/x-tar")}
	huma.Register(a.huma, backup, func(context.Context, *struct{}) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: a.streamBackup}, nil
	})
}

type exportInput struct {
	OfTenant
	Without []tenants.Part `query:"without" doc:"Any of settings, secrets and sql, apart by commas."`
}

func (a *api) exportTenant(_ context.Context, in *exportInput) (*huma.StreamResponse, error) {
	if err := transfer.CheckParts(in.Without); err != nil {
		return nil, a.failure("tenant-export", err)
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		ctx.SetHeader("Content-Type", "application/octet-stream")
		response := humaecho.UnwrapV4(ctx).Response()
		response.WriteHeader(http.StatusOK) // This writes to the audit log, which a snapshot in memory would keep waiting.
		to := stall.Writer(response, archivePatience)
		if f := fault.From(a.Transfer.Export(ctx.Context(), in.Tenant, tenants.ExportOptions{Without: in.Without}, to)); f != nil {
			a.Logger.Warn("an export failed", "tenant", in.Tenant, "error", f.Message, "cause", f.Cause)
		}
	}}, nil
}

type importInput struct {
	Name        string         `query:"name" doc:"The new tenant's. The one in the archive unless given."`
	Without     []tenants.Part `query:"without" doc:"Any of settings, secrets and sql, apart by commas."`
	Suspended   bool           `query:"suspended" doc:"Leaves the tenant suspended."`
	DatabaseURL string         `header:"Kiln-Database-Url" doc:"An empty PostgreSQL database, which is attached to the tenant and takes its tables."`
	SecretKeys  string         `header:"Kiln-Secret-Keys" doc:"The exporting host's keys of secrets, apart by commas, if this host lacks them. It does not keep them."`

	body io.Reader
}

// Resolve leaves the body to be streamed.
func (in *importInput) Resolve(ctx huma.Context) []error {
	c := humaecho.UnwrapV4(ctx)
	in.body = stall.Reader(c.Response(), c.Request().Body, archivePatience)
	return nil
}

func (a *api) streamBackup(ctx huma.Context) {
	response := humaecho.UnwrapV4(ctx).Response()
	ctx.SetHeader("Content-Type", "application/x-tar")
	switch f := fault.From(a.BackUp(ctx.Context(), stall.Writer(response, archivePatience))); {
	case f == nil:
	case !response.Committed:
		conclude(ctx.Context(), nil, nil, f)
		ctx.SetHeader("Content-Type", "application/json")
		a.refuse(ctx, f)
	default:
		a.Logger.Warn("a backup failed", "error", f.Message, "cause", f.Cause)
		panic(http.ErrAbortHandler)
	}
}
