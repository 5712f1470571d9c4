// Package script runs JavaScript plugins. They all share one module, QuickJS with the C code in engine/,
// and each is the input from which that module takes its snapshot.
package script

import (
	"bytes"
	"compress/gzip"
	"context"
	_ "embed"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/internal/bundle"
	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/sdk"
)

// nativeStack outlasts the engine's own stack, whose overflow is an exception with a trace of the script.
const nativeStack = 32 << 20

var (
	//go:embed engine/quickjs.wasm.gz
	compressed []byte
	// checksums has the module's first, and then those of the C files from which it was built.
	//go:embed engine/SHA256SUMS
	checksums string
)

func engine(context.Context) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unzipped)
}

// prelude is the SDK as one module.
var prelude = sync.OnceValues(func() ([]byte, error) {
	names, err := fs.Glob(sdk.JS, "*/*.ts")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range names {
		if files[name], err = fs.ReadFile(sdk.JS, name); err != nil {
			return nil, err
		}
	}
	bundled, err := bundle.Files(files, "runtime/main.ts")
	code, _ := bundle.Split(bundled)
	return code, err
})

// Load makes a source run a bundle. What the source has as Input still keeps snapshots apart.
func Load(source *runtime.Source, bundled []byte) error {
	first, err := prelude()
	if err != nil {
		return err
	}
	code, sourceMap := bundle.Split(bundled)
	end, own := []byte{0}, len(source.Input)
	source.Input = slices.Concat(source.Input, first, end, sourceMap, end, code, end)
	input := source.Input[own:]
	source.Init = func(in *runtime.Instance) ([]byte, error) { return bindings.InitWith(in, input) }
	source.Limits.Stack = nativeStack
	source.Digest, _, _ = strings.Cut(checksums, " ")
	// The engine's compile serves every tenant, so none pays for it.
	source.Wasm, source.OnCompile = engine, nil
	return nil
}
