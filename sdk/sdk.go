// Package sdk carries the sources of Kiln's SDKs, so that `kiln new` can write a project that builds
// with no network.
package sdk

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed go
var embedded embed.FS

// Go holds the Go SDK without its tests. Its root is the package path
// github.com/kilnhost/kiln/sdk/go, so it has "kiln", "kv" and so on at the top. It has no go.mod.
var Go fs.FS = withoutTests{sub(embedded, "go")}

func sub(tree fs.FS, dir string) fs.FS {
	files, err := fs.Sub(tree, dir)
	if err != nil {
		panic(err) // dir is a constant
	}
	return files
}

// withoutTests hides test files, which a go:embed pattern cannot leave out.
type withoutTests struct{ files fs.FS }

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

func (w withoutTests) Open(name string) (fs.File, error) {
	if isTest(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	file, err := w.files.Open(name)
	if dir, ok := file.(fs.ReadDirFile); ok {
		return dirWithoutTests{dir}, nil
	}
	return file, err
}

type dirWithoutTests struct{ fs.ReadDirFile }

func (d dirWithoutTests) ReadDir(n int) ([]fs.DirEntry, error) {
	for {
		entries, err := d.ReadDirFile.ReadDir(n)
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return isTest(e.Name()) })
		if len(entries) > 0 || err != nil || n <= 0 {
			return entries, err
		}
	}
}
