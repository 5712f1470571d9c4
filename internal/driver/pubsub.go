package driver

import "context"

// PubSub is what a store does for package pubsub. Subscribers use [Signals.Listen].
type PubSub interface {
	// Broadcast is [Signals.Notify], but returns once the database has accepted the signal. If it
	// fails, this host's listeners do not hear the signal.
	Broadcast(ctx context.Context, channel, payload string) error
}
