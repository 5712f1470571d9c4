package raw

import "time"

// Code classifies a failure. It is an error itself, so that it can be the target of errors.Is.
type Code string

func (c Code) Error() string { return string(c) }

// Error is a failed host function.
type Error struct {
	Code    Code
	Message string
	// Retryable reports whether the same request may be sent again.
	Retryable bool
	// RetryAfter is how long to wait before that, or 0.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Is matches the error's own code.
func (e *Error) Is(target error) bool { return target == error(e.Code) }

// ErrorOf returns the error that a result holds, or nil.
func ErrorOf[T any](result Result[T, TypesError]) error {
	if !result.Failed {
		return nil
	}
	e := result.Err
	return &Error{Code: Code(TypesCodeNames[e.Code]), Message: e.Message, Retryable: e.Retryable, RetryAfter: e.Wait}
}

var errNotInGuest = &Error{
	Code:    "not-configured",
	Message: "Kiln's host functions exist only in a plugin; build with GOOS=wasip1 GOARCH=wasm and run it with `kiln deploy`",
}

// NoHandler says how to fix a plugin that has no handler.
const NoHandler = "no handler is registered: call kiln.HandleHTTP, kiln.HandleJob, kiln.HandleStream or kiln.HandleMessage in func init; main does not run in a plugin"
