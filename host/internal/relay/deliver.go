package relay

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/stream"
)

// courier makes the deliveries of one round, and notes the destinations that are down.
type courier struct {
	tenant *primitives.Tenant

	// mu guards outages, which has the error of each such destination.
	mu      sync.Mutex
	outages map[outbox.Destination]error
}

// deliver is an [outbox.Deliver]. It does not try a destination again that has failed in this round.
func (c *courier) deliver(ctx context.Context, e outbox.Event) error {
	to := outbox.Destination{Target: e.Target, Name: e.Destination}
	c.mu.Lock()
	err := c.outages[to]
	c.mu.Unlock()
	if err != nil {
		return err
	}
	if ctx.Err() != nil { // The round has run out of time, through no fault of this destination.
		return ctx.Err()
	}
	err = deliver(ctx, c.tenant, e)
	if err != nil && !outbox.IsRefusal(err) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.outages == nil {
			c.outages = map[outbox.Destination]error{}
		}
		c.outages[to] = err
	}
	return err
}

// down returns the destinations that failed. It is for after the round, as is outage.
func (c *courier) down() []outbox.Destination { return slices.Collect(maps.Keys(c.outages)) }

// outage returns the error of one of them, or nil.
func (c *courier) outage() error {
	for _, err := range c.outages {
		return err
	}
	return nil
}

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
