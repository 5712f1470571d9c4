package runtime

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/runtime/internal/compile"
	"github.com/kilnhost/kiln/runtime/internal/instrument"
	"github.com/kilnhost/kiln/runtime/internal/wasi"
)

// Import is a host function that guests can call.
type Import struct {
	Module, Name    string
	Params, Results []api.ValueType
	// Blocks says that Func may wait, so it runs between [Pacer.Block] and [Pacer.Unblock].
	Blocks bool
	// Func finds its arguments in stack, i32s zero-extended, and leaves its results there. An
	// error stops the guest, and is in the chain of the error that Invoke returns.
	Func func(in *Instance, stack []uint64) error
}

// importCost is what any call of an import is charged, in bytes of work.
const importCost = 2048

type importName struct{ module, name string }

func indexImports(given []Import) (map[importName]Import, error) {
	imports := map[importName]Import{}
	for _, f := range wasi.Functions() {
		imports[importName{wasi.Module, f.Name}] = Import{
			Module: wasi.Module, Name: f.Name, Params: f.Params, Results: f.Results,
			Func: func(in *Instance, stack []uint64) error { return f.Call(&in.system, stack) },
		}
	}
	for _, imported := range given {
		name := importName{imported.Module, imported.Name}
		if _, taken := imports[name]; taken || imported.Module == instrument.TickModule {
			return nil, fmt.Errorf("import %q of %q is given twice, or belongs to the runtime", imported.Name, imported.Module)
		}
		if imported.Module == "" || imported.Func == nil {
			return nil, fmt.Errorf("import %q of %q needs a Module and a Func", imported.Name, imported.Module)
		}
		imports[name] = imported
	}
	return imports, nil
}

// checkImports refuses a module that the engine cannot link.
func (e *Engine) checkImports(wanted []instrument.Import) error {
	for _, want := range wanted {
		have, ok := e.imports[importName{want.Module, want.Name}]
		switch {
		case !ok && want.Module == "gojs":
			return refuse("the module imports %q from \"gojs\", so it was built for a browser; build it with GOOS=wasip1", want.Name)
		case !ok:
			return refuse("the module imports %q from %q, which this host does not provide; remove the import, or build with the SDK of this host's version", want.Name, want.Module)
		case !bytes.Equal(have.Params, want.Params) || !bytes.Equal(have.Results, want.Results):
			return refuse("the module imports %q from %q with the signature %s, and it has %s; correct the declaration, or build with the SDK of this host's version",
				want.Name, want.Module, signature(want.Params, want.Results), signature(have.Params, have.Results))
		}
	}
	return nil
}

func signature(params, results []api.ValueType) string {
	list := func(types []api.ValueType) string {
		names := make([]string, len(types))
		for i, t := range types {
			names[i] = api.ValueTypeName(t)
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	return list(params) + " -> " + list(results)
}

// link gives a module's runtime the host functions that the module imports.
func (e *Engine) link(ctx context.Context, code *compile.Code) error {
	if err := e.checkImports(code.Imports); err != nil {
		return err
	}
	modules := map[string]wazero.HostModuleBuilder{}
	add := func(imported Import) {
		if modules[imported.Module] == nil {
			modules[imported.Module] = code.Runtime.NewHostModuleBuilder(imported.Module)
		}
		modules[imported.Module].NewFunctionBuilder().
			WithGoFunction(api.GoFunc(imported.enter), imported.Params, imported.Results).
			Export(imported.Name)
	}
	add(Import{Module: instrument.TickModule, Name: instrument.TickName, Func: func(in *Instance, _ []uint64) error { return in.tick() }})
	for _, want := range code.Imports {
		add(e.imports[importName{want.Module, want.Name}])
	}
	for name, module := range modules {
		if _, err := module.Instantiate(ctx); err != nil {
			return fmt.Errorf("link %q: %w", name, err)
		}
	}
	return nil
}

// enter is where a guest's call arrives. A panic is how wazero lets a host function stop a guest.
func (i *Import) enter(ctx context.Context, stack []uint64) {
	in := ctx.(*guestContext).instance
	if err := i.run(in, stack); err != nil && in.failure == nil {
		in.failure = err
	}
	if in.failure != nil {
		panic(errStopped)
	}
}

func (i *Import) run(in *Instance, stack []uint64) error {
	if in.failure != nil { // It was set while memory grew, where the guest cannot be stopped.
		return in.failure
	}
	if err := in.ended(); err != nil {
		return err
	}
	if err := in.Charge(importCost); err != nil {
		return err
	}
	zeroExtend(stack, i.Params)
	in.chargeGrowth()
	if !i.Blocks {
		err := i.Func(in, stack)
		in.releaseResults()
		return err
	}
	in.turn.Block()
	err := i.Func(in, stack)
	in.releaseResults()
	if unblocked := in.turn.Unblock(in.ctx); err == nil {
		err = unblocked
	}
	return err
}

// releaseResults frees what an import's values took, unless another import has called the guest and still has its own.
func (in *Instance) releaseResults() {
	if len(in.running) == 1 {
		in.account.ReleaseResults()
	}
}

// zeroExtend clears the upper half of each 32-bit value, which compiled code leaves undefined.
func zeroExtend(stack []uint64, types []api.ValueType) {
	for i, t := range types {
		if t == api.ValueTypeI32 || t == api.ValueTypeF32 {
			stack[i] &= 1<<32 - 1
		}
	}
}
