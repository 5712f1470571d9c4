package runtime

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"time"

	"github.com/kilnhost/kiln/runtime/internal/instrument"
	"github.com/kilnhost/kiln/runtime/internal/pool"
)

// Limits bound each instance of a program. The zero value of every field is a default. A call's
// time is bounded by its context.
type Limits struct {
	// Memory is the most linear memory, in bytes. The default is 128 MiB. It is capped just below
	// 4 GiB, and by [Config.MemoryBudget].
	Memory int64
	// Stack is the native stack, in bytes, that nested calls can count on. A guest is stopped at
	// up to twice that. The default is 8 MiB, and the most is 32 MiB.
	Stack int64
	// InitTimeout bounds initialisation. The default is 10 seconds.
	InitTimeout time.Duration
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Memory:      min(cmp.Or(l.Memory, 128<<20), instrument.MaxPages*instrument.PageSize, math.MaxInt),
		Stack:       min(cmp.Or(l.Stack, 8<<20), 32<<20),
		InitTimeout: cmp.Or(l.InitTimeout, 10*time.Second),
	}
}

// Source says how to make a program. The program keeps it, and may use it again at any time.
type Source struct {
	// Digest is the module's [Digest]. It alone finds cached code, so it must come from the
	// module's bytes and never from a tenant.
	Digest string
	// Wasm returns the module. It is called only when its code is not in the cache.
	Wasm   func(context.Context) ([]byte, error)
	Limits Limits
	// Reuse skips the reset between calls, so that a call may find what earlier ones left.
	// Commands ignore it.
	Reuse bool
	// Owner names who the program is run for. One owner's programs are initialised one at a time.
	Owner string
	// AroundInit, if set, runs each initialisation that makes a snapshot, and gives it a call with a Pacer and an Account.
	AroundInit func(ctx context.Context, initialise func(context.Context, Call) error) error
	// OnCompile, if set, hears how long the module took to compile, whenever it had to be.
	OnCompile func(time.Duration)
	// Input is whatever Init depends on. Sources with the same module, limits and Input share a
	// snapshot.
	Input []byte
	// Init runs after a reactor's _initialize and before its snapshot, with no Host. Its result is
	// kept with the snapshot as the [Program.Report]. An error refuses the module.
	Init func(*Instance) ([]byte, error)
}

// Call is what one call can reach.
type Call struct {
	// Host is for imports to find, through [Instance.Host].
	Host  any
	Pacer Pacer
	// Account pays for the instance. Without one the call has its own, in its program's owner's name, and is never shed.
	Account *Account
	// Stdin is empty if nil. A call that ends while its Read is waiting leaves that Read behind,
	// until the caller closes the reader.
	Stdin io.Reader
	// Stdout and Stderr discard if nil. A Write that waits must return when the call's context ends.
	Stdout, Stderr io.Writer
	// Args starts with the program's name, and each of Env reads "KEY=value". A reactor's language
	// has usually read both already, at initialisation, when they were empty.
	Args, Env []string
}

// Program is a prepared module. It is safe for concurrent use, and shares no instance with any other.
type Program struct {
	engine  *Engine
	source  Source
	command bool
	exports map[string]instrument.Signature
	report  []byte
	pool    *pool.Pool

	mu       sync.Mutex
	quiet    sync.Cond // signalled when calls falls to zero
	snapshot *snapshot // nil while unloaded
	release  func()
	calls    int
	lastUsed time.Time
	closed   bool
}

// Prepare bounds, instruments, compiles and initialises a module, or finds all that in the cache.
// Concurrent calls share the work, which goes on for a while if ctx ends. A failure that is the
// module's fault is a [*RefusedError].
func (e *Engine) Prepare(ctx context.Context, source Source) (*Program, error) {
	if source.Digest == "" || source.Wasm == nil {
		return nil, errors.New("a Source needs a Digest and a Wasm function")
	}
	if l := source.Limits; min(l.Memory, l.Stack, int64(l.InitTimeout)) < 0 {
		return nil, errors.New("a limit is negative; use zero for the default")
	}
	source.Limits = source.Limits.withDefaults()
	source.Limits.Memory = min(source.Limits.Memory, e.config.MemoryBudget)
	s, release, err := e.holdSnapshot(ctx, &source)
	if err != nil {
		return nil, err
	}
	p := &Program{
		engine: e, source: source, command: isCommand(s.code), exports: s.code.Exports, report: s.Report, pool: e.budget.NewPool(s.code.Bytes),
		snapshot: s, release: release, lastUsed: time.Now(),
	}
	p.quiet.L = &p.mu
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.programs == nil {
		release()
		return nil, ErrClosed
	}
	e.programs[p] = struct{}{}
	return p, nil
}

