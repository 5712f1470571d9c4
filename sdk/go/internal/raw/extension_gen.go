// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

//go:wasmimport kiln:host/extension@1.0.0 call
func importExtensionCall(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint64, p7 uint32)

// ExtensionCall calls extension.call.
//
// Calls an operation. The payload and the answer are the operation's own business, and are 4 MiB at
// most. A `timeout` above 0 shortens the operator's. If the program dies or the time runs out after
// the operation has begun, the error is `uncertain`.
func ExtensionCall(name string, operation string, payload []byte, timeout time.Duration) ([]byte, error) {
	var result Result[[]byte, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [8]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(operation)
	flat[4], flat[5] = g.LowerBytes(payload)
	flat[6] = uint64(timeout)
	at = g.Alloc(32, 8)
	flat[7] = uint64(at)
	importExtensionCall(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), flat[6], uint32(flat[7]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	}
	g.end()
	return result.Value, ErrorOf(result)
}
