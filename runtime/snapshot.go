package runtime

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kilnhost/kiln/runtime/internal/cache"
	"github.com/kilnhost/kiln/runtime/internal/clip"
	"github.com/kilnhost/kiln/runtime/internal/compile"
	"github.com/kilnhost/kiln/runtime/internal/instrument"
	"github.com/kilnhost/kiln/runtime/internal/memory"
)

const (
	commandExport = "_start"
	reactorExport = "_initialize"

	// What a snapshot's directory holds.
	memoryFile = "memory"
	stateFile  = "state"

	// initOutput is how much of a failed initialisation's output its error quotes.
	initOutput = 4 << 10
)

// snapshot is a module as its initialisation left it.
type snapshot struct {
	state
	code        *compile.Code
	image       *memory.Image // nil for a module that has not been initialised
	releaseCode func()
	clockAhead  int64 // what keeps the monotonic clock from reading less than Clock
}

// state is the part of a snapshot that is not memory.
type state struct {
	Size    int
	Globals []uint64
	Clock   int64
	Report  []byte
	// Partial says that initialisation changed what a snapshot cannot hold, such as a table. Every
	// instance then has to be initialised.
	Partial bool
}

func isCommand(code *compile.Code) bool {
	_, starts := code.Exports[commandExport]
	_, initialises := code.Exports[reactorExport]
	return starts && !initialises
}

// blank stands for the module before any of its code has run.
func blank(code *compile.Code) *snapshot {
	return &snapshot{code: code, state: state{Size: int(code.MinPages) * instrument.PageSize}}
}

// holdSnapshot returns the snapshot for a source, which programs with equal sources share.
func (e *Engine) holdSnapshot(ctx context.Context, source *Source) (*snapshot, func(), error) {
	key := cache.Key("snapshot", e.target, source.Digest, source.Limits, Digest(source.Input), source.Init != nil)
	return e.snapshots.Hold(ctx, key, func(ctx context.Context) (*snapshot, error) {
		code, releaseCode, err := e.holdCode(ctx, source)
		if err != nil {
			return nil, err
		}
		s, err := cached(e, key,
			func(dir string) error { return e.takeSnapshot(ctx, code, source, dir) },
			e.openSnapshot)
		if err != nil {
			releaseCode()
			return nil, err
		}
		s.code, s.releaseCode = code, releaseCode
		return s, nil
	})
}

func (e *Engine) openSnapshot(dir string) (s *snapshot, err error) {
	s = &snapshot{}
	if err := cache.Read(dir, stateFile, &s.state); err != nil {
		return nil, err
	}
	s.clockAhead = max(0, s.Clock-e.monotonic())
	s.image, err = e.space.Open(filepath.Join(dir, memoryFile), s.Size)
	return s, err
}

func (s *snapshot) close() error {
	defer s.releaseCode()
	return s.image.Close()
}

func (e *Engine) takeSnapshot(ctx context.Context, code *compile.Code, source *Source, dir string) error {
	start := blank(code)
	if err := checkEntry(start, source.Limits); err != nil {
		return err
	}
	if need := footprint(code, start.Size); need > e.config.MemoryBudget {
		return refuse("an instance of the module needs %s and the host's memory budget is %s; raise the budget", mebibytes(need), mebibytes(e.config.MemoryBudget))
	}
	if source.Owner != "" {
		release, err := e.ownerInits.Take(ctx, source.Owner)
		if err != nil {
			return err
		}
		defer release()
	}
	if err := e.initialising.enter(ctx); err != nil {
		return err
	}
	defer e.initialising.leave()
	initialise := func(ctx context.Context, call Call) error { return e.initialiseAndSave(ctx, start, source, &call, dir) }
	if source.AroundInit != nil {
		return source.AroundInit(ctx, initialise)
	}
	return initialise(ctx, Call{})
}

func (e *Engine) initialiseAndSave(ctx context.Context, start *snapshot, source *Source, call *Call, dir string) error {
	if call.Account == nil {
		call = e.withAccount(call, source.Owner)
		defer call.Account.Close()
	}
	waiting := &turn{pacer: call.Pacer}
	slot, err := e.budget.NewPool(0).Take(ctx, &call.Account.account, footprint(start.code, start.Size), waiting)
	if err != nil {
		return err
	}
	defer slot.Free()
	in, err := e.instantiate(slot, start, source.Limits)
	if err != nil {
		return err
	}
	saved := state{}
	if !isCommand(start.code) {
		if saved.Report, err = in.initialise(ctx, source, call); err != nil {
			return err
		}
	}
	saved.Size, saved.Clock, saved.Partial = len(in.Memory()), e.monotonic(), in.taint.Get() != 0
	for _, global := range in.globals {
		saved.Globals = append(saved.Globals, global.Get())
	}
	waiting.Block()
	err = errors.Join(in.memory.Save(filepath.Join(dir, memoryFile)), cache.Write(dir, stateFile, saved))
	_ = waiting.Unblock(ctx) // No guest code is left to stop.
	if err != nil {
		return fmt.Errorf("save a snapshot: %w", err)
	}
	return nil
}

// checkEntry refuses a module that could not be started.
func checkEntry(start *snapshot, limits Limits) error {
	if size := int64(start.Size); size > limits.Memory {
		return refuse("the module starts with %s of memory and its limit is %s; raise the memory limit, or link it with less initial memory",
			mebibytes(size), mebibytes(limits.Memory))
	}
	for _, name := range []string{commandExport, reactorExport} {
		if t := start.code.Exports[name]; len(t.Params)+len(t.Results) > 0 {
			return refuse("the module's %s has the signature %s; declare it with no parameters and no results", name, signature(t.Params, t.Results))
		}
	}
	return nil
}

// initialise runs a reactor's start function, its _initialize and the source's Init, with nothing
// of any call in reach.
func (in *Instance) initialise(ctx context.Context, source *Source, call *Call) (report []byte, err error) {
	timeout := source.Limits.InitTimeout
	limited, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("it took more than %s; move slow work into a handler (%w)", timeout, context.DeadlineExceeded))
	defer cancel()
	output := clip.New(initOutput)
	err = in.run(limited, &Call{Stderr: output, Pacer: call.Pacer, Account: call.Account}, func(in *Instance) (err error) {
		// Prepare runs this on a goroutine of its own, where no caller could recover.
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("the host panicked: %v", r)
			}
		}()
		if in.HasExport(reactorExport) {
			err = in.Invoke(reactorExport, nil)
		}
		if err == nil && source.Init != nil {
			report, err = source.Init(in)
		}
		// The report may lie in the guest's memory. A guest that failed is no use even if Init thinks so.
		report = bytes.Clone(report)
		if err == nil {
			err = in.failure
		}
		return err
	})
	if err == nil {
		return report, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if errors.Is(err, ErrShed) {
		return nil, err
	}
	reason := "the module failed to initialise: " + err.Error()
	if printed := bytes.TrimSpace(output.Bytes()); len(printed) > 0 {
		reason += "\nit printed:\n" + string(bytes.ToValidUTF8(printed, []byte("?")))
	}
	return nil, &RefusedError{Reason: reason, Err: err}
}
