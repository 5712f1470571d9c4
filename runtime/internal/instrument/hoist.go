package instrument

// maxHoisted bounds the instructions of a loop that is copied.
const maxHoisted = 400

// A loop in a Go function is a run of a dispatch's segments, whose last jumps back to its first through
// the dispatch. Charging that jump is dear, because the function's other paths make calls. So a short
// run that calls nothing is copied, at its start, as a real loop, which is then tight:
//
//	end  loop  block …(one for each later segment)  first  end  second  end … last  end  br $after
//	first  end  second  end … last
//
// The original stays for whoever the dispatch sends into the middle. Runs do not overlap, so code grows
// to twice its size at most.
type hoister struct {
	draft
	// ends has the place of the end of each of the dispatch's blocks, innermost first. Segment s, which
	// the table's label s leads to, follows ends[s].
	ends []int
}

// run is the segments from first to last.
type run struct{ first, last int }

// hoist rewrites b if it has such loops. Only its first dispatch is looked at, which for Go is the only one.
func (h *hoister) hoist(b *body) {
	for at, in := range b.instructions {
		if in.op != opLoop {
			continue
		}
		if d := findDispatch(b, at); d != nil {
			h.rewrite(b, d, h.findRuns(b, at, d))
		}
		return
	}
}

// target returns the segment that the br at i goes to through the dispatch, whose loop has the given label.
func (d *dispatch) target(b *body, i int, loopLabel int) (segment int, ok bool) {
	value, set, jump := b.instructions[i-2], b.instructions[i-1], b.instructions[i]
	if jump.op != opBr || int(jump.arg) != loopLabel || value.op != opI32Const || set.op != opLocalSet || set.arg != d.local {
		return 0, false
	}
	return int(d.labels[min(value.arg, uint32(len(d.labels)-1))]), true
}

// findRuns fills in ends, and returns the innermost loops in order.
func (h *hoister) findRuns(b *body, loop int, d *dispatch) (runs []run) {
	h.ends = h.ends[:0]
	// Barrier is the last instruction that no run may hold. Back is the latest segment that the present one
	// jumps back to, and own counts the blocks that the present one has open.
	barrier, back, own := 0, -1, 0
	for i := loop + 1 + d.blocks; len(h.ends) < d.blocks; i++ {
		segment := len(h.ends) - 1
		switch in := b.instructions[i]; in.op {
		case opCall, opCallIndirect, opBrTable, opMemoryGrow:
			barrier = i
		case opLoop:
			barrier, own = i, own+1
		case opBlock, opIf:
			own++
		case opBr:
			if to, ok := d.target(b, i, own+d.blocks-len(h.ends)); ok && to <= segment {
				back = max(back, to)
			}
		case opEnd:
			if own > 0 {
				own--
				continue
			}
			h.ends = append(h.ends, i)
			if back >= 0 && h.ends[back] > barrier && i-h.ends[back] <= maxHoisted {
				if last := len(runs) - 1; last >= 0 && runs[last].first == back {
					runs[last].last = segment
				} else if last < 0 || runs[last].last < back {
					runs = append(runs, run{back, segment})
				}
			}
			back = -1
		}
	}
	return runs
}

func (h *hoister) rewrite(b *body, d *dispatch, runs []run) {
	if len(runs) == 0 {
		return
	}
	for i, in := range b.instructions {
		if h.keep(b, i, in.arg); len(runs) > 0 && i == h.ends[runs[0].first] {
			h.copyRun(b, d, runs[0])
			runs = runs[1:]
		}
	}
	h.replace(b)
}

func (h *hoister) copyRun(b *body, d *dispatch, r run) {
	later := r.last - r.first
	h.add(opLoop, 1, opLoop, typeEmpty)
	for range later {
		h.add(opBlock, 1, opBlock, typeEmpty)
	}
	segment, own := r.first, 0
	for i := h.ends[r.first] + 1; i < h.ends[r.last+1]; i++ {
		in, inside := b.instructions[i], own+r.last-segment // the labels below the new loop's
		switch in.op {
		case opBlock, opIf:
			own++
		case opEnd:
			if own--; own < 0 {
				segment, own = segment+1, 0
			}
		case opBr, opBrIf:
			switch to, ok := d.target(b, i, own+d.blocks-segment-1); {
			case ok && to == r.first:
				in.arg = uint32(inside)
			case ok && to > segment && to <= r.last:
				in.arg = uint32(own + to - segment - 1)
			case int(in.arg) >= inside:
				in.arg += uint32(1 + later) // past the new loop, and the original's blocks
			}
		}
		h.keep(b, i, in.arg)
	}
	h.add(opEnd, 0, opEnd)
	h.add(opBr, uint32(later))
}
