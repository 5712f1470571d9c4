package runtime

import (
	"errors"

	"github.com/tetratelabs/wazero/experimental"

	"github.com/kilnhost/kiln/runtime/internal/compile"
	"github.com/kilnhost/kiln/runtime/internal/instrument"
)

// footprint is what an instance with so much linear memory takes from the budget.
func footprint(code *compile.Code, memory int) int64 {
	const fixed, perTableEntry = 64 << 10, 48
	return int64(memory) + fixed + perTableEntry*int64(code.TableEntries)
}

// footprint is what the instance takes from the budget with so much linear memory.
func (in *Instance) footprint(memory int) int64 {
	return footprint(in.snapshot.code, memory) + in.stackBytes + in.tableBytes
}

// chargeGrowth charges for native stacks and tables, which wazero grows without asking. It runs before the guest
// waits or gives up its core, so only guests that are on a core can hold memory that is not charged yet.
func (in *Instance) chargeGrowth() {
	// A stack this small is within the fixed part of the footprint.
	const smallStack = 32 << 10
	// A table may have twice the room that it uses, for entries of 8 bytes.
	const largestTables = 2 * 8 * instrument.MaxTableEntries
	before := in.stackBytes + in.tableBytes
	if stack := int64(in.stackSize()); stack > smallStack {
		in.stackBytes = max(in.stackBytes, stack)
	}
	if in.taint.Get() != 0 {
		in.tableBytes = largestTables
	}
	if in.stackBytes+in.tableBytes > before {
		in.slot.HasGrown(in.footprint(in.memory.Held()))
	}
}

// allocator gives wazero an instance's memory.
//
// wazero cannot shrink a memory, but it takes the memory's size, for memory.size and for every
// bounds check, from the length of the slice that Reallocate returns. So while the instance is
// resizing, Reallocate ignores what is asked for and returns the memory as it is.
type allocator struct{ in *Instance }

func (a allocator) Allocate(_, _ uint64) experimental.LinearMemory { return a }

// Free does nothing: the instance frees its memory.
func (a allocator) Free() {}

// Reallocate returns nil to make memory.grow fail.
func (a allocator) Reallocate(size uint64) []byte {
	in := a.in
	if in.resizing {
		return in.memory.Bytes()
	}
	if size > uint64(in.limits.Memory) || in.failure != nil {
		return nil
	}
	in.chargeGrowth()
	if in.failure = in.slot.Grow(in.ctx, in.footprint(int(size)), &in.turn); in.failure != nil {
		return nil
	}
	in.memory.Grow(int(size))
	return in.memory.Bytes()
}

// resetMemory gives the memory the snapshot's contents and size, and has wazero look at it again.
func (in *Instance) resetMemory() error {
	before := in.memory.Bytes()
	if err := in.memory.Reset(); err != nil {
		return err
	}
	after := in.memory.Bytes()
	if len(after) == len(before) && (len(after) == 0 || &after[0] == &before[0]) {
		return nil
	}
	in.resizing = true
	_, ok := in.module.Memory().Grow(1)
	in.resizing = false
	if !ok || int(in.module.Memory().Size()) != len(after) {
		return errors.New("this version of wazero did not take the memory's new size")
	}
	return nil
}
