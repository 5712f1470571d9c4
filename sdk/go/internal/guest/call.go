package guest

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// maxText bounds a failure's message and its stack.
const maxText = 16 << 10

// current is the context of the latest call.
var current = context.Background()

// Current returns the context of the call under way, which ends with it.
func Current() context.Context { return current }

// Call runs one handler with fresh randomness and the call's deadline. A panic becomes its error.
func Call(timeout time.Duration, handler func(context.Context) error) error {
	reseed()
	ctx := newCallContext(timeout)
	defer ctx.end()
	current = ctx
	return recovering(func() error { return handler(ctx) })
}

func warmCall() {
	_ = Call(time.Minute, func(ctx context.Context) error {
		return fmt.Errorf("%v %d %q %.1f: %w", ctx.Done(), 1, "", 1.5, context.Canceled)
	})
}

// Panic is a handler's panic, recovered.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprint("panic: ", p.Value) }

func recovering(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Panic{Value: value, Stack: debug.Stack()}
		}
	}()
	return f()
}

// FailureOf describes a handler's error for the host.
func FailureOf(err error) raw.TypesFailure {
	// fmt, unlike a call of Error, survives a nil pointer in the interface.
	failure := raw.TypesFailure{Message: Text(fmt.Sprint(err))}
	if p := (*Panic)(nil); errors.As(err, &p) {
		failure.Stack = Text(string(p.Stack))
	}
	return failure
}

// Text makes a message fit to send: bounded, and valid UTF-8.
func Text(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxText)], "\uFFFD") }
