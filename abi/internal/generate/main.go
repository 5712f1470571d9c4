// Command generate writes the code that follows from wit/. Its argument is the repository's root.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/kilnhost/kiln/abi/internal/gogen"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

// worldName is the world that holds the whole contract.
const worldName = "plugin"

// target is a folder of generated files, and the back end that writes them.
type target struct {
	dir string
	// pattern matches the generated files there, and no others.
	pattern string
	files   func(*wit.Package, *wit.World) (map[string][]byte, error)
}

// targets lists the back ends. One for another language adds itself from the init of a file of its own.
var targets = []target{
	{"host/internal/bindings", "*" + gogen.Suffix, gogen.Host},
	{"sdk/go/internal/raw", "*" + gogen.Suffix, gogen.Guest},
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: generate ROOT")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func load(root string) (*wit.Package, *wit.World, error) {
	pkg, err := wit.Parse(os.DirFS(filepath.Join(root, "wit")))
	if err != nil {
		return nil, nil, err
	}
	world := pkg.World(worldName)
	if world == nil {
		return nil, nil, fmt.Errorf("wit/ has no world %q", worldName)
	}
	return pkg, world, nil
}

// plan returns the content of every generated file by path, and the paths of those that must go.
func plan(root string) (files map[string][]byte, stale []string, err error) {
	pkg, world, err := load(root)
	if err != nil {
		return nil, nil, err
	}
	files = map[string][]byte{}
	for _, t := range targets {
		generated, err := t.files(pkg, world)
		if err != nil {
			return nil, nil, err
		}
		for name, content := range generated {
			files[filepath.Join(root, t.dir, name)] = content
		}
		present, err := filepath.Glob(filepath.Join(root, t.dir, t.pattern))
		if err != nil {
			return nil, nil, err
		}
		for _, path := range present {
			if files[path] == nil {
				stale = append(stale, path)
			}
		}
	}
	return files, stale, nil
}

func write(root string) error {
	files, stale, err := plan(root)
	if err != nil {
		return err
	}
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
