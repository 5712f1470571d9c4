package script

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/kilnhost/kiln/internal/bundle"
	"github.com/kilnhost/kiln/internal/child"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/runtime"
)

const (
	// bundlerVariable is set for a compiler process that is to bundle.
	bundlerVariable = "KILN_BUNDLER"
	// Bundling is far quicker than compiling, so its limits are lower.
	maxBundleTime  = 30 * time.Second
	maxBundleStack = 64 << 20
)

type (
	sources struct {
		Files map[string][]byte
		Entry string
	}
	outcome struct {
		Bundle  []byte
		Code    fault.Code
		Message string
	}
)

func (s sources) bundle() outcome {
	bundled, err := bundle.Files(s.Files, s.Entry)
	if f := fault.From(err); f != nil {
		return outcome{Code: f.Code, Message: f.Message}
	}
	return outcome{Bundle: bundled}
}

// Bundle bundles an upload of sources where the config has modules compiled, and under the same limits.
func Bundle(ctx context.Context, config runtime.Config, upload *plugins.Upload) ([]byte, error) {
	if len(config.Compiler) == 0 {
		return bundle.Files(upload.Files, upload.Manifest.Module)
	}
	process := child.Process{
		Argv: config.Compiler, Env: []string{bundlerVariable + "=1"},
		Timeout: min(config.CompileTimeout, maxBundleTime), Memory: config.CompileMemory,
	}
	result, err := child.Run[sources, outcome](ctx, process, sources{upload.Files, upload.Manifest.Module})
	switch crash, crashed := errors.AsType[child.CrashError](err); {
	case errors.Is(err, child.ErrTimeout):
		return nil, fault.New(fault.Limit, "bundling the sources took more than %s; make them smaller, or bundle them with `kiln deploy`", process.Timeout)
	case errors.Is(err, child.ErrMemory):
		return nil, fault.New(fault.Limit, "bundling the sources took more than %s of memory; make them smaller, or bundle them with `kiln deploy`", plugins.Size(process.Memory))
	case crashed:
		return nil, fault.New(fault.Invalid, "the bundler failed on these sources, which may be nested too deeply (%s)", crash)
	case result.Message != "":
		return nil, fault.New(result.Code, "%s", result.Message)
	}
	return result.Bundle, err
}

// IsBundler reports whether [Bundle] started this process, which must then call [ServeBundle] and exit.
func IsBundler() bool { return os.Getenv(bundlerVariable) != "" }

// ServeBundle is the child's side of [Bundle].
func ServeBundle(stdin io.Reader, stdout io.Writer) error {
	debug.SetMaxStack(maxBundleStack)
	return child.Serve(stdin, stdout, sources.bundle)
}
