package instrument

// A call inside a loop, even one that is almost never made, has the compiler keep the loop's
// variables on the stack. So a tight loop leaves to refuel, and comes back:
//
//	block $done  loop $again  block $empty
//	    loop  (deduct)  br_if $empty  …the guest's code…  end
//	    br $done
//	end  call $refuel  br $again  end  end
const tightWrappers = 3

// label is one of the guest's open blocks.
type label struct {
	depth uint32 // in the output, where wrappers count too
	tight bool
}

// begin opens a block, loop or if, and charges fuel just inside it.
func (j *injector) begin(code []byte, fuel int32, tight bool) {
	l := label{depth: j.open[len(j.open)-1].depth + 1, tight: tight}
	if tight {
		l.depth += tightWrappers
		j.out = append(j.out, opBlock, typeEmpty, opLoop, typeEmpty, opBlock, typeEmpty, opLoop, typeEmpty)
		j.op(opGlobalGet, j.global(globalFuel))
		j.out = appendI32(j.out, fuel)
		j.deduct()
		j.op(opBrIf, 1)
	} else {
		j.out = append(j.out, code...)
		j.charge(fuel)
	}
	j.open = append(j.open, l)
}

func (j *injector) end() {
	j.out = append(j.out, opEnd)
	if j.open[len(j.open)-1].tight {
		j.out = append(j.out, opBr, 2, opEnd)
		j.op(opCall, j.module.refuel())
		j.out = append(j.out, opBr, 0, opEnd, opEnd)
	}
	j.open = j.open[:len(j.open)-1]
}

// relabel returns what one of the guest's labels has become. It is never a wrapper's.
func (j *injector) relabel(l uint32) uint32 {
	innermost := len(j.open) - 1
	return j.open[innermost].depth - j.open[innermost-int(l)].depth
}
