// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// TypesPair is types.pair.
//
// A named piece of text.
type TypesPair struct {
	Key   string
	Value string
}

func (v *TypesPair) load(g *frame, at uint32) {
	v.Key = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Value = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

func (v *TypesPair) store(g *frame, at uint32) {
	g.Store(at, 8, Span(g.LowerString(v.Key)))
	g.Store(at+8, 8, Span(g.LowerString(v.Value)))
}

func (v *TypesPair) lift(g *frame, flat []uint64) {
	v.Key = g.LiftString(flat[0], flat[1])
	v.Value = g.LiftString(flat[2], flat[3])
}

func (v *TypesPair) lower(g *frame, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.Key)
	flat[2], flat[3] = g.LowerString(v.Value)
}

// TypesCode is types.code.
//
// Why an operation failed. A miss, a lost compare-and-swap and a duplicate are results, and have no
// code.
type TypesCode uint8

const (
	// The request is malformed.
	TypesCodeInvalid TypesCode = 0
	// The thing to act on does not exist.
	TypesCodeNotFound TypesCode = 1
	// The state does not allow the request, such as a stale receipt.
	TypesCodePrecondition TypesCode = 2
	// The request is past a stated bound.
	TypesCodeLimit TypesCode = 3
	// The plugin may not do this, or may not do it now.
	TypesCodeDenied TypesCode = 4
	// The operator has not set up what the request needs.
	TypesCodeNotConfigured TypesCode = 5
	// The request may be repeated after the error's wait.
	TypesCodeThrottled TypesCode = 6
	// Nothing was done, and the request may be repeated.
	TypesCodeUnavailable TypesCode = 7
	// A commit was sent and no answer came. Repeat only what is idempotent.
	TypesCodeUncertain TypesCode = 8
	// A fault in Kiln.
	TypesCodeInternal TypesCode = 9
)

// TypesCodeNames holds the WIT name of each case.
var TypesCodeNames = []string{"invalid", "not-found", "precondition", "limit", "denied", "not-configured", "throttled", "unavailable", "uncertain", "internal"}

// TypesError is types.error.
//
// A failed host function.
type TypesError struct {
	Code    TypesCode
	Message string
	// Whether the same request may be sent again.
	Retryable bool
	// How long to wait before that, or 0.
	Wait time.Duration
}

func (v *TypesError) load(g *frame, at uint32) {
	v.Code = TypesCode(g.Case(g.Load(at, 1), 10))
	v.Message = g.LiftString(g.Load(at+4, 4), g.Load(at+8, 4))
	v.Retryable = uint32(g.Load(at+12, 1)) != 0
	v.Wait = time.Duration(g.Load(at+16, 8))
}

func (v *TypesError) store(g *frame, at uint32) {
	g.Store(at, 1, uint64(v.Code))
	g.Store(at+4, 8, Span(g.LowerString(v.Message)))
	g.Store(at+12, 1, Bit(v.Retryable))
	g.Store(at+16, 8, uint64(v.Wait))
}

func (v *TypesError) lift(g *frame, flat []uint64) {
	v.Code = TypesCode(g.Case(flat[0], 10))
	v.Message = g.LiftString(flat[1], flat[2])
	v.Retryable = uint32(flat[3]) != 0
	v.Wait = time.Duration(flat[4])
}

func (v *TypesError) lower(g *frame, flat []uint64) {
	flat[0] = uint64(v.Code)
	flat[1], flat[2] = g.LowerString(v.Message)
	flat[3] = Bit(v.Retryable)
	flat[4] = uint64(v.Wait)
}

// TypesFailure is types.failure.
//
// A failed handler: an error that it returned, a panic or an uncaught exception.
type TypesFailure struct {
	Message string
	// The guest's own stack trace, or empty.
	Stack string
}

func (v *TypesFailure) load(g *frame, at uint32) {
	v.Message = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Stack = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

func (v *TypesFailure) store(g *frame, at uint32) {
	g.Store(at, 8, Span(g.LowerString(v.Message)))
	g.Store(at+8, 8, Span(g.LowerString(v.Stack)))
}

func (v *TypesFailure) lift(g *frame, flat []uint64) {
	v.Message = g.LiftString(flat[0], flat[1])
	v.Stack = g.LiftString(flat[2], flat[3])
}

func (v *TypesFailure) lower(g *frame, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.Message)
	flat[2], flat[3] = g.LowerString(v.Stack)
}
