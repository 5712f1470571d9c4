package abi

import (
	"math"
	"strings"
)

// Bit returns a bool as a core value.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Alloc gets a block from the guest: from its arena if that has room, and otherwise from its allocator.
func (g *Guest) Alloc(size uint64, align uint32) uint32 {
	if size == 0 {
		return align // aligned and not null, as Rust requires of an empty vector
	}
	if size > math.MaxUint32 {
		g.violate("a value of %d bytes does not fit in its memory", size)
		return 0
	}
	at, ok := g.fromArena(size, align)
	if !ok {
		at = g.fromAllocator(size, align)
	}
	if _, ok := g.alignedView(at, size, align); ok {
		g.unpaid += int(size)
	}
	return at
}

func (g *Guest) fromArena(size uint64, align uint32) (uint32, bool) {
	if !g.arenaKnown {
		g.arenaKnown = true
		if g.in.HasExport(ArenaExport) && g.invokeSealed(ArenaExport, g.stack[:1]) {
			g.arena = g.Address(g.stack[0], 8, 4)
		}
	}
	if g.arena == 0 {
		return 0, false
	}
	at := (g.Load(g.arena, 4) + uint64(align-1)) &^ uint64(align-1)
	if at+size > g.Load(g.arena+4, 4) {
		return 0, false
	}
	g.Store(g.arena, 4, at+size)
	return uint32(at), true
}

func (g *Guest) fromAllocator(size uint64, align uint32) uint32 {
	if !g.in.HasExport(ReallocExport) {
		g.violate("it must export %s to receive strings and lists", ReallocExport)
	}
	g.stack = [4]uint64{0, 0, uint64(align), size}
	if g.invokeSealed(ReallocExport, g.stack[:]) && uint32(g.stack[0]) == 0 {
		g.violate("%s returned null for %d bytes; it may be out of memory", ReallocExport, size)
	}
	return uint32(g.stack[0])
}

// LowerBytes copies a list<u8> into the guest.
func (g *Guest) LowerBytes(b []byte) (at, length uint64) { return lowerText(g, b) }

// LowerString copies a string into the guest, which may rely on its being UTF-8: bytes that are not
// become U+FFFD.
func (g *Guest) LowerString(s string) (at, length uint64) {
	return lowerText(g, strings.ToValidUTF8(s, "\uFFFD"))
}

func lowerText[T string | []byte](g *Guest, text T) (at, length uint64) {
	block := g.Alloc(uint64(len(text)), 1)
	target, _ := g.view(block, uint64(len(text)))
	copy(target, text)
	return uint64(block), uint64(len(text))
}

// LowerList copies a list into the guest. Its elements have the given size and alignment there.
func LowerList[T any](g *Guest, list []T, size, align uint32, store func(g *Guest, at uint32, v *T)) (at, length uint64) {
	base := g.Alloc(uint64(len(list))*uint64(size), align)
	for i := 0; i < len(list) && g.trap == nil; i++ {
		store(g, base+uint32(i)*size, &list[i])
	}
	return uint64(base), uint64(len(list))
}

// Span returns the eight bytes that stand for a string or a list in memory.
func Span(at, length uint64) uint64 { return at | length<<32 }
