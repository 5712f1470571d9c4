package instrument

// constant copies a constant expression to out.
func (m *Module) constant(r *reader, out []byte) []byte {
	op := r.byte()
	out = append(out, op)
	switch op {
	case opI32Const:
		out = appendSigned(out, r.signed(32))
	case opI64Const:
		out = appendSigned(out, r.signed(64))
	case opF32Const:
		out = append(out, r.take(4)...)
	case opF64Const:
		out = append(out, r.take(8)...)
	case opRefNull:
		out = append(out, r.referenceType())
	case opRefFunc:
		out = appendU32(out, m.moved(r.index(len(m.functions), "function")))
	case prefixVector:
		if r.u32() != vectorConst {
			r.unsupported("a computed vector constant")
		}
		out = append(append(out, vectorConst), r.take(16)...)
	default:
		r.unsupported("opcode %#x in a constant", op)
	}
	if r.byte() != opEnd {
		r.unsupported("extended constant expressions")
	}
	return append(out, opEnd)
}

// offset reads where an active segment goes. With no imported globals, it can only be a literal.
func (r *reader) offset() uint32 {
	op, at, end := r.byte(), r.signed(32), r.byte()
	if op != opI32Const || end != opEnd {
		r.unsupported("a computed segment offset")
	}
	return uint32(at)
}

// Bits in the flags of an element segment.
const (
	elementInactive    = 1
	elementNamesTable  = 2 // when active
	elementExpressions = 4
)

func (m *Module) decodeElements(r *reader) {
	var total int64
	r.each(maxSegments, "element segments", func(r *reader) {
		flags := r.index(8, "element segment form")
		out := appendU32(m.elements.next(), flags)
		var target, at uint32
		active := flags&elementInactive == 0
		if active {
			if flags&elementNamesTable != 0 {
				target = r.u32()
				out = appendU32(out, target)
			}
			at = r.offset()
			out = append(appendI32(out, int32(at)), opEnd)
		}
		switch {
		case flags&(elementInactive|elementNamesTable) == 0:
		case flags&elementExpressions != 0:
			out = append(out, r.referenceType())
		default:
			out = appendU32(out, r.index(1, "element kind"))
		}
		n := r.count(maxElements, "elements")
		total += int64(n)
		r.atMost(total, maxElements, "or more elements")
		if active && (int64(target) >= int64(len(m.tables)) || int64(at)+int64(n) > int64(m.tables[target].min)) {
			r.malformed("an element segment lies outside its table")
		}
		out = appendU32(out, uint32(n))
		for ; n > 0 && r.err == nil; n-- {
			if flags&elementExpressions != 0 {
				out = m.constant(r, out)
			} else {
				out = appendU32(out, m.moved(r.index(len(m.functions), "function")))
			}
		}
		m.elements.bytes = out
	})
}

// Forms of data segment.
const (
	dataPassive     = 1
	dataNamesMemory = 2
)

// decodeData takes an active segment out of the module and leaves an empty passive one, which is
// what instantiation turns it into.
func (m *Module) decodeData(r *reader) {
	out := append(m.data.next(), dataPassive)
	form := r.index(3, "data segment form")
	if form == dataPassive {
		m.data.bytes = appendSized(out, r.take(r.u32()))
		return
	}
	if form == dataNamesMemory {
		r.index(m.memories, "memory")
	}
	s := Segment{Offset: r.offset(), Bytes: r.take(r.u32())}
	if int64(s.Offset)+int64(len(s.Bytes)) > int64(m.MinPages)*PageSize {
		r.malformed("a data segment lies outside the initial memory")
	}
	m.active = append(m.active, s)
	m.data.bytes = append(out, 0)
}
