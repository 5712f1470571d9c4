// Extension is a native extension that behaves, and misbehaves, on request.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/kilnhost/kiln/plugins/extension"
	"github.com/kilnhost/kiln/primitives/fault"
)

func main() {
	operations := map[string]extension.Operation{
		"echo": func(_ context.Context, _ extension.Caller, payload []byte) ([]byte, error) { return payload, nil },
		"who": func(ctx context.Context, caller extension.Caller, _ []byte) ([]byte, error) {
			_, bounded := ctx.Deadline()
			return fmt.Append(nil, caller, bounded, os.Environ()), nil
		},
	}
	for name, do := range map[string]func() error{
		"refuse": func() error { return fault.New(fault.Precondition, "not today") },
		"fail":   func() error { return errors.New("the password is hunter2") },
		"panic":  func() error { panic("hunter2") },
		"hang":   func() error { time.Sleep(time.Hour); return nil },
		"die":    func() error { os.Exit(3); return nil },
	} {
		operations[name] = func(context.Context, extension.Caller, []byte) ([]byte, error) { return nil, do() }
	}
	extension.Serve(operations)
}
