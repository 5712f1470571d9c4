// Package inbox lets an atomic handler take effect once for a message that may come many times, such as
// a request with an idempotency key. It needs the grant "inbox". Ids are kept for 7 days.
//
// A [[stream]] trigger does this by itself.
package inbox

import (
	"context"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// First records a message as part of the call's commit, and returns false if the consumer has had it
// before. Outside an atomic call it is kiln.ErrPrecondition.
func First(ctx context.Context, consumer, id string) (bool, error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.InboxFirst(consumer, id) })
}

// Seen reports whether a consumer has recorded a message.
func Seen(ctx context.Context, consumer, id string) (bool, error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.InboxSeen(consumer, id) })
}
