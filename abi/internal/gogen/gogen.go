// Package gogen is the generator's Go back end. It writes the host's bindings and the raw layer of the
// Go SDK, a file for each interface on each side.
//
// Both sides get the same code for types. It calls methods on a value named g, which is an abi.Guest
// on the host and a frame in the SDK, and holds each core value in a uint64.
package gogen

import (
	"fmt"
	"go/format"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/wit"
)

// Header is the first line of every generated file.
const Header = "// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.\n"

// Suffix ends the name of every generated file.
const Suffix = "_gen.go"

// Host returns the host's bindings for a world, by file name.
func Host(pkg *wit.Package, world *wit.World) (map[string][]byte, error) {
	s := &side{pkg: "bindings", helpers: "abi.", memory: "*abi.Guest"}
	files, err := s.generate(pkg, world, s.hostImports, s.hostExports)
	if err != nil {
		return nil, err
	}
	files["world"+Suffix], err = s.file(s.hostWorld(world))
	return files, err
}

// Guest returns the raw layer of the Go SDK for a world, by file name.
func Guest(pkg *wit.Package, world *wit.World) (map[string][]byte, error) {
	s := &side{pkg: "raw", memory: "*frame", exported: true}
	return s.generate(pkg, world, s.guestImports, s.guestExports)
}

// side is the host's or the guest's dialect, and what has been written in it so far.
type side struct {
	pkg string
	// helpers qualifies Option, LiftList and their like; memory is the type of g.
	helpers, memory string
	exported        bool
	// methods holds the source of each method that some function turned out to need.
	methods map[method]string
}

// code is Go source in the making.
type code struct{ strings.Builder }

func (c *code) line(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *code) doc(text string) {
	for line := range strings.Lines(text) {
		c.line("// %s", strings.TrimSuffix(line, "\n"))
	}
}

func (s *side) generate(pkg *wit.Package, world *wit.World, imports, exports func(*code, *wit.Interface)) (map[string][]byte, error) {
	s.methods = map[method]string{}
	functions := map[*wit.Interface]*code{}
	for _, i := range pkg.Interfaces {
		if err := check(i, world); err != nil {
			return nil, err
		}
		functions[i] = &code{}
		switch {
		case len(i.Funcs) == 0:
			// Shared types get every method, so that their file stays as it is when an interface is added.
			s.needAll(i)
		case slices.Contains(world.Imports, i):
			imports(functions[i], i)
		default:
			exports(functions[i], i)
		}
	}

	files := map[string][]byte{}
	for _, i := range pkg.Interfaces {
		c := &code{}
		for _, t := range i.Types {
			s.declare(c, t)
		}
		c.WriteString(functions[i].String())
		source, err := s.file(c)
		if err != nil {
			return nil, fmt.Errorf("interface %s: %w", i.Name, err)
		}
		files[strings.ReplaceAll(i.Name, "-", "")+Suffix] = source
	}
	return files, nil
}

// check holds an interface to Kiln's conventions.
func check(i *wit.Interface, world *wit.World) error {
	imported, exported := slices.Contains(world.Imports, i), slices.Contains(world.Exports, i)
	if len(i.Funcs) > 0 && imported == exported {
		return fmt.Errorf("world %s must either import or export interface %s: edit world.wit", world.Name, i.Name)
	}
	for _, f := range i.Funcs {
		if imported && !returnsError(f) {
			return fmt.Errorf("%s.%s must return result<…, error>, so that the host can refuse it", i.Name, f.Name)
		}
	}
	return nil
}

func returnsError(f *wit.Func) bool {
	if f.Result == nil || f.Result.Kind != wit.Result {
		return false
	}
	failure := f.Result.Members[1].Type
	return failure != nil && isShared(failure, "error")
}

// isShared reports whether t is the named type of the interface `types`.
func isShared(t *wit.Type, name string) bool { return t.Name == name && t.Owner.Name == "types" }

// file puts the header and the imports that it needs in front of body.
func (s *side) file(body *code) ([]byte, error) {
	var statements strings.Builder
	for line := range strings.Lines(body.String()) {
		if !strings.HasPrefix(line, "//") {
			statements.WriteString(line)
		}
	}
	c := &code{}
	c.line("%s\npackage %s\n", Header, s.pkg)
	var imports []string
	for _, group := range [][]string{
		{"cmp", "math", "slices", "time"},
		{"github.com/tetratelabs/wazero/api"},
		{"github.com/kilnhost/kiln/abi", "github.com/kilnhost/kiln/runtime"},
	} {
		var lines string
		for _, path := range group {
			if mentions(statements.String(), path[strings.LastIndex(path, "/")+1:]) {
				lines += fmt.Sprintf("%q\n", path)
			}
		}
		if lines != "" {
			imports = append(imports, lines)
		}
	}
	if imports != nil {
		c.line("import (\n%s)\n", strings.Join(imports, "\n"))
	}
	return format.Source([]byte(c.String() + body.String()))
}
