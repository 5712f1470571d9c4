package sqlite

import (
	"context"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Broadcast implements [driver.PubSub]. The signal stays in the process.
func (s *Store) Broadcast(ctx context.Context, channel, payload string) error {
	select {
	case <-s.closed:
		return fault.New(fault.Unavailable, "the store is closed")
	case <-ctx.Done():
		return fault.From(ctx.Err())
	default:
		s.Notify(channel, payload)
		return nil
	}
}
