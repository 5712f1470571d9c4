package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/host/internal/script"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/runtime"
)

// Version is a plugin's version as this host runs it. Whoever is handed one releases it.
type Version struct {
	plugins.Version
	Tenant string

	catalog *Catalog
	// code fetches a script's bundle, or a module that the engine does not have cached.
	code func(context.Context) ([]byte, error)
	// onCompile is set for an upload, whose tenant pays for its compile.
	onCompile func(time.Duration)
	holders   atomic.Int32
	// canary, if there is one, is held for as long as this version is.
	canary *Version

	program atomic.Pointer[prepared]
}

// prepared is the code under one memory limit. A change of quota makes another, and calls may still be
// using the earlier ones.
type prepared struct {
	*runtime.Program
	memory  plugins.Size
	earlier *prepared
}

func (c *Catalog) newVersion(tenant string, stored plugins.Version) *Version {
	v := &Version{Version: stored, Tenant: tenant, catalog: c}
	v.code = func(ctx context.Context) ([]byte, error) { return c.control.File(ctx, tenant, stored.Code()) }
	v.holders.Store(1)
	return v
}

func (v *Version) hold() *Version {
	if v != nil {
		v.holders.Add(1)
	}
	return v
}

// Release gives the version up. Its program closes with the last holder, so a call that began on a
// version ends on it.
func (v *Version) Release() {
	if v != nil && v.holders.Add(-1) == 0 {
		for program := v.program.Load(); program != nil; program = program.earlier {
			program.Close()
		}
		v.canary.Release()
	}
}

// memoryLimit is the manifest's, lowered to the host's ceiling and the tenant's quota.
func (v *Version) memoryLimit() plugins.Size {
	return min(v.Manifest.Limits.Memory, v.catalog.ceilingsOf(v.Tenant).Memory)
}

// IsPrepared reports whether [Version.Program] would return at once.
func (v *Version) IsPrepared() bool {
	current := v.program.Load()
	return current != nil && current.memory == v.memoryLimit()
}

// Program returns the version's code, which is prepared on first use.
func (v *Version) Program(ctx context.Context) (*runtime.Program, error) {
	current, memory := v.program.Load(), v.memoryLimit()
	if current != nil && current.memory == memory {
		return current.Program, nil
	}
	source, err := v.source(ctx, memory)
	if err != nil {
		return nil, err
	}
	program, err := v.catalog.engine.Prepare(ctx, source)
	if refused, ok := errors.AsType[*runtime.RefusedError](err); ok {
		return nil, fault.New(fault.Invalid, "%s: %v", v.Manifest.Module, refused)
	} else if err != nil {
		return nil, quota.MemoryFault(err)
	}
	if !v.program.CompareAndSwap(current, &prepared{program, memory, current}) {
		program.Close()
	}
	return v.program.Load().Program, nil
}

func (v *Version) source(ctx context.Context, memory plugins.Size) (runtime.Source, error) {
	source := runtime.Source{
		OnCompile: v.onCompile,
		Digest:    v.Module().Digest,
		Wasm:      v.code,
		Limits:    runtime.Limits{Memory: int64(memory)},
		Reuse:     v.Manifest.Reuse,
		// What a module draws at random while it initialises stays in its snapshot, so tenants share none.
		Input:      []byte(v.Tenant),
		Init:       bindings.Init,
		Owner:      v.Tenant,
		AroundInit: v.meterInit,
	}
	if !v.Manifest.IsScript() {
		return source, nil
	}
	bundle, err := v.code(ctx)
	if err == nil {
		err = script.Load(&source, bundle)
	}
	return source, err
}

// meterInit runs a module's initialisation on its tenant's shares of the cores and of memory, and bills it.
func (v *Version) meterInit(ctx context.Context, initialise func(context.Context, runtime.Call) error) error {
	meters := v.catalog.meters
	ctx, meter := meters.Open(ctx, meters.Book.Of(v.Tenant))
	defer meter.CloseAndBill(v.Plugin)
	meter.Turn.Unbound() // It has a timeout of its own.
	if err := meter.Turn.Unblock(ctx); err != nil {
		return err
	}
	return initialise(ctx, runtime.Call{Pacer: &meter.Turn, Account: meter.Memory})
}

// handlers returns what a prepared reactor registered when it was initialised.
func handlers(program *runtime.Program) (registered bindings.Handlers, err error) {
	err = json.Unmarshal(program.Report(), &registered)
	return registered, err
}
