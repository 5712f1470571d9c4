// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/kilnhost/kiln/abi"
)

// typesPair is types.pair.
//
// A named piece of text.
type typesPair struct {
	Key   string
	Value string
}

func (v *typesPair) load(g *abi.Guest, at uint32) {
	v.Key = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Value = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

func (v *typesPair) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Key)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Value)))
}

func (v *typesPair) lift(g *abi.Guest, flat []uint64) {
	v.Key = g.LiftString(flat[0], flat[1])
	v.Value = g.LiftString(flat[2], flat[3])
}

func (v *typesPair) lower(g *abi.Guest, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.Key)
	flat[2], flat[3] = g.LowerString(v.Value)
}

// typesCode is types.code.
//
// Why an operation failed. A miss, a lost compare-and-swap and a duplicate are results, and have no
// code.
type typesCode uint8

const (
	// The request is malformed.
	typesCodeInvalid typesCode = 0
	// The thing to act on does not exist.
	typesCodeNotFound typesCode = 1
	// The state does not allow the request, such as a stale receipt.
	typesCodePrecondition typesCode = 2
	// The request is past a stated bound.
	typesCodeLimit typesCode = 3
	// The plugin may not do this, or may not do it now.
	typesCodeDenied typesCode = 4
	// The operator has not set up what the request needs.
	typesCodeNotConfigured typesCode = 5
	// The request may be repeated after the error's wait.
	typesCodeThrottled typesCode = 6
	// Nothing was done, and the request may be repeated.
	typesCodeUnavailable typesCode = 7
	// A commit was sent and no answer came. Repeat only what is idempotent.
	typesCodeUncertain typesCode = 8
	// A fault in Kiln.
	typesCodeInternal typesCode = 9
)

// typesCodeNames holds the WIT name of each case.
var typesCodeNames = []string{"invalid", "not-found", "precondition", "limit", "denied", "not-configured", "throttled", "unavailable", "uncertain", "internal"}

// typesError is types.error.
//
// A failed host function.
type typesError struct {
	Code    typesCode
	Message string
	// Whether the same request may be sent again.
	Retryable bool
	// How long to wait before that, or 0.
	Wait time.Duration
}

func (v *typesError) load(g *abi.Guest, at uint32) {
	v.Code = typesCode(g.Case(g.Load(at, 1), 10))
	v.Message = g.LiftString(g.Load(at+4, 4), g.Load(at+8, 4))
	v.Retryable = uint32(g.Load(at+12, 1)) != 0
	v.Wait = time.Duration(g.Load(at+16, 8))
}

func (v *typesError) store(g *abi.Guest, at uint32) {
	g.Store(at, 1, uint64(v.Code))
	g.Store(at+4, 8, abi.Span(g.LowerString(v.Message)))
	g.Store(at+12, 1, abi.Bit(v.Retryable))
	g.Store(at+16, 8, uint64(v.Wait))
}

func (v *typesError) lift(g *abi.Guest, flat []uint64) {
	v.Code = typesCode(g.Case(flat[0], 10))
	v.Message = g.LiftString(flat[1], flat[2])
	v.Retryable = uint32(flat[3]) != 0
	v.Wait = time.Duration(flat[4])
}

func (v *typesError) lower(g *abi.Guest, flat []uint64) {
	flat[0] = uint64(v.Code)
	flat[1], flat[2] = g.LowerString(v.Message)
	flat[3] = abi.Bit(v.Retryable)
	flat[4] = uint64(v.Wait)
}

// typesFailure is types.failure.
//
// A failed handler: an error that it returned, a panic or an uncaught exception.
type typesFailure struct {
	Message string
	// The guest's own stack trace, or empty.
	Stack string
}

func (v *typesFailure) load(g *abi.Guest, at uint32) {
	v.Message = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Stack = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

func (v *typesFailure) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Message)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Stack)))
}

func (v *typesFailure) lift(g *abi.Guest, flat []uint64) {
	v.Message = g.LiftString(flat[0], flat[1])
	v.Stack = g.LiftString(flat[2], flat[3])
}

func (v *typesFailure) lower(g *abi.Guest, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.Message)
	flat[2], flat[3] = g.LowerString(v.Stack)
}
