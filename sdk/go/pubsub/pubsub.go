// Package pubsub sends messages to whoever listens now: plugins with kiln.HandleMessage, and browsers.
// It needs the grant "pubsub".
//
// Delivery is at most once, with no replay. Use a queue for what must not be lost. In an atomic call,
// messages go out after the commit. Errors match the codes of package kiln.
package pubsub

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Publish sends up to 5 KiB. Success means that the provider accepted it, not that anyone heard it.
func Publish(ctx context.Context, topic string, payload []byte) error {
	return guest.Do(ctx, func() error { return raw.PubsubPublish(topic, payload) })
}

// Invalidation names cached things that have changed. It needs a tag or a key.
type Invalidation struct {
	Tags, Keys []string
	// Revision is the application's own, and is passed on as it is. It is no cursor.
	Revision string
}

// Invalidate publishes an invalidation.
func Invalidate(ctx context.Context, topic string, event Invalidation) error {
	return guest.Do(ctx, func() error { return raw.PubsubInvalidate(topic, raw.PubsubInvalidation(event)) })
}

// SignedURL is a bearer credential for some topics.
type SignedURL struct {
	URL       string
	ExpiresAt time.Time
}

// Presign returns a URL at which an EventSource receives up to 16 topics. It works for ttl: an hour if
// that is 0, and 7 days at most.
func Presign(ctx context.Context, ttl time.Duration, topics ...string) (SignedURL, error) {
	signed, err := guest.Ask(ctx, func() (raw.PubsubSignedURL, error) { return raw.PubsubPresign(topics, ttl) })
	return SignedURL(signed), err
}

// PresignForSession is [Presign] for a URL that also stops working when the session with this secret ends.
func PresignForSession(ctx context.Context, session string, ttl time.Duration, topics ...string) (SignedURL, error) {
	signed, err := guest.Ask(ctx, func() (raw.PubsubSignedURL, error) { return raw.PubsubPresignForSession(topics, ttl, session) })
	return SignedURL(signed), err
}
