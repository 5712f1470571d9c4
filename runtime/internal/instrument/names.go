package instrument

import (
	"strconv"
	"strings"
	"unicode"
)

const subsectionFunctionNames = 1

// appendNames writes a name section that names every function, for stack traces: by the guest's
// name where it gave one, and otherwise by its index in the original module.
func (m *Module) appendNames(out []byte) []byte {
	given := m.functionNames()
	var names vector
	add := func(index uint32, name string) { names.bytes = appendSized(appendU32(names.next(), index), name) }
	for i := len(m.Imports); i < len(m.functions); i++ {
		name := given[i]
		if name == "" {
			name = "function " + strconv.Itoa(i)
		}
		add(m.moved(uint32(i)), name)
	}
	add(m.refuel(), Reserved+"refuel")
	section := appendSection(appendSized(nil, "name"), subsectionFunctionNames, names)
	return appendSized(append(out, sectionCustom), section)
}

// functionNames reads the guest's name section as far as it makes sense: the format says that a
// broken one does not make the module invalid.
func (m *Module) functionNames() []string {
	names := make([]string, len(m.functions))
	for r := (&reader{rest: m.names}); len(r.rest) > 0; {
		id := r.byte()
		s := &reader{rest: r.take(r.u32())}
		if id != subsectionFunctionNames {
			continue
		}
		s.each(maxImports+maxFunctions, "names", func(s *reader) {
			i, name := s.index(len(names), "function"), s.take(s.u32())
			if s.err == nil {
				names[i] = strings.Map(printable, string(name[:min(len(name), maxDebugName)]))
			}
		})
		break
	}
	return names
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return '?'
}
