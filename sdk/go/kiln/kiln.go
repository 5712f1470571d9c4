// Package kiln makes a Go program a Kiln plugin. Register handlers in func init, leave main empty, and
// build with
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared
//
// Every call starts from the state that init left behind, and nothing that it does to memory is seen by
// the next. Packages kv and queue, beside this one, keep what must last.
//
// Importing this package sends [log/slog] and [log] to the call's log, and makes
// [net/http.DefaultTransport] send its requests through the host: see [Transport].
package kiln

import "github.com/kilnhost/kiln/sdk/go/internal/raw"

// Error is what every function of the SDK fails with. It has these fields:
//
//	Code       Code
//	Message    string
//	Retryable  bool          // the same request may be sent again
//	RetryAfter time.Duration // how long to wait before that, or 0
type Error = raw.Error

// Code classifies an [Error]. Test for one with [errors.Is].
type Code = raw.Code

// The codes. A miss, a lost compare-and-swap and a duplicate are results, and have no code.
const (
	// ErrInvalid means that the request is malformed.
	ErrInvalid Code = "invalid"
	// ErrNotFound means that the thing to act on does not exist.
	ErrNotFound Code = "not-found"
	// ErrPrecondition means that the state does not allow the request, such as a stale receipt.
	ErrPrecondition Code = "precondition"
	// ErrLimit means that the request is past a stated bound.
	ErrLimit Code = "limit"
	// ErrDenied means that the plugin lacks a grant, or made the request during init.
	ErrDenied Code = "denied"
	// ErrNotConfigured means that the operator has not set up what the request needs, or that the
	// program is not running in Kiln.
	ErrNotConfigured Code = "not-configured"
	// ErrThrottled means that the request may be repeated after the error's RetryAfter.
	ErrThrottled Code = "throttled"
	// ErrUnavailable means that nothing was done and the request may be repeated.
	ErrUnavailable Code = "unavailable"
	// ErrUncertain means that a commit was sent and no answer came. Repeat only what is idempotent.
	ErrUncertain Code = "uncertain"
	// ErrInternal means a fault in Kiln.
	ErrInternal Code = "internal"
)
