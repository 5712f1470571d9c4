package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

// jco runs the Bytecode Alliance's tool, an implementation of the canonical ABI independent of ours.
func jco(t *testing.T, args ...string) {
	t.Helper()
	program := filepath.Join(root, ".tools/jco/node_modules/.bin/jco")
	if _, err := os.Stat(program); err != nil {
		const reason = "jco is missing; install it with `npm install --ignore-scripts --prefix .tools/jco @bytecodealliance/jco@1.42`"
		if os.Getenv("CI") == "true" {
			t.Fatal(reason)
		}
		t.Skip(reason)
	}
	if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("jco %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}

func TestJcoAgreesWithEverySignature(t *testing.T) {
	for _, dir := range []string{filepath.Join(root, "wit"), shapesDir} {
		dummy := filepath.Join(t.TempDir(), "dummy.wasm")
		jco(t, "embed", "--dummy", "--wit", dir, "--output", dummy)
		theirs := signaturesIn(t, dummy)

		_, world := parseDir(t, dir)
		ours := map[string]string{}
		note := func(interfaces []*wit.Interface, flatten func(*wit.Func) canon.Signature) {
			for _, i := range interfaces {
				for _, f := range i.Funcs {
					// jco's dummy uses the build target's names, which keep only the major version.
					s := flatten(f)
					ours[fmt.Sprintf("cm32p2|%s|%s", strings.TrimSuffix(i.ID(), ".0.0"), f.Name)] = fmt.Sprint(s.Params, s.Results)
				}
			}
		}
		note(world.Imports, canon.Import)
		note(world.Exports, canon.Export)

		if len(ours) == 0 || len(ours) != len(theirs) {
			t.Errorf("%s: we have %d functions, and jco has %q", dir, len(ours), slices.Sorted(maps.Keys(theirs)))
		}
		for name, signature := range ours {
			if theirs[name] != signature {
				t.Errorf("%s: we have %s, and jco has %q", name, signature, theirs[name])
			}
		}
	}
}

func signaturesIn(t *testing.T, path string) map[string]string {
	t.Helper()
	binary, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	engine := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer engine.Close(t.Context())
	module, err := engine.CompileModule(t.Context(), binary)
	if err != nil {
		t.Fatal(err)
	}

	names := func(types []api.ValueType) (names []string) {
		for _, typ := range types {
			names = append(names, api.ValueTypeName(typ))
		}
		return names
	}
	signatures := map[string]string{}
	for _, f := range module.ImportedFunctions() {
		from, name, _ := f.Import()
		signatures[from+"|"+name] = fmt.Sprint(names(f.ParamTypes()), names(f.ResultTypes()))
	}
	for name, f := range module.ExportedFunctions() {
		if strings.HasPrefix(name, "cm32p2|") && !strings.HasSuffix(name, "_post") {
			signatures[name] = fmt.Sprint(names(f.ParamTypes()), names(f.ResultTypes()))
		}
	}
	return signatures
}
