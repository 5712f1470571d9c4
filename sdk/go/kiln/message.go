package kiln

import (
	"context"
	"fmt"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
	"github.com/kilnhost/kiln/sdk/go/pubsub"
)

// Message is something that was published: a payload, or an invalidation.
type Message struct {
	Topic   string
	Payload []byte
	// Invalidation is nil for a plain message.
	Invalidation *pubsub.Invalidation
}

type messageRoute struct {
	topic  string
	resync bool
}

var messageHandlers = map[messageRoute]func(context.Context, *Message) error{}

// HandleMessage gives handler the messages of a topic that a [[subscribe]] trigger names. Call it in
// func init.
//
// It runs on each host that hears a message, one message at a time. An error or a panic is logged, and
// nothing is retried.
func HandleMessage(topic string, handler func(context.Context, *Message) error) {
	subscribe(messageRoute{topic: topic}, handler)
}

// HandleResync runs handler on a host that may have missed messages of a topic: when it starts to
// listen, after it reconnects, and after the plugin fell too far behind. That is the cue to read the
// real state. Call it in func init.
func HandleResync(topic string, handler func(context.Context) error) {
	var adapted func(context.Context, *Message) error
	if handler != nil {
		adapted = func(ctx context.Context, _ *Message) error { return handler(ctx) }
	}
	subscribe(messageRoute{topic: topic, resync: true}, adapted)
}

func subscribe(route messageRoute, handler func(context.Context, *Message) error) {
	if handler == nil {
		panic(fmt.Sprintf("kiln: the handler for topic %q is nil", route.topic))
	}
	if messageHandlers[route] != nil {
		panic(fmt.Sprintf("kiln: topic %q has two handlers; remove one", route.topic))
	}
	guest.Register("message", route.topic, warmJSON)
	messageHandlers[route], raw.MessageHandlerHandle = handler, hear
}

func hear(topic string, event raw.MessageHandlerEvent, timeout time.Duration) (result raw.Result[struct{}, raw.TypesFailure]) {
	handler := messageHandlers[messageRoute{topic, event.Case == raw.MessageHandlerEventResync}]
	if handler == nil {
		return result
	}
	message := &Message{Topic: topic, Payload: event.Message}
	if event.Case == raw.MessageHandlerEventInvalidation {
		message.Invalidation = (*pubsub.Invalidation)(&event.Invalidation)
	}
	if err := guest.Call(timeout, func(ctx context.Context) error { return handler(ctx, message) }); err != nil {
		result.Err, result.Failed = guest.FailureOf(err), true
	}
	return result
}
