package bindings

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

type extensionHost struct{ *Scope }

func (extensionHost) policy() policy { return policy{grant: "extension", blocks: true} }

func (h extensionHost) Call(ctx context.Context, name, operation string, payload []byte, timeout time.Duration) ([]byte, error) {
	if err := h.unstaged("an extension's operation"); err != nil {
		return nil, err
	}
	if h.Outside.Reach == nil {
		return nil, fault.New(fault.NotConfigured, "extensions need a host; run this program with `kiln deploy`")
	}
	return h.Outside.Reach.Extension(ctx, name, operation, payload, timeout)
}
