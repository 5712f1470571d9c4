package gogen

import (
	"fmt"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

// place is where a value lies: at an offset from the address `at`, or at an index of the core values
// `flat`.
type place struct {
	flat   bool
	offset int
}

// plus returns the place that is so many bytes, or so many core values, further on.
func (p place) plus(bytes, values int) place {
	if p.flat {
		return place{flat: true, offset: p.offset + values}
	}
	return place{offset: p.offset + bytes}
}

// start returns the expression for what begins at p.
func (p place) start() string {
	switch {
	case p.flat:
		return fmt.Sprintf("flat[%d:]", p.offset)
	case p.offset == 0:
		return "at"
	default:
		return fmt.Sprintf("at+%d", p.offset)
	}
}

// get returns the uint64 expression for the integer at p.
func (p place) get(size int) string {
	if p.flat {
		return fmt.Sprintf("flat[%d]", p.offset)
	}
	return fmt.Sprintf("g.Load(%s, %d)", p.start(), size)
}

// set returns the statement that puts a uint64 expression at p.
func (p place) set(size int, value string) string {
	if p.flat {
		return p.get(size) + " = " + value
	}
	return fmt.Sprintf("g.Store(%s, %d, %s)", p.start(), size, value)
}

// mover writes the statements that read a Go variable from a place, or write it there.
type mover struct {
	*side
	*code
	write bool
}

// value moves the variable v, of type t.
func (m mover) value(t *wit.Type, v string, p place) {
	switch {
	case t.Kind == wit.Alias && !isShared(t, "duration") && !isShared(t, "instant"):
		m.value(t.Elem, v, p)
	case t.Kind == wit.String, t.Kind == wit.List:
		m.list(t, v, p)
	case t.Kind == wit.Record, t.Kind == wit.Variant:
		needed := method{of: t, write: m.write, flat: p.flat}
		m.need(needed)
		m.line("%s.%s(g, %s)", receiver(v), needed.name(), p.start())
	case t.Kind == wit.Option, t.Kind == wit.Result:
		m.members(t, receiver(v), p)
	case m.write:
		m.line("%s", p.set(canon.LayoutOf(t).Size, m.toBits(t, v)))
	default:
		m.line("%s = %s", v, m.fromBits(t, p.get(canon.LayoutOf(t).Size)))
	}
}

// receiver returns the expression on which to select a field or a method of v.
func receiver(v string) string { return strings.TrimPrefix(v, "*") }

func (m mover) toBits(t *wit.Type, v string) string {
	switch {
	case isShared(t, "instant"):
		return "uint64(" + receiver(v) + ".UnixMicro())"
	case t.Kind == wit.Bool:
		return m.helpers + "Bit(" + v + ")"
	case t.Kind == wit.F32:
		return "uint64(math.Float32bits(" + v + "))"
	case t.Kind == wit.F64:
		return "math.Float64bits(" + v + ")"
	case t.Kind == wit.S8, t.Kind == wit.S16, t.Kind == wit.S32:
		return "uint64(uint32(" + v + "))"
	default:
		return "uint64(" + v + ")"
	}
}

func (m mover) fromBits(t *wit.Type, bits string) string {
	switch {
	case isShared(t, "instant"):
		return "time.UnixMicro(int64(" + bits + ")).UTC()"
	case t.Kind == wit.Bool:
		return "uint32(" + bits + ") != 0"
	case t.Kind == wit.F32:
		return "math.Float32frombits(uint32(" + bits + "))"
	case t.Kind == wit.F64:
		return "math.Float64frombits(" + bits + ")"
	case t.Kind == wit.Enum:
		return fmt.Sprintf("%s(g.Case(%s, %d))", m.goType(t), bits, len(t.Members))
	default:
		return m.goType(t) + "(" + bits + ")"
	}
}

func (m mover) list(t *wit.Type, v string, p place) {
	verb, operand := "Lift", p.get(4)+", "+p.plus(4, 1).get(4)
	if m.write {
		verb, operand = "Lower", v
	}
	var call string
	switch {
	case t.Kind == wit.String:
		call = fmt.Sprintf("g.%sString(%s)", verb, operand)
	case isBytes(t):
		call = fmt.Sprintf("g.%sBytes(%s)", verb, operand)
	default:
		element, layout := mover{side: m.side, code: &code{}, write: m.write}, canon.LayoutOf(t.Elem)
		element.value(t.Elem, "*v", place{})
		call = fmt.Sprintf("%s%sList(g, %s, %d, %d, func(g %s, at uint32, v *%s) {\n%s})",
			m.helpers, verb, operand, layout.Size, layout.Align, m.memory, m.goType(t.Elem), element.String())
	}
	switch {
	case !m.write:
		m.line("%s = %s", v, call)
	case p.flat:
		m.line("%s, %s = %s", p.get(4), p.plus(4, 1).get(4), call)
	default:
		m.line("%s", p.set(8, m.helpers+"Span("+call+")"))
	}
}

// members moves the fields of a record, or the discriminant and the payload of a type with cases.
func (m mover) members(t *wit.Type, v string, p place) {
	if t.Kind == wit.Record {
		m.fields(t, p, func(field wit.Member) string { return v + "." + pascal(field.Name) })
		return
	}
	layout := canon.LayoutOf(t)
	payload := p.plus(layout.Payload, 1)
	tag := fmt.Sprintf("g.Case(%s, %d)", p.get(layout.Tag), len(t.Members))
	if t.Kind == wit.Variant {
		if m.write {
			m.line("%s", p.set(layout.Tag, "uint64("+v+".Case)"))
		} else {
			m.line("%s.Case = %sCase(%s)", v, m.goType(t), tag)
		}
		m.line("switch %s.Case {", v)
		for _, c := range t.Members {
			if c.Type != nil {
				m.line("case %s%s:", m.goType(t), pascal(c.Name))
				m.value(c.Type, v+"."+pascal(c.Name), payload)
			}
		}
		m.line("}")
		return
	}

	second, secondPayload := v+".Some", v+".Value"
	if t.Kind == wit.Result {
		second, secondPayload = v+".Failed", v+".Err"
	}
	if m.write {
		m.line("%s", p.set(layout.Tag, m.helpers+"Bit("+second+")"))
	} else {
		m.line("%s = %s == 1", second, tag)
	}
	m.line("if %s {", second)
	if c := t.Members[1]; c.Type != nil {
		m.value(c.Type, secondPayload, payload)
	}
	if c := t.Members[0]; c.Type != nil {
		m.line("} else {")
		m.value(c.Type, v+".Value", payload)
	}
	m.line("}")
}

// fields moves each field of a record to or from the variable that is named for it.
func (m mover) fields(t *wit.Type, p place, variable func(wit.Member) string) {
	offsets, index := canon.LayoutOf(t).Offsets, 0
	for n, field := range t.Members {
		m.value(field.Type, variable(field), p.plus(offsets[n], index))
		index += len(canon.Flatten(field.Type))
	}
}

// allocate takes a block for a value of t, and calls it `at`.
func (c *code) allocate(t *wit.Type) {
	layout := canon.LayoutOf(t)
	c.line("at = g.Alloc(%d, %d)", layout.Size, layout.Align)
}

// address checks that a core value points to a value of t, and calls it `at`.
func (c *code) address(t *wit.Type, index int) {
	layout := canon.LayoutOf(t)
	c.line("at = g.Address(flat[%d], %d, %d)", index, layout.Size, layout.Align)
}

// lowerParams is the caller's start: it puts f's parameters into `flat`, or behind it.
func (s *side) lowerParams(c *code, f *wit.Func, signature canon.Signature) {
	record := canon.ParamRecord(f)
	c.line("var flat [%d]uint64", max(len(signature.Params), len(signature.Results)))
	if signature.ParamsInMemory || signature.ResultInMemory {
		c.line("var at uint32")
	}
	if signature.ParamsInMemory {
		c.allocate(record)
		c.line("flat[0] = uint64(at)")
	}
	mover{side: s, code: c, write: true}.fields(record, place{flat: !signature.ParamsInMemory}, parameter)
}

// liftParams is the callee's start: it takes f's parameters from `flat`, and returns their variables.
func (s *side) liftParams(c *code, f *wit.Func, signature canon.Signature) []string {
	variable := func(p wit.Member) string { return "params." + pascal(p.Name) }
	var variables []string
	if signature.ParamsInMemory || signature.ResultInMemory {
		c.line("var at uint32")
	}
	if len(f.Params) == 0 {
		return nil
	}
	c.line("var params struct {")
	for _, p := range f.Params {
		c.line("%s %s", pascal(p.Name), s.goType(p.Type))
		variables = append(variables, variable(p))
	}
	c.line("}")
	record := canon.ParamRecord(f)
	if signature.ParamsInMemory {
		c.address(record, 0)
	}
	mover{side: s, code: c}.fields(record, place{flat: !signature.ParamsInMemory}, variable)
	return variables
}
