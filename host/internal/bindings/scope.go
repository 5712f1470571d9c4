// Package bindings joins guests to the primitives: it holds the host functions that guests import, and
// calls the handlers that they export.
//
// The files named *_gen.go follow from wit/ and do all the lifting and lowering. Beside each is an
// adapter, written by hand, with a method for each function of the interface.
package bindings

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/runtime"
)

// Scope is everything that one call may reach. It goes in [runtime.Call.Host], serves that one call,
// and must be closed after it.
type Scope struct {
	// Tenant owns the data. Without one, the primitives answer `not-configured`.
	Tenant *primitives.Tenant
	// Atomic stages the writes of an atomic call, and is nil in any other.
	Atomic interface {
		AfterCommit(bytes int, effect func(context.Context) error) error
	}
	// Permit is asked before each use of a primitive, such as "kv" or "queue", and with "" before an
	// outbound request, which needs no grant. Nil permits all.
	Permit func(primitive string) error
	// Log receives the guest's log lines, which it must bound. Nil drops them.
	Log func(level slog.Level, message string, attrs []Attr)
	// Telemetry takes the guest's spans and metrics. Nil drops them.
	Telemetry *telemetry.Call
	// HTTP is nil outside HTTP calls.
	HTTP Exchange
	// Checkpoint is nil outside job calls. Its arguments are those of a queue.HeartbeatRequest: nil
	// leaves what was saved before, and an empty checkpoint clears it.
	Checkpoint func(ctx context.Context, checkpoint []byte, progress *string) error
	// Fault, if set, sees each error whose cause is hidden from the guest, for the operator's log.
	Fault func(*fault.Error)

	Outside Outside

	// Egress counts the bytes that the call has sent to other servers.
	Egress int64
	// Outage is set once a host function has failed for a reason that may pass.
	Outage bool

	guest    abi.Guest
	handles  handleTable
	exchange exchangeState
	// hearing marks a pub/sub call.
	hearing bool
	// initialising marks the stand-in for a call that has no scope.
	initialising bool
}

// Close drops every handle, and ends every span, that the call left open.
func (s *Scope) Close() {
	s.handles.closeAll()
	s.Telemetry.EndSpans()
}

// enter begins a crossing.
func enter(in *runtime.Instance) (*Scope, *abi.Guest) {
	s, _ := in.Host().(*Scope)
	if s == nil {
		s = &Scope{initialising: true}
	}
	s.guest.Begin(in)
	return s, &s.guest
}

// policy is what an adapter declares about all of its functions.
type policy struct {
	// grant is the primitive that the plugin must be granted, or empty for an interface that reaches
	// only the call itself.
	grant string
	// blocks is set if the functions may wait.
	blocks bool
}

// admit stands between the lifted arguments and the adapter of every host function.
func (s *Scope) admit(in *runtime.Instance, p policy) (context.Context, error) {
	if trap := s.guest.End(); trap != nil {
		return nil, errTrapped
	}
	ctx := in.Context()
	switch {
	case s.initialising:
		return nil, fault.New(fault.Denied, "host functions cannot be used during initialisation; move the call into a handler")
	case ctx.Err() != nil:
		return nil, fault.New(fault.Unavailable, "the call has ended")
	}
	if p.grant != "" && s.Permit != nil {
		if err := s.Permit(p.grant); err != nil {
			return nil, err
		}
	}
	switch refusal := s.guest.Refusal(); {
	case p.grant != "" && s.Tenant == nil:
		return nil, fault.New(fault.NotConfigured, "%s needs a host; run this program with `kiln deploy`", p.grant)
	case errors.Is(refusal, abi.ErrTooLarge):
		return nil, fault.New(fault.Limit, "%v", refusal)
	case refusal != nil:
		return nil, fault.New(fault.Invalid, "%v", refusal)
	}
	return s.Telemetry.Within(ctx), nil
}

// errTrapped keeps a host function from running. The guest never sees it: the crossing ends in its trap.
var errTrapped = fault.New(fault.Invalid, "the guest trapped")

// report turns an error into what the guest may know of it.
func (s *Scope) report(err error) typesError {
	f := fault.From(err)
	if f.Cause != nil && s.Fault != nil {
		s.Fault(f)
	}
	s.Outage = s.Outage || f.Code.Retryable() || f.Code == fault.Uncertain
	code := typesCodeInternal
	if i := slices.Index(typesCodeNames, string(f.Code)); i >= 0 {
		code = typesCode(i)
	}
	return typesError{Code: code, Message: f.Message, Retryable: f.Code.Retryable(), Wait: f.RetryAfter}
}

// timeLeft returns a handler's timeout argument.
func timeLeft(ctx context.Context) time.Duration {
	deadline, ok := ctx.Deadline()
	if !ok {
		return 0
	}
	return max(time.Until(deadline), 1)
}
