package runtime

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/kilnhost/kiln/runtime/internal/cache"
	"github.com/kilnhost/kiln/runtime/internal/compile"
	"github.com/kilnhost/kiln/runtime/internal/instrument"
)

// MaxModuleBytes is the size of the largest module that is accepted.
const MaxModuleBytes = instrument.MaxModuleBytes

// Digest returns a module's SHA-256 in hexadecimal.
func Digest(wasm []byte) string {
	sum := sha256.Sum256(wasm)
	return hex.EncodeToString(sum[:])
}

// CompilerMain is the whole job of the child process that [Config.Compiler] starts. It talks over
// stdin and stdout, and returns the code with which the process must then exit.
func CompilerMain() int {
	if err := compile.Serve(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// holdCode returns the module's compiled code, which all its programs share.
func (e *Engine) holdCode(ctx context.Context, source *Source) (*compile.Code, func(), error) {
	key := cache.Key("code", e.target, source.Digest)
	return e.codes.Hold(ctx, key, func(ctx context.Context) (*compile.Code, error) {
		code, err := cached(e, key,
			func(dir string) error { return e.compile(ctx, source, dir) },
			func(dir string) (*compile.Code, error) { return compile.Load(ctx, dir) })
		if err != nil {
			return nil, err
		}
		if err := e.link(ctx, code); err != nil {
			e.warn("free compiled code", code.Close())
			return nil, err
		}
		e.countCode(code.Bytes)
		return code, nil
	})
}

func (e *Engine) compile(ctx context.Context, source *Source, dir string) error {
	// What is cheap to refuse is refused without waiting behind other compiles.
	wasm, err := e.fetch(ctx, source)
	if err != nil {
		return err
	}
	if err := e.compiling.enter(ctx); err != nil {
		return err
	}
	defer e.compiling.leave()
	build := compile.InProcess
	if c := e.config; len(c.Compiler) > 0 {
		build = compile.Child{Argv: c.Compiler, Timeout: c.CompileTimeout, Memory: c.CompileMemory}.Build
	}
	began := time.Now()
	if err = build(ctx, dir, wasm); source.OnCompile != nil {
		source.OnCompile(time.Since(began))
	}
	if refusal, ok := errors.AsType[compile.Refusal](err); ok {
		return refuse("%s", refusal)
	} else if err != nil {
		return fmt.Errorf("compile module %s: %w", source.Digest, err)
	}
	e.config.Logger.DebugContext(ctx, "compiled a module", "digest", source.Digest, "took", time.Since(began))
	return nil
}

// fetch returns the module, if its outline is within bounds and its imports exist.
func (e *Engine) fetch(ctx context.Context, source *Source) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, max(e.config.CompileTimeout, time.Minute))
	defer cancel()
	wasm, err := source.Wasm(ctx)
	if err != nil {
		return nil, fmt.Errorf("fetch module %s: %w", source.Digest, err)
	}
	if actual := Digest(wasm); actual != source.Digest {
		return nil, fmt.Errorf("fetch module %s: the bytes have the digest %s", source.Digest, actual)
	}
	module, err := instrument.Decode(wasm)
	if err != nil {
		return nil, refuse("%s", err)
	}
	return wasm, e.checkImports(module.Imports)
}
