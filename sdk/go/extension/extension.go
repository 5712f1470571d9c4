// Package extension calls native programs that the operator has installed and granted to the tenant. It
// needs the grant "extension", and is refused in an atomic call.
//
// Errors match the codes of package kiln. After kiln.ErrUncertain the operation may have taken effect.
package extension

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Call runs an operation of an extension. The context's deadline is the operation's too.
func Call(ctx context.Context, name, operation string, payload []byte) ([]byte, error) {
	var timeout time.Duration
	if deadline, ok := ctx.Deadline(); ok {
		timeout = max(time.Until(deadline), 1)
	}
	return guest.Ask(ctx, func() ([]byte, error) { return raw.ExtensionCall(name, operation, payload, timeout) })
}

// CallJSON is [Call] for an operation that takes and gives JSON.
func CallJSON[Out any](ctx context.Context, name, operation string, in any) (out Out, err error) {
	payload, err := json.Marshal(in)
	if err != nil {
		return out, fmt.Errorf("encoding the payload for %s %s: %w", name, operation, err)
	}
	answer, err := Call(ctx, name, operation, payload)
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(answer, &out); err != nil {
		return out, fmt.Errorf("decoding the answer of %s %s: %w", name, operation, err)
	}
	return out, nil
}
