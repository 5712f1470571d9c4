package relay

import (
	"context"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/stream"
)

// deliver can be repeated, because the event's id is the job's, or the one by which an inbox knows the record.
func deliver(ctx context.Context, tenant *primitives.Tenant, e outbox.Event) error {
	if e.Target == outbox.Stream {
		_, err := tenant.Stream().Append(ctx, stream.AppendRequest{
			Stream: e.Destination, Records: []stream.NewRecord{{Key: []byte(e.Key), Payload: e.Payload, Metadata: e.Metadata, EventID: e.ID}},
		})
		return err
	}
	_, err := tenant.Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: e.Destination, ID: e.ID, Kind: e.Kind, Payload: e.Payload, Metadata: e.Metadata})
	return err
}
