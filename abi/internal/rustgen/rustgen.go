// Package rustgen writes the Rust SDK's bindings: a module for each interface. The traits and macros
// that move values are in the SDK's abi.rs.
package rustgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/source"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

// cores gives, for each core type, its Rust type and its conversions from and to a u64.
var cores = map[canon.Core]struct{ name, fromBits, toBits string }{
	canon.I32: {"u32", "%s as u32", "%s as u64"},
	canon.I64: {"u64", "%s", "%s"},
	canon.F32: {"f32", "f32::from_bits(%s as u32)", "%s.to_bits() as u64"},
	canon.F64: {"f64", "f64::from_bits(%s)", "%s.to_bits()"},
}

// module writes the Rust module of one interface.
type module struct {
	*source.File
	owner *wit.Interface
}

// Guest returns the generated files by name.
func Guest(pkg *wit.Package, world *wit.World) (map[string][]byte, error) {
	var file source.File
	file.Line(source.Notice)
	for _, i := range pkg.Interfaces {
		m := module{&file, i}
		m.Line("")
		m.Doc(i.Doc)
		m.Line("pub mod %s {\nuse crate::abi::*;", ident(i.Name))
		for _, t := range i.Types {
			m.declare(t)
		}
		for _, f := range i.Funcs {
			if slices.Contains(world.Imports, i) {
				m.imported(f)
			} else {
				m.exported(f)
			}
		}
		m.Line("}")
	}
	return map[string][]byte{"bindings_gen.rs": []byte(file.String())}, nil
}

func coreParameters(signature canon.Signature) string {
	var declared []string
	for n, core := range signature.Params {
		declared = append(declared, fmt.Sprintf("p%d: %s", n, cores[core].name))
	}
	return strings.Join(declared, ", ")
}

func (m module) imported(f *wit.Func) {
	signature, layout := canon.Import(f), canon.LayoutOf(canon.ParamRecord(f))
	var params, arguments []string
	for _, p := range f.Params {
		params = append(params, ident(p.Name)+": "+m.borrowed(p.Type))
	}
	for n, core := range signature.Params {
		arguments = append(arguments, fmt.Sprintf(cores[core].fromBits, fmt.Sprintf("flat[%d]", n)))
	}
	m.Line("")
	m.Doc(f.Doc)
	m.Line("pub fn %s(%s) -> %s {", ident(f.Name), strings.Join(params, ", "), m.owned(f.Result))
	m.Line("import!(%q, %q, fn import(%s));", f.Owner.ID(), f.Name, coreParameters(signature))
	m.Line("let mut flat = [0u64; %d];\nunsafe {", len(signature.Params))
	if signature.ParamsInMemory {
		m.Line("let params = allocate(%d);\nflat[0] = params as u64;", layout.Size)
	}
	slot := 0
	for n, p := range f.Params {
		value := ident(p.Name)
		if isBytes(p.Type) {
			value += ".as_ref()"
		}
		if signature.ParamsInMemory {
			m.Line("%s.store(params.add(%d));", value, layout.Offsets[n])
		} else {
			m.Line("%s.lower(&mut flat[%d..]);", value, slot)
		}
		slot += len(canon.Flatten(p.Type))
	}
	m.Line("let returned = allocate(%d);\nflat[%d] = returned as u64;", canon.LayoutOf(f.Result).Size, len(signature.Params)-1)
	m.Line("import(%s);\nreceive(returned)\n}\n}", strings.Join(arguments, ", "))
}

// exported writes an export that calls the function of the SDK's dispatch.rs that is named after it.
func (m module) exported(f *wit.Func) {
	signature, layout := canon.Export(f), canon.LayoutOf(canon.ParamRecord(f))
	var bits, names []string
	for n, core := range signature.Params {
		bits = append(bits, fmt.Sprintf(cores[core].toBits, fmt.Sprint("p", n)))
	}
	const attribute = "\n#[cfg_attr(target_arch = \"wasm32\", export_name = %q)]"
	m.Line(attribute, canon.ExportName(f))
	m.Line("unsafe extern \"C\" fn %s(%s) -> *mut u8 {", ident(f.Name), coreParameters(signature))
	m.Line("let flat = [%s];", strings.Join(bits, ", "))
	slot := 0
	for n, p := range f.Params {
		names = append(names, ident(p.Name))
		if signature.ParamsInMemory {
			m.Line("let %s = Lift::load((flat[0] as *const u8).add(%d));", names[n], layout.Offsets[n])
		} else {
			m.Line("let %s = Lift::lift(&flat[%d..]);", names[n], slot)
		}
		slot += len(canon.Flatten(p.Type))
	}
	m.Line("release();\nanswer::<%s>(crate::dispatch::%s(%s))\n}", m.owned(f.Result), source.Snake(f.Owner.Name, f.Name), strings.Join(names, ", "))
	m.Line(attribute, "cabi_post_"+canon.ExportName(f))
	m.Line("extern \"C\" fn after_%s(_: *mut u8) {\nrelease();\n}", source.Snake(f.Name))
}
