// Package sse writes a subscription as server-sent events.
package sse

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/primitives/pubsub"
)

const (
	// keepAlive is the longest silence, so that proxies keep the connection and a dead one is noticed.
	keepAlive = 15 * time.Second
	// writeTimeout ends the stream of a client that has stopped reading.
	writeTimeout = 30 * time.Second
)

// Serve streams until ctx ends, draining closes or the client leaves, and then closes the
// subscription. An event is named for its kind, and its data is the message as one line of JSON.
func Serve(ctx context.Context, w http.ResponseWriter, subscription *pubsub.Subscription, draining <-chan struct{}) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-draining:
		case <-ctx.Done():
		}
		subscription.Close()
	}()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w)
	// The deadline must not outlive its write: the response's end and the connection's next use follow.
	write := func(event string) error {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		if _, err := io.WriteString(w, event+"\n\n"); err != nil {
			return err
		}
		if err := control.Flush(); err != nil {
			return err
		}
		return control.SetWriteDeadline(time.Time{})
	}
	for event, more := "retry: 1000", true; more && write(event) == nil; {
		event, more = next(ctx, subscription)
	}
}

func next(ctx context.Context, subscription *pubsub.Subscription) (event string, more bool) {
	quiet, cancel := context.WithTimeout(ctx, keepAlive)
	defer cancel()
	message, err := subscription.Next(quiet)
	if err != nil {
		return ": quiet", quiet.Err() != nil && ctx.Err() == nil
	}
	data, err := json.Marshal(message)
	return fmt.Sprintf("event: %s\ndata: %s", message.Kind, data), err == nil
}
