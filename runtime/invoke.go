package runtime

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/runtime/internal/instrument"
	"github.com/kilnhost/kiln/runtime/internal/wasi"
)

const (
	// maxReentry bounds guest calls that imports make inside guest calls.
	maxReentry = 16
	// idleStack is the largest native stack that an idle instance keeps.
	idleStack = 256 << 10
)

// errStopped unwinds the guest once the instance's failure is set.
var errStopped = errors.New("stopped by the host")

// function is an export, with the native stack that wazero runs it on.
type function struct {
	api.Function
	// stack is that stack, a private field of wazero's. Only its length is read. The interpreter
	// has none, and a small depth limit of its own.
	stack reflect.Value
}

func (f *function) stackSize() int {
	if !f.stack.IsValid() {
		return 0
	}
	return f.stack.Len()
}

// lookup returns an export that is not running: one api.Function cannot be entered twice.
func (in *Instance) lookup(name string) *function {
	f := in.functions[name]
	if f == nil || slices.Contains(in.running, f) {
		f = &function{Function: in.module.ExportedFunction(name)}
		if stack := reflect.Indirect(reflect.ValueOf(f.Function)).FieldByName("stack"); stack.Kind() == reflect.Slice {
			f.stack = stack
		}
		in.functions[name] = f
	}
	return f
}

// stackSize is the size of the native stacks of the exports that are running.
func (in *Instance) stackSize() (size int) {
	for _, f := range in.running {
		size += f.stackSize()
	}
	return size
}

// checkStack fails once the guest has outgrown a stack as large as its limit. wazero doubles a
// stack that is full, so that is when half of the present size is over the limit.
func (in *Instance) checkStack() error {
	if int64(in.stackSize()/2) > in.limits.Stack {
		return ErrStackLimit
	}
	return nil
}

func (in *Instance) dropLargeStacks() {
	if !in.deep {
		return
	}
	in.deep, in.stackBytes = false, 0
	clear(in.functions)
}

// Invoke calls an exported function. It takes its arguments from stack and leaves its results
// there, i32s zero-extended. An import may call it too. Once the guest has trapped, exited or been
// stopped, it fails at once.
//
// A command runs with Invoke("_start", nil), which returns nil if it exits with code 0.
func (in *Instance) Invoke(export string, stack []uint64) error {
	t, ok := in.snapshot.code.Exports[export]
	if !ok {
		return fmt.Errorf("the module does not export a function %q", export)
	}
	if len(stack) < max(len(t.Params), len(t.Results)) {
		return fmt.Errorf("%q has the signature %s, which does not fit in %d values", export, signature(t.Params, t.Results), len(stack))
	}
	err := in.invoke(export, t, stack)
	if export == commandExport && in.succeeded(err) {
		return nil
	}
	return err
}

// succeeded reports whether err is a command's exit with code 0.
func (in *Instance) succeeded(err error) bool {
	exit, ok := errors.AsType[*ExitError](err)
	return ok && exit.Code == 0 && isCommand(in.snapshot.code)
}

func (in *Instance) invoke(export string, t instrument.Signature, stack []uint64) error {
	if in.failure == nil && len(in.running) == maxReentry {
		in.failure, in.discarded = in.overflow(nil), true
	}
	if in.failure != nil {
		return in.failure
	}
	if err := in.ended(); err != nil {
		return err
	}
	f, waits := in.lookup(export), in.turn.waits
	in.running = append(in.running, f)
	err := f.CallWithStack(&in.guest, stack)
	if err == nil && in.failure == nil {
		// Without this, whether a deep recursion fails would depend on where the ticks fell.
		in.failure = in.checkStack()
	}
	in.chargeGrowth()
	in.running[len(in.running)-1] = nil
	in.running = in.running[:len(in.running)-1]
	in.deep = in.deep || f.stackSize() > idleStack
	if err == nil && in.failure == nil {
		zeroExtend(stack, t.Results)
		return nil
	}
	for in.turn.waits > waits { // An import panicked in a wait.
		_ = in.turn.Unblock(in.ctx)
	}
	in.failure = in.explain(err)
	// Exiting is how a command ends, and leaves nothing that a reset does not restore.
	if _, exited := errors.AsType[*ExitError](in.failure); !exited || !isCommand(in.snapshot.code) {
		in.discarded = true
	}
	return in.failure
}

// explain turns the host's reason for stopping the guest, or else wazero's error, into the call's.
func (in *Instance) explain(err error) error {
	trap, trapped := &TrapError{}, false
	if err != nil {
		trap, trapped = parseTrap(err)
	}
	var death error
	//nolint:errorlint // A wrapped failure has been explained already, by an inner Invoke.
	switch exit, exited := in.failure.(wasi.Exit); {
	case exited && exit == 0:
		return &ExitError{}
	case exited:
		death = &ExitError{Code: uint32(exit)}
	case in.failure == ErrStackLimit, in.failure == nil && trap.Kind == "stack overflow":
		return in.overflow(trap.Stack)
	case in.failure != nil:
		return in.failure
	case !trapped:
		return fmt.Errorf("the host failed while running the guest: %w", err)
	default:
		death = trap
	}
	if in.refused.Get() != 0 {
		return fmt.Errorf("%w (the limit is %s; use less, or raise it): %w", ErrMemoryLimit, mebibytes(in.limits.Memory), death)
	}
	return death
}

func (in *Instance) overflow(stack []string) error {
	kind := fmt.Sprintf("stack overflow (the limit is %s; recurse less deeply)", mebibytes(in.limits.Stack))
	return &TrapError{Kind: kind, Stack: stack, limit: ErrStackLimit}
}
