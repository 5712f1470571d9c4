package pubsub

import (
	"encoding/json"
	"strings"

	"github.com/kilnhost/kiln/primitives/wire"
)

// Kind says what a [Message] is.
type Kind string

// The kinds.
const (
	// KindMessage has a payload.
	KindMessage Kind = "message"
	// KindInvalidation names what has changed.
	KindInvalidation Kind = "invalidation"
	// KindResync says that messages may have been missed, so the real state must be read. It comes on
	// every connect, reconnect and overflow.
	KindResync Kind = "resync"
)

// Message is what a subscriber receives.
type Message struct {
	Kind         Kind          `json:"kind" enum:"message,invalidation,resync"`
	Topic        string        `json:"topic"`
	Payload      wire.Bytes    `json:"payload,omitzero"`
	Invalidation *Invalidation `json:"invalidation,omitempty"`
}

// InvalidationVersion is the version of [Invalidation] that this package writes and reads.
const InvalidationVersion = 1

// Invalidation names cached things that have changed.
type Invalidation struct {
	Version  int      `json:"version" doc:"The version of this format."`
	Tags     []string `json:"tags,omitempty"`
	Keys     []string `json:"keys,omitempty"`
	Revision string   `json:"revision,omitempty" doc:"The application's own. It is no cursor."`
}

// A signal's first byte says what follows it.
const messageMark, invalidationMark = "m", "i"

// decode reads a signal. Whatever it cannot read, such as a newer host's invalidation or the empty
// signal, is a resync.
func decode(topic, signal string) Message {
	if payload, ok := strings.CutPrefix(signal, messageMark); ok {
		return Message{Kind: KindMessage, Topic: topic, Payload: wire.Bytes(payload)}
	}
	var event Invalidation
	if text, ok := strings.CutPrefix(signal, invalidationMark); ok && json.Unmarshal([]byte(text), &event) == nil && event.Version == InvalidationVersion {
		return Message{Kind: KindInvalidation, Topic: topic, Invalidation: &event}
	}
	return Message{Kind: KindResync, Topic: topic}
}
