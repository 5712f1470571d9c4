package instrument

import "strings"

// body is one decoded function. Its slices are reused from one function to the next.
type body struct {
	module *Module

	declarations vector // of locals
	locals       int    // parameters included
	results      int
	code         []byte // the instructions, in their shortest encoding
	instructions []instruction
	targets      []uint32 // the labels of every br_table, each list after its length
}

type instruction struct {
	op  byte
	end uint32 // where the next instruction starts in code
	// arg is the index, label, offset, prefixed opcode or an integer's low 32 bits. For a block or loop it is
	// 1 if the type is empty, and for br_table it is the place of its list in targets.
	arg uint32
}

// labels returns a br_table's labels, the default last.
func (b *body) labels(in instruction) []uint32 {
	return b.targets[in.arg+1:][:b.targets[in.arg]]
}

// declare adds n locals of type i32.
func (b *body) declare(n int) {
	b.declarations.bytes = append(appendU32(b.declarations.next(), uint32(n)), typeI32)
	b.locals += n
}

func (b *body) decode(r *reader, t Signature) {
	b.declarations = vector{bytes: b.declarations.bytes[:0]}
	b.code, b.instructions, b.targets = b.code[:0], b.instructions[:0], b.targets[:0]
	locals := int64(len(t.Params))
	r.each(maxLocals, "local declarations in one function", func(r *reader) {
		n := r.u32()
		locals += int64(n)
		r.atMost(locals, maxLocals, "locals in one function")
		b.declarations.bytes = append(appendU32(b.declarations.next(), n), r.valueType())
	})
	b.locals, b.results = int(locals), len(t.Results)

	for depth := 1; depth > 0 && r.err == nil; {
		op := r.byte()
		b.code = append(b.code, op)
		arg := b.immediates(r, op, depth)
		b.instructions = append(b.instructions, instruction{op: op, arg: arg, end: uint32(len(b.code))})
		switch op {
		case opBlock, opLoop, opIf:
			depth++
			r.atMost(int64(depth), maxNesting, "or more nested blocks")
		case opEnd:
			depth--
		}
	}
	if len(r.rest) > 0 {
		r.malformed("a function goes on after its end")
	}
}

// immediates copies what follows an opcode, and returns the instruction's arg.
func (b *body) immediates(r *reader, op byte, depth int) (arg uint32) {
	m := b.module
	switch op {
	case opUnreachable, opNop, opElse, opEnd, opReturn, opDrop, opSelect, opRefIsNull:
	case opBlock, opLoop, opIf:
		return b.blockType(r)
	case opBr, opBrIf:
		return b.index(r, depth, "label")
	case opBrTable:
		n := uint32(r.count(maxBranchTargets, "targets in one branch table"))
		b.code = appendU32(b.code, n)
		arg = uint32(len(b.targets))
		b.targets = append(b.targets, n+1)
		for range n + 1 {
			b.targets = append(b.targets, b.index(r, depth, "label"))
		}
	case opCall, opRefFunc:
		arg = m.moved(r.index(len(m.functions), "function"))
		b.code = appendU32(b.code, arg)
	case opCallIndirect:
		b.index(r, len(m.types), "type")
		b.index(r, len(m.tables), "table")
	case opSelectTyped:
		if r.u32() != 1 {
			r.unsupported("select with several types")
		}
		b.code = append(b.code, 1, r.valueType())
	case opLocalGet, opLocalSet, opLocalTee:
		return b.index(r, b.locals, "local")
	case opGlobalGet, opGlobalSet:
		return b.index(r, len(m.globals), "global")
	case opTableGet, opTableSet:
		return b.index(r, len(m.tables), "table")
	case opMemorySize, opMemoryGrow:
		b.index(r, m.memories, "memory")
	case opI32Const:
		v := r.signed(32)
		b.code = appendSigned(b.code, v)
		return uint32(v)
	case opI64Const:
		v := r.signed(64)
		b.code = appendSigned(b.code, v)
		return uint32(v)
	case opF32Const:
		b.code = append(b.code, r.take(4)...)
	case opF64Const:
		b.code = append(b.code, r.take(8)...)
	case opRefNull:
		b.code = append(b.code, r.referenceType())
	case prefixBulk:
		return b.bulk(r)
	case prefixVector:
		return b.vector(r)
	default:
		if op >= opFirstAccess && op <= opLastAccess {
			return b.access(r)
		} else if op < opFirstNumeric || op > opLastNumeric {
			r.unsupported("opcode %#x (%s)", op, proposal(op))
		}
	}
	return arg
}

func (b *body) index(r *reader, size int, what string) uint32 {
	i := r.index(size, what)
	b.code = appendU32(b.code, i)
	return i
}

func (b *body) blockType(r *reader) (empty uint32) {
	switch {
	case len(r.rest) > 0 && r.rest[0] == typeEmpty:
		b.code = append(b.code, r.byte())
		return 1
	case len(r.rest) > 0 && r.rest[0]&0xc0 == 0x40: // negative, in one byte
		b.code = append(b.code, r.valueType())
	default:
		t := r.signed(33)
		if t < 0 || t >= int64(len(b.module.types)) {
			r.malformed("type %d does not exist", t)
		}
		b.code = appendSigned(b.code, t)
	}
	return 0
}

// access copies the alignment and offset of a load or store.
func (b *body) access(r *reader) (offset uint32) {
	if b.module.memories == 0 {
		r.malformed("it uses memory and declares none")
	}
	b.index(r, 5, "alignment")
	offset = r.u32()
	b.code = appendU32(b.code, offset)
	return offset
}

func (b *body) bulk(r *reader) uint32 {
	m, op := b.module, r.u32()
	b.code = appendU32(b.code, op)
	switch op {
	case bulkMemoryInit:
		b.index(r, m.dataCount, "data segment")
		b.index(r, m.memories, "memory")
	case bulkDataDrop:
		b.index(r, m.dataCount, "data segment")
	case bulkMemoryCopy:
		b.index(r, m.memories, "memory")
		b.index(r, m.memories, "memory")
	case bulkMemoryFill:
		b.index(r, m.memories, "memory")
	case bulkTableInit:
		b.index(r, int(m.elements.count), "element segment")
		b.index(r, len(m.tables), "table")
	case bulkElementDrop:
		b.index(r, int(m.elements.count), "element segment")
	case bulkTableCopy:
		b.index(r, len(m.tables), "table")
		b.index(r, len(m.tables), "table")
	case bulkTableGrow, bulkTableSize, bulkTableFill:
		b.index(r, len(m.tables), "table")
	default:
		if op > bulkLastTruncate {
			r.unsupported("opcode 0xfc %#x", op)
		}
	}
	return op
}

func (b *body) vector(r *reader) uint32 {
	op := r.u32()
	b.code = appendU32(b.code, op)
	switch {
	case op > vectorLast || strings.IndexByte(vectorUnassigned, byte(op)) >= 0:
		r.unsupported("opcode 0xfd %#x (relaxed SIMD)", op)
	case op <= vectorLastAccess, op == vectorLoad32Zero, op == vectorLoad64Zero:
		b.access(r)
	case op == vectorConst, op == vectorShuffle:
		b.code = append(b.code, r.take(16)...)
	case op >= vectorFirstLane && op <= vectorLastLane:
		b.code = append(b.code, r.byte())
	case op >= vectorFirstLaneAccess && op <= vectorLastLaneAccess:
		b.access(r)
		b.code = append(b.code, r.byte())
	}
	return op
}
