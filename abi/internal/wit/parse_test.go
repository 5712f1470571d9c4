package wit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kilnhost/kiln/abi/internal/wit"
)

const header = "package a:b@1.0.0;\n"

func parse(source string) (*wit.Package, error) {
	return wit.Parse(fstest.MapFS{"x.wit": {Data: []byte(source)}})
}

func TestNamesResolveAcrossFilesInAnyOrder(t *testing.T) {
	pkg, err := wit.Parse(fstest.MapFS{
		"a.wit": {Data: []byte(header + `
			/// First line.
			///
			/// Second.
			interface early {
				use late.{point};
				// Not documentation.
				%list: func(all: list<point>,) -> result<_, later>;
				type later = option<point>;
			}
			world w { import early; export late; }`)},
		"b.wit": {Data: []byte(`interface late { record point { /// Across.
			x: s32 } }`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	early, point := pkg.Interfaces[0], pkg.Interfaces[1].Types[0]
	if early.ID() != "a:b/early@1.0.0" || early.Doc != "First line.\n\nSecond." || point.Members[0].Doc != "Across." {
		t.Errorf("interface %q has doc %q, and the field %q", early.ID(), early.Doc, point.Members[0].Doc)
	}
	f := early.Funcs[0]
	if f.Name != "list" || f.Doc != "" || f.Params[0].Type.Elem != point {
		t.Errorf("function = %+v", f)
	}
	if ok, failed := f.Result.Members[0].Type, f.Result.Members[1].Type; ok != nil || failed.Underlying().Members[1].Type != point {
		t.Errorf("result<%v, %v>", ok, failed)
	}
	if w := pkg.World("w"); len(w.Imports) != 1 || w.Imports[0] != early || len(w.Exports) != 1 {
		t.Errorf("world = %+v", w)
	}
}

var mistakes = map[string]string{
	"interface i { f: func(x: missing); }":                  `x.wit:2: interface i declares no type "missing"`,
	"interface i { use j.{t}; }":                            `no interface "j"`,
	"interface i { use i.{t}; }":                            `declares no type "t"`,
	"interface i { f: func(); type t = f; }":                `declares no type "f"`,
	"interface i {\n\nresource r; }":                        `x.wit:4: "resource" is outside Kiln's subset`,
	"interface i { type t = tuple<u8>; }":                   `"tuple" is outside Kiln's subset`,
	"interface i { list: func(); }":                         `write %list`,
	"interface i { getAll: func(); }":                       "lower-kebab-case",
	"interface i { record r { a: list<r> } }":               "is recursive",
	"interface i { type a = b; type b = a; }":               "is recursive",
	"interface i { enum e {} }":                             "is empty",
	"interface i { enum e { a, a } }":                       "declared twice",
	"interface i { enum f { a } f: func(); }":               "declared twice",
	"interface i {} world i {}":                             "declared twice",
	"interface i { f: func() }":                             `expected ";", found "}"`,
	"interface i {":                                         "the end of the file",
	"interface i { f: func() -> result<_>; }":               `expected ","`,
	"interface i { # }":                                     "unexpected character '#'",
	"world w { import nothing; }":                           `no interface "nothing" to import`,
	"world w { include w; }":                                `expected "import" or "export"`,
	"interface i {} world w { import i; import i; }":        "twice",
	"interface i { type t = " + strings.Repeat("list<", 99): "nests more than",
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for source, want := range mistakes {
		if _, err := parse(header + source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", source, err, want)
		}
	}
}

func FuzzParseResolvesOrRefuses(f *testing.F) {
	for source := range mistakes {
		f.Add(header + source)
	}
	files, _ := filepath.Glob("../../../wit/*.wit")
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(source))
	}
	f.Fuzz(func(t *testing.T, source string) {
		pkg, err := parse(source)
		if err != nil {
			return
		}
		for _, i := range pkg.Interfaces {
			for _, declared := range i.Types {
				if declared.Underlying().Kind == wit.Alias || declared.Name == "" || declared.Owner != i {
					t.Errorf("unresolved type %+v", declared)
				}
			}
		}
	})
}
