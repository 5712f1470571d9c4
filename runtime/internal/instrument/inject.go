package instrument

// Injected globals, by their distance from the end of the guest's own.
const (
	globalFuel = iota
	globalTaint
	globalRefused
	globalReferences // the first of one per function that ref.func names
)

const (
	// smallCopy is the longest constant length that a bulk instruction's own weight pays for.
	smallCopy = 512
	// entriesShift turns a count of table entries, of 8 bytes each, into fuel.
	entriesShift = bytesShift - 3
)

// injector writes function bodies with their instrumentation.
type injector struct {
	module  *Module
	body    body
	hoister hoister
	bounder bounder
	plan    plan
	out     []byte
	open    []label // the guest's blocks that enclose the next instruction, outermost first

	// references lists the functions that ref.func names. The engine allocates each time it runs
	// that instruction, so each is evaluated once, into a global, and referenceOf finds it.
	references  []uint32
	referenceOf map[uint32]uint32
}

func (j *injector) global(offset uint32) uint32 { return uint32(len(j.module.globals)) + offset }

// refuel is the injected function that fills the counter and calls the host.
func (m *Module) refuel() uint32 { return uint32(len(m.functions)) + 1 }

// scratch is the first injected local.
func (j *injector) scratch() uint32 { return uint32(j.body.locals) }

// function returns the body that was last decoded, instrumented. The next call overwrites it.
func (j *injector) function() []byte {
	b := &j.body
	j.hoister.hoist(b)
	j.bounder.share(b)
	j.plan.make(b)
	injected := b.injectedLocals()
	j.out = append(appendU32(j.out[:0], b.declarations.count+injected.count), b.declarations.bytes...)
	j.out = append(j.out, injected.bytes...)
	j.charge(j.plan.entry)

	j.open = append(j.open[:0], label{})
	var previous instruction
	for i, in := range b.instructions {
		code := b.code[previous.end:in.end]
		switch in.op {
		case opBlock, opLoop, opIf:
			j.begin(code, j.plan.fuel[i], j.plan.tight[i])
		case opEnd:
			j.end()
		case opBr, opBrIf:
			j.charge(j.plan.fuel[i])
			j.op(in.op, j.relabel(in.arg))
		case opBrTable:
			labels := b.labels(in)
			if startsDispatch(b, i) {
				j.skipTable(previous.arg)
			}
			j.op(opBrTable, uint32(len(labels)-1))
			for _, l := range labels {
				j.out = appendU32(j.out, j.relabel(l))
			}
		case opRefFunc:
			j.op(opGlobalGet, j.reference(in.arg))
		case opI32RemS, opI32RemU, opI64RemS, opI64RemU:
			j.remainder(remainders[in.op])
		case opMemoryGrow:
			j.out = append(j.out, code...)
			j.noteRefusal()
		default:
			j.guard(in, previous)
			j.out = append(j.out, code...)
		}
		previous = in
	}
	return j.out
}

// guard writes what must come before an instruction that works in bulk or taints the instance.
func (j *injector) guard(in, previous instruction) {
	switch in.op {
	case opTableSet:
		j.taint()
	case opGlobalSet:
		// The host can read and write only numeric globals.
		if !isNumeric(j.module.globals[in.arg].kind) {
			j.taint()
		}
	case prefixBulk:
		switch in.arg {
		case bulkMemoryInit, bulkMemoryCopy, bulkMemoryFill:
			if previous.op != opI32Const || previous.arg > smallCopy {
				j.chargeLength(bytesShift)
			}
		case bulkTableInit, bulkTableCopy, bulkTableGrow, bulkTableFill:
			j.chargeLength(entriesShift)
			j.taint()
		case bulkDataDrop, bulkElementDrop:
			j.taint()
		}
	}
}

func (j *injector) op(op byte, index uint32) { j.out = appendOp(j.out, op, index) }

func (j *injector) charge(fuel int32) {
	if fuel == 0 {
		return
	}
	j.op(opGlobalGet, j.global(globalFuel))
	j.out = appendI32(j.out, fuel)
	j.pay()
}

// chargeLength charges by the operand on top of the stack, and leaves it there. The shift keeps
// the amount below 2^29, so the counter cannot wrap.
func (j *injector) chargeLength(shift int32) {
	j.op(opLocalTee, j.scratch())
	j.op(opGlobalGet, j.global(globalFuel))
	j.op(opLocalGet, j.scratch())
	j.out = append(appendI32(j.out, shift), opI32ShrU)
	j.pay()
}

// deduct takes the counter and an amount from the stack, and leaves whether the fuel has run out.
func (j *injector) deduct() {
	j.out = append(j.out, opI32Sub)
	j.op(opGlobalSet, j.global(globalFuel))
	j.op(opGlobalGet, j.global(globalFuel))
	j.out = append(appendI32(j.out, 0), opI32LtS)
}

// pay deducts, and refuels if need be.
func (j *injector) pay() {
	j.deduct()
	j.out = append(j.out, opIf, typeEmpty)
	j.op(opCall, j.module.refuel())
	j.out = append(j.out, opEnd)
}

func (j *injector) taint() {
	j.out = appendI32(j.out, 1)
	j.op(opGlobalSet, j.global(globalTaint))
}

// noteRefusal looks at the result of memory.grow, and leaves it on the stack.
func (j *injector) noteRefusal() {
	j.op(opLocalTee, j.scratch())
	j.op(opLocalGet, j.scratch())
	j.out = append(appendI32(j.out, -1), opI32Eq)
	j.op(opGlobalGet, j.global(globalRefused))
	j.out = append(j.out, opI32Or)
	j.op(opGlobalSet, j.global(globalRefused))
}

func (j *injector) reference(function uint32) uint32 {
	g, ok := j.referenceOf[function]
	if !ok {
		g = j.global(globalReferences + uint32(len(j.references)))
		j.referenceOf[function] = g
		j.references = append(j.references, function)
	}
	return g
}

func (j *injector) refuelBody() []byte {
	j.out = appendI32(append(j.out[:0], 0), Quantum)
	j.op(opGlobalSet, j.global(globalFuel))
	j.op(opCall, uint32(len(j.module.Imports)))
	return append(j.out, opEnd)
}
