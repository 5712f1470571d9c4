package runtime

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/runtime/internal/instrument"
	"github.com/kilnhost/kiln/runtime/internal/pool"
)

var (
	// ErrMemoryLimit is in the chain of a call's error when the guest trapped, or exited with a
	// failure, after it was refused more memory.
	ErrMemoryLimit = errors.New("out of memory")
	// ErrStackLimit is in the chain of a call's error when the guest's calls nested too deeply.
	ErrStackLimit = errors.New("stack overflow")
	// ErrShed is why work with an [Account] was stopped, or refused memory, to make room for other work.
	ErrShed = pool.ErrShed
	// ErrTooLarge refuses work with an [Account] that would not fit in the memory budget even alone.
	ErrTooLarge = pool.ErrTooLarge
	// ErrClosed is returned by a closed [Engine] or [Program].
	ErrClosed = errors.New("the program or its engine is closed")
)

// RefusedError says why a module cannot run, and what its author can do about it.
type RefusedError struct {
	Reason string
	// Err is the failure of the module's initialisation, if that is the reason.
	Err error
}

func (e *RefusedError) Error() string { return e.Reason }
func (e *RefusedError) Unwrap() error { return e.Err }

func refuse(format string, args ...any) error {
	return &RefusedError{Reason: fmt.Sprintf(format, args...)}
}

// ExitError reports that the guest exited. For a command, code 0 is not an error.
type ExitError struct{ Code uint32 }

func (e *ExitError) Error() string { return fmt.Sprintf("the guest exited with code %d", e.Code) }

// TrapError reports that the guest did something that WebAssembly forbids.
type TrapError struct {
	// Kind is, for instance, "unreachable" or "out of bounds memory access".
	Kind string
	// Stack names the innermost functions, innermost first.
	Stack []string

	limit error
}

func (e *TrapError) Error() string {
	var b strings.Builder
	b.WriteString("the guest trapped: " + e.Kind)
	// C and Rust keep a stack in linear memory, which overflows before the native one does.
	if n := len(e.Stack); e.Kind == "out of bounds memory access" && n > 8 && slices.Contains(e.Stack[:n-1], e.Stack[n-1]) {
		b.WriteString(", deep in a recursion: probably a stack overflow")
	}
	for i, name := range e.Stack {
		if i == 0 || name != e.Stack[i-1] {
			b.WriteString("\n\tat " + name)
		} else if i == 1 || name != e.Stack[i-2] {
			b.WriteString(" (repeatedly)")
		}
	}
	return b.String()
}

// Unwrap returns [ErrStackLimit] for a stack overflow.
func (e *TrapError) Unwrap() error { return e.limit }

var signatureSuffix = regexp.MustCompile(`\([\w,]*\)( \w+| \([\w,]+\))?\n?$`)

// parseTrap reads one of wazero's errors, which have their details only as text.
func parseTrap(err error) (trap *TrapError, ok bool) {
	message, trace, _ := strings.Cut(err.Error(), "\nwasm stack trace:\n")
	trap = &TrapError{}
	trap.Kind, ok = strings.CutPrefix(message, "wasm error: ")
	for line := range strings.Lines(trace) {
		// The guest's frames read ".name(i32) i32". The host's have a module before the dot.
		frame, guest := strings.CutPrefix(line, "\t.")
		if !guest || strings.HasPrefix(frame, instrument.Reserved) {
			continue
		}
		if at := signatureSuffix.FindStringIndex(frame); at != nil {
			trap.Stack = append(trap.Stack, frame[:at[0]])
		}
	}
	return trap, ok
}

// mebibytes formats a size for a message.
func mebibytes(bytes int64) string { return fmt.Sprintf("%.4g MiB", float64(bytes)/(1<<20)) }
