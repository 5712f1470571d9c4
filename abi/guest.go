package abi

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// ErrViolation is in the chain of every trap that is due to a guest breaking the ABI.
var ErrViolation = errors.New("the guest broke the calling convention")

// Guest is the host's view of one instance during one call. Its zero value is ready for [Guest.Begin].
//
// A crossing lifts or lowers the values of one function, between Begin and [Guest.End]. Failures are
// sticky: after a trap, reads give zeros and writes do nothing, so a caller checks once, at the end.
type Guest struct {
	in     Instance
	memory []byte

	trap    error
	refusal error
	// budget is how many more bytes this crossing may lift.
	budget int64
	// covered is how many lifted bytes the call has memory reserved for.
	covered int64
	// unpaid counts the bytes that End has yet to charge for.
	unpaid int
	// measuring is set while a list is walked only to learn its size.
	measuring bool

	// sealed is set while the guest runs an export from which it may not call the host.
	sealed bool
	// arena is the address of the guest's arena, or 0 for none, once arenaKnown is set.
	arena      uint32
	arenaKnown bool
	stack      [4]uint64
}

// Begin starts a crossing.
func (g *Guest) Begin(in Instance) {
	g.in, g.memory = in, in.Memory()
	g.trap, g.refusal, g.budget, g.unpaid = nil, nil, MaxLift, 0
	g.covered = smallLift
	if g.sealed {
		g.violate("it called the host from its allocator or from a post-return function")
	}
}

// End charges the guest for the copies made so far and returns the trap, if there is one. The crossing
// may go on afterwards.
func (g *Guest) End() error {
	if g.unpaid > 0 {
		g.stop(g.in.Charge(g.unpaid))
		g.unpaid = 0
	}
	return g.trap
}

// Refusal returns why the lifted values must not be used although the guest kept to the ABI:
// [ErrNotUTF8] or [ErrTooLarge]. The guest can be told this as an ordinary error.
func (g *Guest) Refusal() error { return g.refusal }

// Call ends the crossing that lowered an export's arguments, runs the export, and begins the crossing
// that lifts its result.
func (g *Guest) Call(export string, stack []uint64) error {
	in := g.in
	if err := g.End(); err != nil {
		return err
	}
	if err := in.Invoke(export, stack); err != nil {
		return err
	}
	g.Begin(in)
	return nil
}

// Return ends the crossing that lifted an export's result, and lets the guest free that result if it
// has the export postReturn.
func (g *Guest) Return(postReturn string, stack []uint64) error {
	if g.in.HasExport(postReturn) {
		g.invokeSealed(postReturn, stack)
	}
	return g.End()
}

func (g *Guest) invokeSealed(export string, stack []uint64) bool {
	if g.trap != nil {
		return false
	}
	g.sealed = true
	g.stop(g.in.Invoke(export, stack))
	g.sealed = false
	g.memory = g.in.Memory()
	return g.trap == nil
}

func (g *Guest) stop(err error) {
	if g.trap == nil {
		g.trap = err
	}
}

func (g *Guest) violate(format string, args ...any) {
	if g.trap == nil {
		g.trap = fmt.Errorf("%w: %s", ErrViolation, fmt.Sprintf(format, args...))
	}
}

// view returns size bytes of the guest's memory. It is the only way to that memory.
func (g *Guest) view(at uint32, size uint64) ([]byte, bool) {
	if g.trap != nil {
		return nil, false
	}
	end := uint64(at) + size
	if end > uint64(len(g.memory)) {
		g.violate("%d bytes at address %#x lie outside its memory of %d bytes", size, at, len(g.memory))
		return nil, false
	}
	return g.memory[at:end], true
}

func (g *Guest) alignedView(at uint32, size uint64, align uint32) ([]byte, bool) {
	if at%align != 0 {
		g.violate("address %#x is not aligned to %d bytes", at, align)
	}
	return g.view(at, size)
}

// Address checks that a core value points to a block of the given shape, and returns it.
func (g *Guest) Address(core uint64, size, align uint32) uint32 {
	g.alignedView(uint32(core), uint64(size), align)
	return uint32(core)
}

// Load reads an unsigned integer of 1, 2, 4 or 8 bytes.
func (g *Guest) Load(at, size uint32) uint64 {
	var word [8]byte
	source, _ := g.view(at, uint64(size))
	copy(word[:], source)
	return binary.LittleEndian.Uint64(word[:])
}

// Store writes the low 1, 2, 4 or 8 bytes of value.
func (g *Guest) Store(at, size uint32, value uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], value)
	target, _ := g.view(at, uint64(size))
	copy(target, word[:])
}
