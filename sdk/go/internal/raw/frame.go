package raw

// Invariant: the host sees addresses, which the collector does not follow. So every block whose address
// crosses is in the arena or is pinned, from the moment that the address is taken until the frame ends.
// Pinning also keeps blocks off goroutine stacks, which move. One frame is open at a time.

import (
	"bytes"
	"runtime"
	"unsafe"
)

// arenaSize holds a full read of a request's body, with room to spare.
const arenaSize = 64 << 10

// frame is the memory of one crossing to or from the host.
type frame struct {
	// next and limit bound what is free of the arena. The host reads both and raises next.
	next, limit uint32
	open        bool
	pins        []unsafe.Pointer
}

var (
	arena   [arenaSize / 8]uint64
	current frame
)

// begin opens the frame for a call to the host, or for an export's result. There is one thread, but any
// allocation may switch goroutines, so another may be in the middle of its own crossing.
func begin() *frame {
	for current.open {
		runtime.Gosched()
	}
	return enter()
}

// enter opens the frame for an export's arguments. The host may have opened it already, by allocating.
func enter() *frame {
	current.open = true
	if current.next == 0 {
		current.rewind()
	}
	return &current
}

// end closes the frame. Its blocks stay readable until Go code runs again, which is long enough for the
// host to lift an export's result.
func (g *frame) end() {
	clear(g.pins)
	g.pins = g.pins[:0]
	g.rewind()
	g.open = false
}

func (g *frame) rewind() {
	g.next = address(unsafe.Pointer(&arena))
	g.limit = g.next + arenaSize
}

// Only the host calls these.
var _, _ = exportArena, exportRealloc

//go:wasmexport kiln_arena
func exportArena() uint32 { return address(unsafe.Pointer(&enter().next)) }

//go:wasmexport cabi_realloc
func exportRealloc(old, oldSize, _, size uint32) uint32 {
	at := enter().allocHeap(size)
	copy(view(at, size), view(old, oldSize))
	return at
}

func address(p unsafe.Pointer) uint32 { return uint32(uintptr(p)) }

func view(at, size uint32) []byte {
	if size == 0 {
		return []byte{}
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, at)), size)
}

func (g *frame) pin(p unsafe.Pointer) uint32 {
	g.pins = append(g.pins, p)
	return address(p)
}

func (g *frame) allocHeap(size uint32) uint32 {
	return g.pin(unsafe.Pointer(unsafe.SliceData(make([]uint64, size/8+1))))
}

// Alloc returns a block that lasts until the frame ends.
func (g *frame) Alloc(size, align uint32) uint32 {
	at := (g.next + align - 1) &^ (align - 1)
	if size > g.limit-at {
		return g.allocHeap(size)
	}
	g.next = at + size
	return at
}

// Load reads an unsigned integer of 1, 2, 4 or 8 bytes. Like Store, it is small enough to be inlined as one instruction.
func (g *frame) Load(at, size uint32) uint64 {
	switch source := unsafe.Add(nil, at); size {
	case 1:
		return uint64(*(*uint8)(source))
	case 2:
		return uint64(*(*uint16)(source))
	case 4:
		return uint64(*(*uint32)(source))
	default:
		return *(*uint64)(source)
	}
}

// Store writes the low 1, 2, 4 or 8 bytes of value.
func (g *frame) Store(at, size uint32, value uint64) {
	switch target := unsafe.Add(nil, at); size {
	case 1:
		*(*uint8)(target) = uint8(value)
	case 2:
		*(*uint16)(target) = uint16(value)
	case 4:
		*(*uint32)(target) = uint32(value)
	default:
		*(*uint64)(target) = value
	}
}

// LiftBytes takes a list<u8> from the host. What lies in the arena is copied; anything else is a heap
// block of its own, and is adopted.
func (g *frame) LiftBytes(at, length uint64) []byte {
	source := view(uint32(at), uint32(length))
	if uint32(at)-address(unsafe.Pointer(&arena)) < arenaSize {
		return bytes.Clone(source)
	}
	return source
}

// LiftString takes a string from the host.
func (g *frame) LiftString(at, length uint64) string { return string(view(uint32(at), uint32(length))) }

// LowerBytes shows a list<u8> to the host where it is.
func (g *frame) LowerBytes(b []byte) (at, length uint64) {
	return uint64(g.pin(unsafe.Pointer(unsafe.SliceData(b)))), uint64(len(b))
}

// LowerString shows a string to the host where it is.
func (g *frame) LowerString(s string) (at, length uint64) {
	return uint64(g.pin(unsafe.Pointer(unsafe.StringData(s)))), uint64(len(s))
}
