package runtime

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/kilnhost/kiln/runtime/internal/instrument"
	"github.com/kilnhost/kiln/runtime/internal/memory"
	"github.com/kilnhost/kiln/runtime/internal/pool"
	"github.com/kilnhost/kiln/runtime/internal/wasi"
)

// Instance is a guest with its own memory, lent to one call. It is not safe for concurrent use.
type Instance struct {
	engine   *Engine
	snapshot *snapshot
	limits   Limits
	slot     *pool.Slot
	memory   *memory.Linear
	module   api.Module
	guest    guestContext

	functions      map[string]*function
	globals        []api.MutableGlobal
	taint, refused api.MutableGlobal
	started        bool // whether the module's start function has run
	resizing       bool // see allocator
	deep           bool // whether a native stack has grown past idleStack
	discarded      bool
	charged        int // bytes of host work since the last tick
	// stackBytes and tableBytes are what the slot has been charged for their growth.
	stackBytes, tableBytes int64

	// The rest belongs to the current call.
	ctx     context.Context
	host    any
	account *Account
	turn    turn
	system  wasi.State
	running []*function // innermost last
	failure error       // why the guest cannot go on
}

// guestContext is the context that wazero carries from Invoke to an import.
type guestContext struct {
	context.Context
	instance *Instance
}

// systemView is the instance as WASI needs it.
type systemView struct{ *Instance }

func (v systemView) Block()         { v.turn.Block() }
func (v systemView) Now() time.Time { return v.engine.config.Clock() }

func (v systemView) Monotonic() int64 { return v.engine.monotonic() + v.snapshot.clockAhead }
func (v systemView) Unblock(ctx context.Context) error {
	if err := v.turn.Unblock(ctx); err != nil {
		return err
	}
	return v.ended()
}

// instantiate fills a slot with an instance in the state of s. No guest code runs.
func (e *Engine) instantiate(slot *pool.Slot, s *snapshot, limits Limits) (*Instance, error) {
	limits.Memory = min(limits.Memory, int64(s.code.MaxPages)*instrument.PageSize)
	linear, err := e.space.New(s.image, int(limits.Memory))
	if err != nil {
		return nil, err
	}
	in := &Instance{engine: e, snapshot: s, limits: limits, slot: slot, memory: linear, functions: map[string]*function{}}
	in.guest = guestContext{Context: context.Background(), instance: in}
	slot.Instance = pooled{in}
	if s.image == nil {
		linear.Grow(s.Size)
		for _, segment := range s.code.Data {
			copy(linear.Bytes()[segment.Offset:], segment.Bytes)
		}
	}
	in.resizing = true
	in.module, err = s.code.Runtime.InstantiateModule(
		experimental.WithMemoryAllocator(&in.guest, allocator{in}),
		s.code.Module, wazero.NewModuleConfig().WithName("").WithStartFunctions())
	in.resizing = false
	if err != nil {
		return nil, fmt.Errorf("make an instance: %w", err)
	}
	global := func(name string) api.MutableGlobal { return in.module.ExportedGlobal(name).(api.MutableGlobal) }
	in.taint, in.refused = global(instrument.TaintExport), global(instrument.RefusedExport)
	for i := range s.code.Globals {
		in.globals = append(in.globals, global(instrument.GlobalExport(i)))
	}
	in.restoreGlobals()
	return in, nil
}

func (in *Instance) restoreGlobals() {
	s := in.snapshot
	for i, value := range s.Globals {
		in.globals[i].Set(value)
	}
	// A command's snapshot is from before any of its code ran, so that all of it sees the call.
	in.started = !s.code.HasStart || (s.image != nil && !isCommand(s.code))
}

// run binds the instance to a call for the duration of use.
func (in *Instance) run(ctx context.Context, call *Call, use func(*Instance) error) (err error) {
	in.ctx, in.host, in.turn, in.failure = ctx, call.Host, turn{pacer: call.Pacer}, nil
	in.account = call.Account
	in.system = wasi.State{
		Guest: systemView{in}, Stdin: call.Stdin, Stdout: call.Stdout, Stderr: call.Stderr, Args: call.Args, Env: call.Env,
	}
	in.refused.Set(0)
	if !in.started {
		in.started = true
		err = in.invoke(instrument.StartExport, instrument.Signature{}, nil)
	}
	if err == nil || in.succeeded(err) {
		err = use(in)
	}
	if err != nil {
		if cause := in.ended(); cause != nil && !errors.Is(err, cause) {
			err = fmt.Errorf("%w: %w", cause, err)
		}
	}
	in.account.ReleaseResults()
	in.ctx, in.host, in.account, in.turn, in.system = nil, nil, nil, turn{}, wasi.State{}
	return err
}

// recycle readies the instance for another call, and reports whether it could.
func (in *Instance) recycle(reuse bool) bool {
	if in.discarded {
		return false
	}
	in.dropLargeStacks()
	if reuse {
		return true
	}
	if in.taint.Get() != 0 || in.snapshot.image == nil {
		return false
	}
	in.restoreGlobals()
	err := in.resetMemory()
	in.engine.warn("reset an instance", err)
	return err == nil
}

// pooled is the instance as its pool needs it.
type pooled struct{ *Instance }

// Destroy frees the instance.
func (in pooled) Destroy() {
	if in.module != nil {
		in.engine.warn("close an instance", in.module.Close(&in.guest))
	}
	in.engine.warn("free an instance's memory", in.memory.Close())
}

// HasExport reports whether the guest exports a function of that name.
func (in *Instance) HasExport(name string) bool {
	_, ok := in.snapshot.code.Exports[name]
	return ok
}

// ExportType returns the signature of an exported function. The caller must not change it.
func (in *Instance) ExportType(name string) (params, results []api.ValueType, ok bool) {
	t, ok := in.snapshot.code.Exports[name]
	return t.Params, t.Results, ok
}

// Memory returns the guest's memory. The slice is stale after the next Invoke, and using it after
// the call has ended can crash the process.
func (in *Instance) Memory() []byte { return in.memory.Bytes() }

// Host returns the call's [Call.Host], which is nil during initialisation.
func (in *Instance) Host() any { return in.host }

// Context returns the call's context.
func (in *Instance) Context() context.Context { return in.ctx }

// Discard makes this call the instance's last.
func (in *Instance) Discard() { in.discarded = true }
