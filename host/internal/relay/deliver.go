package relay

import (
	"context"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/queue"
)

// deliver can be repeated, because the event's id is the job's.
func deliver(ctx context.Context, tenant *primitives.Tenant, e outbox.Event) error {
	if e.Target == outbox.Stream {
		return fault.New(fault.NotConfigured, "this host has no streams")
	}
	_, err := tenant.Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: e.Destination, ID: e.ID, Kind: e.Kind, Payload: e.Payload, Metadata: e.Metadata})
	return err
}
