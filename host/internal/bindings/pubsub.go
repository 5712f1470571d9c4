package bindings

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/wire"
)

type pubsubHost struct{ *Scope }

func (pubsubHost) policy() policy { return policy{grant: "pubsub", blocks: true} }

func (h pubsubHost) Publish(ctx context.Context, topic string, payload []byte) error {
	return h.send(ctx, h.Tenant.PubSub().DraftMessage(pubsub.PublishRequest{Topic: topic, Payload: payload}))
}

func (h pubsubHost) Invalidate(ctx context.Context, topic string, event pubsubInvalidation) error {
	return h.send(ctx, h.Tenant.PubSub().DraftInvalidation(pubsub.InvalidateRequest{
		Topic: topic, Tags: event.Tags, Keys: event.Keys, Revision: event.Revision,
	}))
}

func (h pubsubHost) send(ctx context.Context, draft pubsub.Draft) error {
	if err := draft.Err(); err != nil {
		return err
	}
	return h.afterCommit(ctx, draft.Size(), draft.Send)
}

func (h pubsubHost) Presign(ctx context.Context, topics []string, ttl time.Duration) (pubsubSignedURL, error) {
	signed, err := h.Tenant.PubSub().Presign(ctx, pubsub.PresignRequest{Topics: topics, TTL: wire.Duration(ttl)})
	return pubsubSignedURL(signed), err
}

func (h pubsubHost) PresignForSession(ctx context.Context, topics []string, ttl time.Duration, session string) (pubsubSignedURL, error) {
	if session == "" {
		return pubsubSignedURL{}, fault.New(fault.Invalid, "the session's secret is empty")
	}
	signed, err := h.Tenant.PubSub().Presign(ctx, pubsub.PresignRequest{Topics: topics, TTL: wire.Duration(ttl), Session: session})
	return pubsubSignedURL(signed), err
}
