package instrument

// The compiler checks a load or store against the memory's size, unless it has checked as far from the very
// same value before. Each check is a taken branch over some forty bytes of code, and Go computes an address
// anew for each field. So in a run of code with no branch, call or other way to trap, the accesses at
// constant distances from one value get one base, which is checked once, as far as the furthest needs:
//
//	…the first address…  i32.const (lowest - first)  i32.add  local.tee $base  i32.load8_u offset=furthest  drop  local.get $base
//
// That traps exactly when one of the accesses would. It may do so before a store that the original makes, but
// an instance that has trapped is discarded.
const (
	// maxBases is how many bases one run can have.
	maxBases = 8
	// maxDistance keeps a group's addresses within a page of each other. Memory ends a page short of
	// 4 GiB, so if the lowest is in bounds then none of the others has wrapped around.
	maxDistance = PageSize / 2
	maxOffset   = 1 << 30
)

// accessBytes is the width of each load and store, from opFirstAccess on.
const accessBytes = "\x04\x08\x04\x08\x01\x01\x02\x02\x01\x01\x02\x02\x04\x04" + "\x04\x08\x04\x08\x01\x02\x01\x02\x04"

// term is what is known of a value's low 32 bits: they are those of some root, plus a constant. Root 0 is zero.
type term struct {
	root, plus uint32
	// by is the instruction that pushed the value, or -1 if that is before the run.
	by int
}

// access is a load or store whose address has a known term.
type access struct {
	at      int
	address term
}

// edit is what becomes of one instruction. An access moves its offset by shift. An instruction that pushes an
// address is followed by its base: the group's first adds shift and probes as far as reach, and the others drop it.
type edit struct {
	base         uint32 // a local; 0 for none
	shift, reach uint32
	moved        uint32
}

type bounder struct {
	draft
	edits []edit
	bases int // the most that a run has used

	// The rest belongs to the present run.
	roots  uint32
	stack  []term
	locals map[uint32]term
	groups [][]access
}

// share rewrites b so that its accesses share their checks.
func (s *bounder) share(b *body) {
	s.edits, s.bases = append(s.edits[:0], make([]edit, len(b.instructions))...), 0
	for i, in := range b.instructions {
		if !s.follow(i, in) {
			s.endRun(b)
		}
	}
	if s.bases > 0 {
		s.rewrite(b)
		b.declare(s.bases + 1)
	}
}

func (s *bounder) unknown(by int) term {
	s.roots++
	return term{root: s.roots, by: by}
}

func (s *bounder) pop() term {
	if len(s.stack) == 0 {
		return s.unknown(-1)
	}
	top := s.stack[len(s.stack)-1]
	s.stack = s.stack[:len(s.stack)-1]
	return top
}

func (s *bounder) push(t term, by int) { s.stack = append(s.stack, term{t.root, t.plus, by}) }

// follow does to the terms what an instruction does to their values. It is false for one that ends the run.
func (s *bounder) follow(i int, in instruction) bool {
	switch op := in.op; {
	case op == opLocalGet:
		if _, known := s.locals[in.arg]; !known {
			s.set(in.arg, s.unknown(i))
		}
		s.push(s.locals[in.arg], i)
	case op == opLocalSet:
		s.set(in.arg, s.pop())
	case op == opLocalTee:
		s.set(in.arg, s.pop())
		s.push(s.locals[in.arg], i)
	case op == opI32Const, op == opI64Const:
		s.push(term{plus: in.arg}, i)
	case op == opI32WrapI64, op == opI64ExtendI32S, op == opI64ExtendI32U:
		s.push(s.pop(), i)
	case op == opI32Add, op == opI64Add, op == opI32Sub, op == opI64Sub:
		y, x := s.pop(), s.pop()
		if op == opI32Sub || op == opI64Sub {
			y.plus = -y.plus
		} else if x.root == 0 {
			x, y = y, x
		}
		if x.plus += y.plus; y.root != 0 {
			x = s.unknown(i)
		}
		s.push(x, i)
	case op >= opFirstStore && op <= opLastAccess:
		s.pop()
		s.note(access{i, s.pop()}, in)
	case op >= opFirstAccess && op < opFirstStore:
		s.note(access{i, s.pop()}, in)
		s.push(s.unknown(i), i)
	case op == opDrop, op == opGlobalSet:
		s.pop()
	case op == opNop:
	default:
		n, pure := operands(op)
		if !pure {
			return false
		}
		s.stack = s.stack[:max(len(s.stack)-n, 0)]
		s.push(s.unknown(i), i)
	}
	return true
}

func (s *bounder) set(local uint32, t term) {
	if s.locals == nil {
		s.locals = map[uint32]term{}
	}
	s.locals[local] = t
}

// note puts an access in its group, if there is room for that.
func (s *bounder) note(a access, in instruction) {
	if a.address.by < 0 || in.arg > maxOffset {
		return
	}
	for i, group := range s.groups {
		if first := group[0].address; first.root == a.address.root && a.address.plus-first.plus+maxDistance < 2*maxDistance {
			s.groups[i] = append(group, a)
			return
		}
	}
	if len(s.groups) < maxBases {
		s.groups = append(s.groups, []access{a})
	}
}

func (s *bounder) endRun(b *body) {
	bases := 0
	for _, group := range s.groups {
		if len(group) > 1 {
			bases++
			s.merge(b, group, uint32(b.locals+bases))
		}
	}
	s.bases = max(s.bases, bases)
	s.stack, s.groups = s.stack[:0], s.groups[:0]
	if len(s.locals) > 64 { // Clearing takes as long as the map has ever been.
		s.locals = nil
	}
	clear(s.locals)
}

func (s *bounder) merge(b *body, group []access, base uint32) {
	first, lowest := group[0].address, group[0].address.plus
	for _, a := range group {
		if a.address.by < first.by {
			first = a.address
		}
		if int32(a.address.plus-lowest) < 0 {
			lowest = a.address.plus
		}
	}
	var reach uint32
	for _, a := range group {
		in := b.instructions[a.at]
		s.edits[a.at].moved, s.edits[a.address.by].base = a.address.plus-lowest, base
		reach = max(reach, a.address.plus-lowest+in.arg+uint32(accessBytes[in.op-opFirstAccess]))
	}
	s.edits[first.by].shift, s.edits[first.by].reach = lowest-first.plus, reach
}

func (s *bounder) rewrite(b *body) {
	for i, in := range b.instructions {
		e := s.edits[i]
		if e.moved == 0 {
			s.keep(b, i, in.arg)
		} else {
			s.addAccess(in.op, b.code[b.instructions[i-1].end+1], in.arg+e.moved)
		}
		if e.base == 0 {
			continue
		}
		if e.shift != 0 {
			s.add(opI32Const, e.shift, appendI32(nil, int32(e.shift))...)
			s.add(opI32Add, 0, opI32Add)
		}
		if e.reach == 0 {
			s.add(opI32Eqz, 0, opI32Eqz) // An address of the wrong type is still refused.
		} else {
			s.addIndexed(opLocalTee, e.base)
			s.addAccess(opI32Load8U, 0, e.reach-1)
		}
		s.add(opDrop, 0, opDrop)
		s.addIndexed(opLocalGet, e.base)
	}
	s.replace(b)
}

func (s *bounder) addAccess(op, alignment byte, offset uint32) {
	s.code = appendU32(append(s.code, op, alignment), offset)
	s.add(op, offset)
}
