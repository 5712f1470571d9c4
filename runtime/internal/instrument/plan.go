package instrument

// What code costs. An instruction weighs 1, and one that leaves the function weighs callWeight.
const (
	callWeight = 16
	// freeWeight is the most that a function which calls nothing can weigh and not be charged:
	// its caller's callWeight stands in for it.
	freeWeight = 64
	// A turn of a loop costs one unit of fuel, and one more for each loopWeight in its body.
	loopWeight = 256
	// Entering a function costs one unit, and one more for each entryWeight in it. The rate is
	// high because a native frame can grow with the size of its function, and the host measures
	// the stack at each tick: fuel thereby bounds how far it can grow unseen.
	entryWeight = 16
)

// plan says where a function is charged, such that no path runs long without paying.
type plan struct {
	entry int32
	// fuel is, by instruction, what to charge just inside a loop or just before a br.
	fuel []int32
	// tight marks the charged loops that call nothing and carry no operands.
	tight []bool
	open  []scope
}

// scope is a block, loop or if whose end has not been reached.
type scope struct {
	at     int // the instruction that opened it
	weight int // of the function before it
	calls  int // in the function before it
	// jumps are the br instructions that repeat this loop, and branches says whether anything
	// else does.
	jumps    []int
	branches bool
	dispatch *dispatch
}

// make fills the plan for b, and redirects the jumps in b that need not repeat their loop.
func (p *plan) make(b *body) {
	p.fuel = append(p.fuel[:0], make([]int32, len(b.instructions))...)
	p.tight = append(p.tight[:0], make([]bool, len(b.instructions))...)
	p.open = append(p.open[:0], scope{at: -1})
	weight, calls := b.locals+b.results, 0
	for i, in := range b.instructions {
		weight++
		switch in.op {
		case opBlock, opIf:
			p.open = append(p.open, scope{at: i})
		case opLoop:
			p.open = append(p.open, scope{at: i, weight: weight, calls: calls, dispatch: findDispatch(b, i)})
		case opBr:
			if !p.shortcut(b, i) {
				s := p.label(in.arg)
				s.jumps = append(s.jumps, i)
			}
		case opBrIf:
			p.label(in.arg).branches = true
		case opBrTable:
			for _, l := range b.labels(in) {
				p.label(l).branches = true
			}
		case opCall, opCallIndirect:
			weight, calls = weight+callWeight, calls+1
		case opMemoryGrow, prefixBulk:
			weight += callWeight
		case opEnd:
			s := p.label(0)
			if s.at >= 0 && b.instructions[s.at].op == opLoop {
				p.tight[s.at] = calls == s.calls && b.instructions[s.at].arg == 1 && (s.branches || len(s.jumps) > 0)
				p.chargeLoop(s, price(weight-s.weight, loopWeight))
			}
			p.open = p.open[:len(p.open)-1]
		}
	}
	p.entry = 0
	if calls > 0 || weight > freeWeight {
		p.entry = price(weight, entryWeight)
	}
}

func (p *plan) label(l uint32) *scope { return &p.open[len(p.open)-1-int(l)] }

// chargeLoop makes each repetition pay. The first turn is paid for by the code around the loop, so
// a loop that only plain jumps repeat is charged at those and is free to enter.
func (p *plan) chargeLoop(s *scope, fuel int32) {
	if s.branches || p.tight[s.at] {
		p.fuel[s.at] = fuel
		return
	}
	for _, jump := range s.jumps {
		p.fuel[jump] = fuel
	}
}

// price never exceeds a quantum, or a tight loop would refuel for ever and not run.
func price(weight, rate int) int32 { return int32(min(1+weight/rate, Quantum)) }
