package client

import (
	"context"

	"github.com/kilnhost/kiln/primitives/outbox"
)

// Outbox has the methods of [outbox.Handle], with the same promises.
type Outbox struct{ tenant *Tenant }

// Outbox returns the tenant's outboxes.
func (t *Tenant) Outbox() Outbox { return Outbox{t} }

// Status returns an outbox's depth, age and failed rows.
func (c Outbox) Status(ctx context.Context, request outbox.StatusRequest) (outbox.Status, error) {
	return post[outbox.Status](ctx, c.tenant, "outbox/status", request)
}

// Requeue makes failed rows pending again.
func (c Outbox) Requeue(ctx context.Context, request outbox.FailedRequest) (outbox.Changed, error) {
	return post[outbox.Changed](ctx, c.tenant, "outbox/requeue", request)
}

// Discard deletes failed rows.
func (c Outbox) Discard(ctx context.Context, request outbox.FailedRequest) (outbox.Changed, error) {
	return post[outbox.Changed](ctx, c.tenant, "outbox/discard", request)
}

// Prune deletes rows that were relayed.
func (c Outbox) Prune(ctx context.Context, request outbox.PruneRequest) (outbox.Changed, error) {
	return post[outbox.Changed](ctx, c.tenant, "outbox/prune", request)
}

// Sources lists the outside applications.
func (c Outbox) Sources(ctx context.Context) (outbox.SourcesResult, error) {
	return post[outbox.SourcesResult](ctx, c.tenant, "outbox/sources", struct{}{})
}

// Attach adds or replaces an outside application. It is for the operator.
func (c Outbox) Attach(ctx context.Context, request outbox.AttachRequest) error {
	return act(ctx, c.tenant, "outbox/attach", request)
}

// Detach forgets an outside application. It is for the operator.
func (c Outbox) Detach(ctx context.Context, request outbox.DetachRequest) (outbox.DetachResult, error) {
	return post[outbox.DetachResult](ctx, c.tenant, "outbox/detach", request)
}
