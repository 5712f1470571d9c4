package instrument

// On arm64, wazero 1.12 can compile a remainder to garbage when registers are short (its pull request 2508). So every
// remainder becomes a - a/b*b. That is done for all processors, so that the tests run what arm64 runs.

import "slices"

// maxRemainders bounds those of a module, since each grows from one byte to about thirty.
const maxRemainders = 1_000_000

// remainder has the opcodes that replace one.
type remainder struct {
	constant, equal, divide, multiply, subtract byte
	// firstLocal is where the two locals of its type begin, after the scratch local.
	firstLocal uint32
	signed     bool
}

var remainders = map[byte]remainder{
	opI32RemS: {opI32Const, opI32Eq, opI32DivS, opI32Mul, opI32Sub, 1, true},
	opI32RemU: {opI32Const, opI32Eq, opI32DivU, opI32Mul, opI32Sub, 1, false},
	opI64RemS: {opI64Const, opI64Eq, opI64DivS, opI64Mul, opI64Sub, 3, true},
	opI64RemU: {opI64Const, opI64Eq, opI64DivU, opI64Mul, opI64Sub, 3, false},
}

func isRemainder(in instruction) bool {
	return in.op == opI32RemS || in.op == opI32RemU || in.op == opI64RemS || in.op == opI64RemU
}

func (b *body) countRemainders() (count int64) {
	for _, in := range b.instructions {
		if isRemainder(in) {
			count++
		}
	}
	return count
}

// injectedLocals declares the scratch local and, if the function has a remainder, a pair of each type for its operands.
func (b *body) injectedLocals() vector {
	if slices.ContainsFunc(b.instructions, isRemainder) {
		return vector{count: 2, bytes: []byte{3, typeI32, 2, typeI64}}
	}
	return vector{count: 1, bytes: []byte{1, typeI32}}
}

func (j *injector) remainder(r remainder) {
	dividend := j.scratch() + r.firstLocal
	divisor := dividend + 1
	j.op(opLocalSet, divisor)
	j.op(opLocalTee, dividend)
	j.op(opLocalGet, dividend)
	if r.signed {
		// Dividing the least integer by -1 traps, and its remainder must not. Any remainder of -1 is that of 1.
		j.out = appendSigned(append(j.out, r.constant), 1)
		j.op(opLocalGet, divisor)
		j.op(opLocalGet, divisor)
		j.out = appendSigned(append(j.out, r.constant), -1)
		j.out = append(j.out, r.equal, opSelect)
		j.op(opLocalSet, divisor)
	}
	j.op(opLocalGet, divisor)
	j.out = append(j.out, r.divide)
	j.op(opLocalGet, divisor)
	j.out = append(j.out, r.multiply, r.subtract)
}
