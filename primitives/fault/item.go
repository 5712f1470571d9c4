package fault

import "github.com/kilnhost/kiln/primitives/wire"

// BodyOf returns err as the result of one item of a batch carries it, or nil for a nil err.
func BodyOf(err error) *Body {
	known := From(err)
	if known == nil {
		return nil
	}
	return &Body{Code: known.Code, Message: known.Message, Retryable: known.Code.Retryable(), RetryAfter: wire.Duration(known.RetryAfter)}
}

// Err returns the [Error] that b describes, or nil for a nil b.
func (b *Body) Err() error {
	if b == nil {
		return nil
	}
	return &Error{Code: b.Code, Message: b.Message, RetryAfter: b.RetryAfter.Std()}
}
