package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"net/http"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
)

// PubSub has the methods of [pubsub.Handle], with the same promises.
type PubSub struct{ tenant *Tenant }

// PubSub returns the tenant's topics.
func (t *Tenant) PubSub() PubSub { return PubSub{t} }

// Publish sends a message to whoever listens now.
func (c PubSub) Publish(ctx context.Context, request pubsub.PublishRequest) error {
	return act(ctx, c.tenant, "pubsub/publish", request)
}

// Invalidate announces that tags or keys have changed.
func (c PubSub) Invalidate(ctx context.Context, request pubsub.InvalidateRequest) error {
	return act(ctx, c.tenant, "pubsub/invalidate", request)
}

// Presign returns a URL at which a browser can subscribe.
func (c PubSub) Presign(ctx context.Context, request pubsub.PresignRequest) (pubsub.SignedURL, error) {
	return post[pubsub.SignedURL](ctx, c.tenant, "pubsub/presign", request)
}

// Subscribe yields messages, beginning with a resync for each topic. The last thing yielded is an
// error, which is [fault.Unavailable] if the stream ended: range over it again to reconnect.
func (c PubSub) Subscribe(ctx context.Context, request pubsub.SubscribeRequest) iter.Seq2[pubsub.Message, error] {
	return func(yield func(pubsub.Message, error) bool) {
		if err := c.stream(ctx, request, func(m pubsub.Message) bool { return yield(m, nil) }); err != nil {
			yield(pubsub.Message{}, err)
		}
	}
}

// stream returns nil only when visit has had enough.
func (c PubSub) stream(ctx context.Context, request pubsub.SubscribeRequest, visit func(pubsub.Message) bool) error {
	if err := checkText(request); err != nil {
		return err
	}
	body, _ := json.Marshal(request) // Strings always encode.
	response, err := c.tenant.client.send(ctx, http.MethodPost, c.tenant.path+"/pubsub/subscribe",
		http.Header{"Content-Type": {"application/json"}}, bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok {
			var message pubsub.Message
			if err := json.Unmarshal(data, &message); err != nil {
				return fault.Wrap(fault.Unavailable, err, "the stream of messages broke off")
			}
			if !visit(message) {
				return nil
			}
		}
	}
	return fault.Wrap(fault.Unavailable, lines.Err(), "the stream of messages ended")
}
