package instrument

// dispatch is a loop that starts by switching on a local:
//
//	loop  block … block  local.get $next  br_table …
//
// Go compiles every function to one, and every jump, forward ones too, to
//
//	i32.const N  local.set $next  br $loop
//
// Each of those would repeat the loop and so pay fuel. When the table's Nth target is still open,
// the jump can go there directly, which is a forward branch and free.
type dispatch struct {
	local  uint32
	blocks int // between the loop and the table
	labels []uint32
}

// findDispatch returns nil unless the loop at instruction i has that shape.
func findDispatch(b *body, i int) *dispatch {
	if b.instructions[i].arg == 0 {
		return nil
	}
	rest, blocks := b.instructions[i+1:], 0
	for rest[blocks].op == opBlock && rest[blocks].arg == 1 {
		blocks++
	}
	if rest[blocks].op != opLocalGet || rest[blocks+1].op != opBrTable {
		return nil
	}
	return &dispatch{local: rest[blocks].arg, blocks: blocks, labels: b.labels(rest[blocks+1])}
}

// shortcut redirects the br at instruction i past its loop's dispatch, and reports whether it could.
func (p *plan) shortcut(b *body, i int) bool {
	jump := &b.instructions[i]
	loop := p.label(jump.arg)
	d := loop.dispatch
	if d == nil {
		return false
	}
	value, set := b.instructions[i-2], b.instructions[i-1]
	if value.op != opI32Const || set.op != opLocalSet || set.arg != d.local {
		return false
	}
	// The target is the nth block inside the loop, if it is one of those blocks at all.
	nth := d.blocks - int(d.labels[min(value.arg, uint32(len(d.labels)-1))])
	if nth < 1 || nth > int(jump.arg) || p.label(jump.arg-uint32(nth)).at != loop.at+nth {
		return false
	}
	jump.arg -= uint32(nth)
	return true
}

// startsDispatch reports whether the br_table at i switches on a local, and for 0 only leaves its own plain block.
func startsDispatch(b *body, i int) bool {
	return i >= 2 && b.instructions[i-1].op == opLocalGet && b.instructions[i-2].op == opBlock && b.instructions[i-2].arg == 1 &&
		b.labels(b.instructions[i])[0] == 0
}

// skipTable follows such a table's local.get. Every call of a Go function takes the table's first target, and a
// test is cheaper than the jump through a table, which the processor seldom predicts.
func (j *injector) skipTable(local uint32) {
	j.out = append(j.out, opIf, typeEmpty, opElse, opBr, 1, opEnd)
	j.op(opLocalGet, local)
}
