package client

import (
	"context"

	"github.com/kilnhost/kiln/primitives/inbox"
)

// Inbox has the methods of [inbox.Handle], with the same promises.
type Inbox struct{ tenant *Tenant }

// Inbox returns the tenant's inbox.
func (t *Tenant) Inbox() Inbox { return Inbox{t} }

// Seen reports which messages have been recorded.
func (c Inbox) Seen(ctx context.Context, request inbox.SeenRequest) (inbox.SeenResult, error) {
	return post[inbox.SeenResult](ctx, c.tenant, "inbox/seen", request)
}

// Record notes a message.
func (c Inbox) Record(ctx context.Context, request inbox.Message) (inbox.RecordResult, error) {
	return post[inbox.RecordResult](ctx, c.tenant, "inbox/record", request)
}

// Forget removes a message's row.
func (c Inbox) Forget(ctx context.Context, request inbox.Message) (inbox.ForgetResult, error) {
	return post[inbox.ForgetResult](ctx, c.tenant, "inbox/forget", request)
}
