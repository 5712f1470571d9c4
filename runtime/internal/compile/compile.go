// Package compile turns a guest's module into a directory of native code, in this process or in a
// child with limits, and loads such a directory without compiling anything.
package compile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/kilnhost/kiln/runtime/internal/cache"
	"github.com/kilnhost/kiln/runtime/internal/instrument"
)

// What a directory holds.
const (
	moduleFile = "module" // a stored
	dataFile   = "data"   // the []instrument.Segment
	nativeDir  = "native" // wazero's cache, with one file
)

type stored struct {
	Info instrument.Info
	Wasm []byte
}

// Refusal is a failure that is the module's fault. It is written for the module's author.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// InProcess fills dir with no limit on time or memory, and cannot be cancelled.
func InProcess(ctx context.Context, dir string, wasm []byte) error {
	// With one worker wazero compiles on this goroutine, where a panic can be recovered.
	return build(ctx, dir, wasm, 1)
}

// build fills dir.
//
// To load cached code wazero first decodes and validates the whole module again, which takes
// several times longer than the rest of the load. So the directory keeps only the module's outline,
// with the real module's native code filed under the outline's name.
func build(ctx context.Context, dir string, wasm []byte, workers int) error {
	module, err := instrument.Decode(wasm)
	if err != nil {
		return Refusal(err.Error())
	}
	result, err := module.Rewrite()
	if err != nil {
		return Refusal(err.Error())
	}
	scratch := filepath.Join(dir, "scratch")
	code, err := emit(experimental.WithCompilationWorkers(ctx, workers), scratch, result.Wasm)
	if err != nil {
		return err
	}
	keep := stored{Info: module.Info, Wasm: result.Wasm}
	if code != "" {
		keep.Wasm = result.Outline
		place, err := emit(ctx, filepath.Join(dir, nativeDir), result.Outline)
		if err != nil {
			return err
		}
		if err := os.Rename(code, place); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(scratch), cache.Write(dir, moduleFile, keep), cache.Write(dir, dataFile, result.Data))
}

// emit compiles wasm into an empty wazero cache and returns the file that appears there. There is
// none on a processor for which wazero has only its interpreter.
func emit(ctx context.Context, dir string, wasm []byte) (file string, err error) {
	code, err := open(ctx, dir)
	if err != nil {
		return "", err
	}
	defer func() {
		if r := recover(); r != nil {
			err = Refusal(fmt.Sprintf("the compiler failed on this module (%v); check it with wasm-validate", r))
		}
		err = errors.Join(err, code.Close())
	}()
	if _, err := code.Runtime.CompileModule(ctx, wasm); err != nil {
		_, path := errors.AsType[*os.PathError](err)
		_, link := errors.AsType[*os.LinkError](err)
		if path || link || ctx.Err() != nil {
			return "", err
		}
		return "", Refusal(fmt.Sprintf("the module is not valid (%.500s); check it with wasm-validate", err))
	}
	err = filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			file = path
		}
		return err
	})
	return file, err
}

// Code is a loaded module. It has a wazero runtime of its own, because a runtime never forgets the
// function types that it has seen.
type Code struct {
	instrument.Info
	Runtime wazero.Runtime
	Module  wazero.CompiledModule
	// Data is the initial contents of memory.
	Data []instrument.Segment
	// Bytes is about how much memory the loaded module takes.
	Bytes int64

	native wazero.CompilationCache
}

func open(ctx context.Context, dir string) (*Code, error) {
	native, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return nil, err
	}
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2).
		WithDebugInfoEnabled(false).
		WithCompilationCache(native)
	return &Code{Runtime: wazero.NewRuntimeWithConfig(ctx, config), native: native}, nil
}

// Load reads a directory that was filled for the same Target. If its native code is missing or
// does not fit, that is an error.
func Load(ctx context.Context, dir string) (*Code, error) {
	var module stored
	var data []instrument.Segment
	if err := errors.Join(cache.Read(dir, moduleFile, &module), cache.Read(dir, dataFile, &data)); err != nil {
		return nil, err
	}
	code, err := open(ctx, filepath.Join(dir, nativeDir))
	if err != nil {
		return nil, err
	}
	code.Info, code.Data, code.Bytes = module.Info, data, cache.Size(dir)
	// wazero has no way to ask for cached code only. But a hit ignores the context, and on a miss
	// parallel workers check it before their first function.
	cachedOnly, cancel := context.WithCancelCause(experimental.WithCompilationWorkers(ctx, 2))
	cancel(errors.New("its native code is missing, or is from another build of the compiler"))
	if code.Module, err = code.Runtime.CompileModule(cachedOnly, module.Wasm); err != nil {
		return nil, errors.Join(err, code.Close())
	}
	return code, nil
}

// Close frees the code. Its instances must be closed first.
func (c *Code) Close() error {
	ctx := context.Background()
	return errors.Join(c.Runtime.Close(ctx), c.native.Close(ctx))
}
