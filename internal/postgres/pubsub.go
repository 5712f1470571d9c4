package postgres

import "context"

// Broadcast implements [driver.PubSub].
func (s *Store) Broadcast(ctx context.Context, channel, payload string) error {
	if _, err := s.change(ctx, `SELECT pg_notify('kiln', $1)`, s.encode(0, signal{channel, payload})); err != nil {
		return err
	}
	s.local.Notify(channel, payload)
	return nil
}
