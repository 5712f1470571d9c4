package outbox

import (
	"context"
	"slices"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/tenants"
)

// MaxSources bounds a tenant's sources.
const MaxSources = 100

// AttachRequest names an outside application's PostgreSQL database.
type AttachRequest struct {
	Source string `json:"source" doc:"A lowercase DNS label."`
	URL    string `json:"url" doc:"postgres://USER:PASSWORD@HOST/DATABASE. No route returns it."`
}

// Attach adds or replaces a source, whose rows then become this tenant's jobs and records. It is for the
// operator. The role needs SELECT, UPDATE and DELETE on the table.
func (h *Handle) Attach(ctx context.Context, request AttachRequest) error {
	return scope.Do(ctx, h.scope, "outbox.attach", func(ctx context.Context) error {
		if err := tenants.CheckName("source", request.Source); err != nil {
			return err
		}
		existing, err := h.Sources(ctx)
		if err != nil {
			return err
		}
		if len(existing.Sources) >= MaxSources && !slices.Contains(existing.Sources, request.Source) {
			return fault.New(fault.Limit, "a tenant may have %d outbox sources; detach one first", MaxSources)
		}
		return h.databases.Attach(ctx, h.name(request.Source), request.URL)
	})
}

// DetachRequest names a source.
type DetachRequest struct {
	Source string `json:"source"`
}

// DetachResult is the answer of [Handle.Detach].
type DetachResult struct {
	Detached bool `json:"detached" doc:"Whether there was such a source."`
}

// Detach forgets a source, and leaves its rows. It is for the operator.
func (h *Handle) Detach(ctx context.Context, request DetachRequest) (DetachResult, error) {
	return scope.Call(ctx, h.scope, "outbox.detach", func(ctx context.Context) (DetachResult, error) {
		if err := tenants.CheckName("source", request.Source); err != nil {
			return DetachResult{}, err
		}
		detached, err := h.databases.Detach(ctx, h.name(request.Source))
		return DetachResult{detached}, err
	})
}

// SourcesResult is the answer of [Handle.Sources].
type SourcesResult struct {
	Sources []string `json:"sources"`
}

// Sources lists the names of the sources.
func (h *Handle) Sources(ctx context.Context) (SourcesResult, error) {
	return scope.Call(ctx, h.scope, "outbox.sources", func(ctx context.Context) (SourcesResult, error) {
		attached, err := h.databases.Env.Store.Attachments(ctx, h.name(""), scope.MaxPage)
		result := SourcesResult{Sources: []string{}}
		for _, a := range attached {
			if a.Tenant == h.scope.Tenant && a.Source != "" {
				result.Sources = append(result.Sources, a.Source)
			}
		}
		return result, err
	})
}
