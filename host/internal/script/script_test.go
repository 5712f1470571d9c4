package script

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/runtime"
)

func TestTheEngineIsBuiltFromTheseSources(t *testing.T) {
	wasm, err := engine(t.Context())
	if err != nil || !strings.HasPrefix(checksums, runtime.Digest(wasm)+"  quickjs.wasm\n") {
		t.Errorf("the engine does not match its checksum (%v); run `make engine`", err)
	}
	sources, _ := filepath.Glob("engine/*.[ch]")
	for _, path := range sources {
		content, err := os.ReadFile(path)
		if err != nil || !strings.Contains(checksums, runtime.Digest(content)+"  "+filepath.Base(path)+"\n") {
			t.Errorf("%s has changed since the engine was built (%v); run `make engine`", path, err)
		}
	}
}
