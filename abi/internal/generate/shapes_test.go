package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/kilnhost/kiln/abi/internal/gogen"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

const shapesDir = "testdata/shapes"

func parseDir(t *testing.T, dir string) (*wit.Package, *wit.World) {
	t.Helper()
	pkg, err := wit.Parse(os.DirFS(dir))
	if err != nil {
		t.Fatal(err)
	}
	return pkg, pkg.World(worldName)
}

// goWith runs the go command as if shapesDir also held files.
func goWith(t *testing.T, files map[string][]byte, env []string, verb string) {
	t.Helper()
	dir, replace := t.TempDir(), map[string]string{}
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for name, content := range files {
		replace[filepath.Join(shapesDir, name)] = write(name, content)
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace})
	cmd := exec.CommandContext(t.Context(), "go", verb, "-overlay", write("overlay.json", overlay), "./"+shapesDir)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("go %s: %v\n%s", verb, err, output)
	}
}

func TestEveryShapeSurvivesMemoryAndCoreValues(t *testing.T) {
	files, err := gogen.Host(parseDir(t, shapesDir))
	if err != nil {
		t.Fatal(err)
	}
	goWith(t, map[string][]byte{"types_gen.go": files["types_gen.go"]}, nil, "test")
}

func TestEveryShapeCompilesInAGuest(t *testing.T) {
	files, err := gogen.Guest(parseDir(t, shapesDir))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"frame.go", "guest_wasip1.go", "values.go"} {
		if files[name], err = os.ReadFile(filepath.Join(root, "sdk/go/internal/raw", name)); err != nil {
			t.Fatal(err)
		}
	}
	files["roundtrip_test.go"] = []byte("package raw")
	files["contract.go"] = []byte(`package raw
		type TypesPair struct{ Key, Value string }
		const NoHandler = ""
		var errNotInGuest error
		func ErrorOf(any) error { return nil }`)
	goWith(t, files, []string{"GOOS=wasip1", "GOARCH=wasm"}, "build")
}
