package instrument

// draft is a function's next form, written while its present one is read. Its slices are reused.
type draft struct {
	code         []byte
	instructions []instruction
}

func (d *draft) add(op byte, arg uint32, code ...byte) {
	d.code = append(d.code, code...)
	d.instructions = append(d.instructions, instruction{op: op, arg: arg, end: uint32(len(d.code))})
}

// addIndexed adds an instruction whose one immediate is an index.
func (d *draft) addIndexed(op byte, index uint32) {
	d.code = appendOp(d.code, op, index)
	d.add(op, index)
}

// keep adds instruction i of b under another arg. A branch is written from its arg, not from its code.
func (d *draft) keep(b *body, i int, arg uint32) {
	var start uint32
	if i > 0 {
		start = b.instructions[i-1].end
	}
	d.add(b.instructions[i].op, arg, b.code[start:b.instructions[i].end]...)
}

// replace makes the draft b's code, and leaves the draft empty.
func (d *draft) replace(b *body) {
	b.code, d.code, b.instructions, d.instructions = d.code, b.code[:0], d.instructions, b.instructions[:0]
}
