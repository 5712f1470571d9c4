package bindings

import (
	"context"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/primitives/fault"
)

type jobHost struct{ *Scope }

func (jobHost) policy() policy { return policy{blocks: true} }

func (h jobHost) Save(ctx context.Context, checkpoint abi.Option[[]byte], progress abi.Option[string]) error {
	if h.Checkpoint == nil {
		return fault.New(fault.Precondition, "this call is not handling a job")
	}
	return h.Checkpoint(ctx, checkpoint.Value, pointerTo(progress))
}
