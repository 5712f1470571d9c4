package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kilnhost/kiln/abi/internal/gogen"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

const root = "../../.."

func TestGeneratedCodeIsCurrent(t *testing.T) {
	files, stale, err := plan(root)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
			stale = append(stale, path)
		}
	}
	if len(stale) > 0 {
		t.Errorf("these files do not match wit/; run `make generate`:\n%s", strings.Join(stale, "\n"))
	}
}

func TestInterfacesAreHeldToTheConventions(t *testing.T) {
	for source, want := range map[string]string{
		"interface i { f: func() -> u32; } world w { import i; }": "must return result<…, error>",
		"interface i { f: func(); } world w {}":                   "must either import or export",
	} {
		pkg, err := wit.Parse(fstest.MapFS{"x.wit": {Data: []byte("package a:b@1.0.0;" + source)}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := gogen.Host(pkg, pkg.World("w")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}
