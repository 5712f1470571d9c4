// Package fault defines the errors that every Kiln operation returns.
//
// An [Error] has a [Code] and a message that is safe to show a tenant. Test for a code with
// [errors.Is]:
//
//	if errors.Is(err, fault.Precondition) { … }
package fault

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Code classifies a failure. It is an error itself, so that it can be the target of [errors.Is].
type Code string

// The codes. A miss, a lost compare-and-swap and a duplicate are results, and have no code.
const (
	// Invalid means that the request is malformed.
	Invalid Code = "invalid"
	// NotFound means that the thing to act on does not exist.
	NotFound Code = "not-found"
	// Precondition means that the state does not allow the request, such as a stale receipt.
	Precondition Code = "precondition"
	// Limit means that the request is past a stated bound.
	Limit Code = "limit"
	// Denied means that the caller may not do this.
	Denied Code = "denied"
	// NotConfigured means that the operator has not set up what the request needs.
	NotConfigured Code = "not-configured"
	// Throttled means that the request may be repeated after [Error.RetryAfter].
	Throttled Code = "throttled"
	// Unavailable means that nothing was done and the request may be repeated.
	Unavailable Code = "unavailable"
	// Uncertain means that a commit was sent and no answer came. Repeat only what is idempotent.
	Uncertain Code = "uncertain"
	// Internal means a fault in Kiln.
	Internal Code = "internal"
)

func (c Code) Error() string { return string(c) }

// Retryable reports whether any request that failed with c may be sent again unchanged.
func (c Code) Retryable() bool { return c == Throttled || c == Unavailable }

// Error is a failed operation.
type Error struct {
	Code Code
	// Message is safe to show a tenant.
	Message string
	// RetryAfter is how long to wait before repeating a throttled request.
	RetryAfter time.Duration
	// Cause is for the operator's log. It may name servers and SQL, so Error leaves it out.
	Cause error
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Wrap is [New] with a cause, which stays out of the message.
func Wrap(code Code, cause error, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Cause: cause}
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// Is matches the error's own code.
func (e *Error) Is(target error) bool { return target == error(e.Code) }

// From returns the [Error] in err's chain, or nil for a nil err. An ended context is [Unavailable].
// Anything else is [Internal], under a message that reveals nothing.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return Wrap(Unavailable, err, "the request was cancelled or ran out of time")
	}
	return Wrap(Internal, err, "an internal error occurred; the host's log has the details")
}

// Err returns e as an error, which is nil for a nil e. It is for the items of a batch's result.
func (e *Error) Err() error {
	if e == nil {
		return nil
	}
	return e
}
