package main

import (
	"errors"
	"path/filepath"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// plain compiles the unchanged module with wazero alone, where nothing can stop it, and returns a
// function that makes an initialised instance.
func (t task) plain(f *fixture) (func() (api.Module, error), error) {
	wasm, err := t.guest(f)
	if err != nil {
		return nil, err
	}
	cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(f.dir, "plain"))
	if err != nil {
		return nil, err
	}
	r := wazero.NewRuntimeWithConfig(f.ctx, wazero.NewRuntimeConfig().WithCompilationCache(cache))
	f.onClose(func() error { return errors.Join(r.Close(f.ctx), cache.Close(f.ctx)) })
	if _, err := wasi_snapshot_preview1.Instantiate(f.ctx, r); err != nil {
		return nil, err
	}
	compiled, err := r.CompileModule(experimental.WithCompilationWorkers(f.ctx, runtime.NumCPU()), wasm)
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").WithSysWalltime().WithSysNanotime()
	return func() (api.Module, error) { return r.InstantiateModule(f.ctx, compiled, config) }, err
}

// plainNew makes and initialises an instance for each call.
func (t task) plainNew(f *fixture) (side, error) {
	instantiate, err := t.plain(f)
	check := t.checker()
	return each(func() error {
		return check(func(stack []uint64) error {
			module, err := instantiate()
			if err != nil {
				return err
			}
			return errors.Join(module.ExportedFunction(t.export).CallWithStack(f.ctx, stack), module.Close(f.ctx))
		})
	}), err
}

// plainReused makes every call on one instance.
func (t task) plainReused(f *fixture) (side, error) {
	instantiate, err := t.plain(f)
	if err != nil {
		return nil, err
	}
	module, err := instantiate()
	if err != nil {
		return nil, err
	}
	function, check := module.ExportedFunction(t.export), t.checker()
	return each(func() error {
		return check(func(stack []uint64) error { return function.CallWithStack(f.ctx, stack) })
	}), nil
}
