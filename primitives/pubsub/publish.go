package pubsub

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// PublishRequest is a message.
type PublishRequest struct {
	Topic   string     `json:"topic"`
	Payload wire.Bytes `json:"payload,omitzero" doc:"Up to 5 KiB."`
}

// InvalidateRequest names cached things that have changed. It needs a tag or a key.
type InvalidateRequest struct {
	Topic    string   `json:"topic"`
	Tags     []string `json:"tags,omitempty"`
	Keys     []string `json:"keys,omitempty"`
	Revision string   `json:"revision,omitempty" doc:"Passed on as it is. It is no cursor."`
}

// Publish returns once the provider has accepted a message. That does not say that anyone heard it.
func (h *Handle) Publish(ctx context.Context, request PublishRequest) error {
	return h.DraftMessage(request).Send(ctx)
}

// Invalidate publishes an [Invalidation].
func (h *Handle) Invalidate(ctx context.Context, request InvalidateRequest) error {
	return h.DraftInvalidation(request).Send(ctx)
}

// Draft is a message that has been checked and copied, to be sent later: after a commit, say.
type Draft struct {
	handle        *Handle
	topic, signal string
	err           error
}

// DraftMessage is the first half of [Handle.Publish].
func (h *Handle) DraftMessage(request PublishRequest) Draft {
	return h.draft(request.Topic, messageMark, "payload", request.Payload)
}

// DraftInvalidation is the first half of [Handle.Invalidate].
func (h *Handle) DraftInvalidation(request InvalidateRequest) Draft {
	most := h.service.limits.MessageBytes
	if len(request.Tags)+len(request.Keys) == 0 {
		return Draft{handle: h, err: fault.New(fault.Invalid, "an invalidation needs a tag or a key")}
	}
	size, err := len(request.Revision), scope.Text("revision", request.Revision, most)
	for _, name := range slices.Concat(request.Tags, request.Keys) {
		size += len(name)
		if err = cmp.Or(err, scope.Name("a tag or key", name, most), scope.Size("the invalidation", size, most)); err != nil {
			return Draft{handle: h, err: err}
		}
	}
	encoded, _ := json.Marshal(Invalidation{InvalidationVersion, request.Tags, request.Keys, request.Revision}) // Strings always encode.
	return h.draft(request.Topic, invalidationMark, "the invalidation", encoded)
}

func (h *Handle) draft(topic, mark, field string, body []byte) Draft {
	if err := cmp.Or(CheckTopic(topic), scope.Size(field, len(body), h.service.limits.MessageBytes)); err != nil {
		return Draft{handle: h, err: err}
	}
	return Draft{handle: h, topic: topic, signal: mark + string(body)}
}

// Err says why the draft cannot be sent, or is nil.
func (d Draft) Err() error { return d.err }

// Size is how many bytes the draft holds.
func (d Draft) Size() int { return len(d.topic) + len(d.signal) }

// Send publishes the draft.
func (d Draft) Send(ctx context.Context) error {
	h := d.handle
	_, err := scope.Send(ctx, h.scope, "pubsub.publish", d.topic, 1, func(ctx context.Context) (none struct{}, _ error) {
		if d.err != nil {
			return none, d.err
		}
		return none, h.service.env.Store.Broadcast(ctx, channel(h.scope.Tenant, d.topic), d.signal)
	})
	return err
}