// IsCommand reports whether the module is a plain WASI command, to be run by invoking "_start".
func (p *Program) IsCommand() bool { return p.command }

// HasExport reports whether the module exports a function of that name.
func (p *Program) HasExport(name string) bool {
	_, ok := p.exports[name]
	return ok
}

// Report returns what [Source.Init] returned. The caller must not change it.
func (p *Program) Report() []byte { return p.report }

// Call lends use a clean instance, and returns what use returns. It waits for one if the memory
// budget is full. When ctx ends the guest is stopped, and the error has [context.Cause] in its chain.
// Neither the instance nor its memory may be kept after use returns. A nil call is an empty one.
func (p *Program) Call(ctx context.Context, call *Call, use func(*Instance) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if call == nil || call.Account == nil {
		call = p.engine.withAccount(call, p.source.Owner)
		defer call.Account.Close()
	}
	s, err := p.enter()
	if err != nil {
		return err
	}
	defer p.leave()
	if s == nil {
		if s, err = p.load(ctx, call.Pacer); err != nil {
			return err
		}
	}
	slot, err := p.pool.Take(ctx, &call.Account.account, footprint(s.code, s.Size), &turn{pacer: call.Pacer})
	if err != nil {
		return err
	}
	var kept *Instance // It stays nil if use panics.
	defer func() {
		if kept != nil {
			slot.Keep(kept.footprint(kept.memory.Held()))
		} else {
			slot.Free()
		}
	}()
	if slot.Instance == nil {
		if err := p.fill(ctx, slot, s, call); err != nil {
			return err
		}
	}
	in := slot.Instance.(pooled).Instance
	err = in.run(ctx, call, use)
	if in.recycle(p.source.Reuse && !p.command) {
		kept = in
	}
	return err
}

// withAccount returns a copy of a call, which may be nil, with an account of its own.
func (e *Engine) withAccount(call *Call, owner string) *Call {
	copied := &Call{}
	if call != nil {
		*copied = *call
	}
	copied.Account = e.OpenAccount(owner, 1, nil)
	return copied
}

// fill puts a new instance in a slot.
func (p *Program) fill(ctx context.Context, slot *pool.Slot, s *snapshot, call *Call) error {
	if !s.Partial {
		_, err := p.engine.instantiate(slot, s, p.source.Limits)
		return err
	}
	in, err := p.engine.instantiate(slot, blank(s.code), p.source.Limits)
	if err == nil {
		_, err = in.initialise(ctx, &p.source, call)
	}
	return err
}

// enter counts a call, which keeps the program loaded. The snapshot is nil if it is not.
func (p *Program) enter() (*snapshot, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, ErrClosed
	}
	p.calls++
	return p.snapshot, nil
}

func (p *Program) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastUsed = time.Now()
	if p.calls--; p.calls == 0 {
		p.quiet.Broadcast()
	}
}

func (p *Program) load(ctx context.Context, pacer Pacer) (*snapshot, error) {
	waiting := turn{pacer: pacer}
	waiting.Block()
	s, release, err := p.engine.holdSnapshot(ctx, &p.source)
	if err == nil {
		p.mu.Lock()
		if p.snapshot == nil {
			p.snapshot, p.release = s, release
		} else {
			release()
		}
		p.mu.Unlock()
	}
	return s, cmp.Or(err, waiting.Unblock(ctx))
}

// Unload frees the program's idle instances now and, if no call is running, its code and snapshot,
// as happens by itself after [Config.IdleUnload]. The next call loads them from the cache.
func (p *Program) Unload() { p.unload(0) }

func (p *Program) unload(idleFor time.Duration) {
	p.pool.Evict(idleFor)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.snapshot != nil && p.calls == 0 && time.Since(p.lastUsed) >= idleFor {
		p.pool.Evict(0)
		p.release()
		p.snapshot, p.release = nil, nil
	}
}

// Close refuses new calls, waits for the running ones, and frees the program.
func (p *Program) Close() {
	p.mu.Lock()
	p.closed = true
	for p.calls > 0 {
		p.quiet.Wait()
	}
	p.mu.Unlock()
	p.Unload()
	p.engine.mu.Lock()
	defer p.engine.mu.Unlock()
	delete(p.engine.programs, p)
}
