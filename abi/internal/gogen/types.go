package gogen

import (
	"fmt"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

var basicTypes = map[wit.Kind]string{
	wit.Bool: "bool", wit.String: "string", wit.F32: "float32", wit.F64: "float64",
	wit.U8: "uint8", wit.U16: "uint16", wit.U32: "uint32", wit.U64: "uint64",
	wit.S8: "int8", wit.S16: "int16", wit.S32: "int32", wit.S64: "int64",
}

func isBytes(t *wit.Type) bool { return t.Kind == wit.List && t.Elem.Underlying().Kind == wit.U8 }

// goType returns the Go type that holds t. A nil t is a missing payload.
func (s *side) goType(t *wit.Type) string {
	switch {
	case t == nil:
		return "struct{}"
	case isShared(t, "duration"):
		return "time.Duration"
	case isShared(t, "instant"):
		return "time.Time"
	case t.Kind == wit.Alias:
		return s.goType(t.Elem)
	case t.Name != "":
		return s.name(t.Owner, t.Name)
	case isBytes(t):
		return "[]byte"
	case t.Kind == wit.List:
		return "[]" + s.goType(t.Elem)
	case t.Kind == wit.Option:
		return fmt.Sprintf("%sOption[%s]", s.helpers, s.goType(t.Members[1].Type))
	case t.Kind == wit.Result:
		return fmt.Sprintf("%sResult[%s, %s]", s.helpers, s.goType(t.Members[0].Type), s.goType(t.Members[1].Type))
	default:
		return basicTypes[t.Kind]
	}
}

// parameters returns f's parameters as Go declares them.
func (s *side) parameters(f *wit.Func) []string {
	var declared []string
	for _, p := range f.Params {
		declared = append(declared, parameter(p)+" "+s.goType(p.Type))
	}
	return declared
}

// declare writes a declared type and its methods. An alias needs no declaration.
func (s *side) declare(c *code, t *wit.Type) {
	if t.Kind == wit.Alias {
		return
	}
	name := s.goType(t)
	c.doc(fmt.Sprintf("%s is %s.%s.\n\n%s", name, t.Owner.Name, t.Name, t.Doc))
	if t.Kind == wit.Enum {
		s.declareCases(c, t, name)
		return
	}
	c.line("type %s struct {", name)
	if t.Kind == wit.Variant {
		c.line("Case %sCase", name)
	}
	for _, m := range t.Members {
		if m.Type != nil {
			c.doc(m.Doc)
			c.line("%s %s", pascal(m.Name), s.goType(m.Type))
		}
	}
	c.line("}\n")
	if t.Kind == wit.Variant {
		c.line("// %sCase says which field of a %[1]s counts.", name)
		s.declareCases(c, t, name+"Case")
	}
	for _, m := range methodsOf(t) {
		c.WriteString(s.methods[m])
	}
}

func (s *side) declareCases(c *code, t *wit.Type, name string) {
	c.line("type %s uint%d\n\nconst (", name, 8*canon.LayoutOf(t).Tag)
	var quoted []string
	for n, m := range t.Members {
		c.doc(m.Doc)
		c.line("%s%s %s = %d", s.goType(t), pascal(m.Name), name, n)
		quoted = append(quoted, fmt.Sprintf("%q", m.Name))
	}
	c.line(")\n")
	if t.Kind == wit.Enum {
		c.line("// %sNames holds the WIT name of each case.", name)
		c.line("var %sNames = []string{%s}\n", name, strings.Join(quoted, ", "))
	}
}

// method is one of the four ways to move a record or a variant.
type method struct {
	of          *wit.Type
	write, flat bool
}

func methodsOf(t *wit.Type) []method {
	return []method{{t, false, false}, {t, true, false}, {t, false, true}, {t, true, true}}
}

func (m method) name() string {
	switch {
	case m.write && m.flat:
		return "lower"
	case m.flat:
		return "lift"
	case m.write:
		return "store"
	default:
		return "load"
	}
}

func (s *side) needAll(i *wit.Interface) {
	for _, t := range i.Types {
		if t.Kind == wit.Record || t.Kind == wit.Variant {
			for _, m := range methodsOf(t) {
				s.need(m)
			}
		}
	}
}

// need writes a method, the first time that it is asked for.
func (s *side) need(m method) {
	if s.methods[m] != "" {
		return
	}
	source := "at uint32"
	if m.flat {
		source = "flat []uint64"
	}
	c := &code{}
	c.line("func (v *%s) %s(g %s, %s) {", s.goType(m.of), m.name(), s.memory, source)
	mover{side: s, code: c, write: m.write}.members(m.of, "v", place{flat: m.flat})
	c.line("}\n")
	s.methods[m] = c.String()
}
