package bindings

import (
	"context"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/inbox"
)

type inboxHost struct{ *Scope }

func (inboxHost) policy() policy { return policy{grant: "inbox", blocks: true} }

func (h inboxHost) First(ctx context.Context, consumer, id string) (bool, error) {
	if h.Atomic == nil {
		return false, fault.New(fault.Precondition, "an inbox row must commit with the handler's writes, which takes atomic = true on its [[job]], [[http]] or [[stream]]; "+
			"pub/sub is never delivered twice, and has no inbox")
	}
	result, err := h.Tenant.Inbox().Record(ctx, inbox.Message{Consumer: consumer, ID: id})
	return result.First, err
}

func (h inboxHost) Seen(ctx context.Context, consumer, id string) (bool, error) {
	result, err := h.Tenant.Inbox().Seen(ctx, inbox.SeenRequest{Consumer: consumer, IDs: []string{id}})
	return err == nil && result.Seen[0], err
}
