// Package extension makes a Go program a native extension: one that the operator installs, that a host
// runs beside itself, and whose operations guests call.
//
//	func main() {
//		extension.Serve(map[string]extension.Operation{"send": extension.JSON(send)})
//	}
//
// An extension is outside the sandbox, and its payloads are strangers' input.
package extension

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/kilnhost/kiln/internal/extensionrpc"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Caller is who asks for an operation. The host vouches for it.
type Caller struct{ Tenant, Plugin string }

// Operation answers one call. Calls overlap, and the context has the call's deadline.
//
// The guest sees the code and the message of a [*fault.Error]. Any other error, and a panic, goes to the
// host's log, and the guest gets fault.Internal.
type Operation func(ctx context.Context, caller Caller, payload []byte) ([]byte, error)

// JSON makes an operation that takes and gives JSON. A payload that is not an In is fault.Invalid.
func JSON[In, Out any](operation func(context.Context, Caller, In) (Out, error)) Operation {
	return func(ctx context.Context, caller Caller, payload []byte) ([]byte, error) {
		var in In
		decoder := json.NewDecoder(bytes.NewReader(payload))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil {
			return nil, fault.New(fault.Invalid, "the payload is not the JSON that the operation takes: %.300v", err)
		}
		out, err := operation(ctx, caller, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}
}

// Serve answers the host that started the program, and returns when that tells it to stop. If the host
// dies, the program exits. Operations are named with lowercase letters, digits and inner hyphens.
//
// Print nothing to standard output before Serve. What is printed after it goes to the host's log.
func Serve(operations map[string]Operation) {
	go exitWhenOrphaned(os.Getppid())
	answer := func(ctx context.Context, call extensionrpc.Call) (answer []byte, err error) {
		operation := operations[call.Operation]
		if operation == nil {
			return nil, fault.New(fault.NotFound, "the extension has no operation %q; it has %s", call.Operation, strings.Join(slices.Sorted(maps.Keys(operations)), ", "))
		}
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
			}
		}()
		return operation(ctx, Caller{call.Tenant, call.Plugin}, call.Payload)
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: extensionrpc.Handshake,
		Plugins:         plugin.PluginSet{extensionrpc.Name: &extensionrpc.Plugin{Answer: answer}},
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Warn}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(extensionrpc.MaxMessage))...)
		},
	})
}

// exitWhenOrphaned covers a host that is killed, and so cannot stop its extensions.
func exitWhenOrphaned(host int) {
	for os.Getppid() == host {
		time.Sleep(time.Second)
	}
	os.Exit(1)
}
