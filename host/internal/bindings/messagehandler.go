package bindings

import (
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/runtime"
)

// HandleMessage gives the guest a message. The handler's own error, or its panic, is a *[Failure].
func HandleMessage(in *runtime.Instance, message pubsub.Message) error {
	if s, ok := in.Host().(*Scope); ok {
		s.hearing = true
	}
	event := messageHandlerEvent{Case: messageHandlerEventResync}
	switch changed := message.Invalidation; message.Kind {
	case pubsub.KindMessage:
		event = messageHandlerEvent{Case: messageHandlerEventMessage, Message: message.Payload}
	case pubsub.KindInvalidation:
		event.Case = messageHandlerEventInvalidation
		event.Invalidation = pubsubInvalidation{Tags: changed.Tags, Keys: changed.Keys, Revision: changed.Revision}
	}
	result, err := callMessageHandlerHandle(in, message.Topic, event, timeLeft(in.Context()))
	if err == nil && result.Failed {
		return failureOf(result.Err)
	}
	return err
}
