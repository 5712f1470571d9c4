package abi

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"
)

// MaxLift is the most that the host allocates for the arguments of one host function, or for the
// result of one handler. Bytes that several values share count once for each.
const MaxLift = 32 << 20

// minElementCost is the least that an element of a list counts for. It covers the maps and slices that
// the host goes on to build from the list.
const minElementCost = 128

const (
	// smallLift is how much a crossing lifts with no reservation. It is part of what every call pays.
	smallLift = 16 << 10
	// liftCopies is how often the host holds a lifted value: as it is, in a batch, and as it is sent to the store.
	liftCopies = 3
)

// The causes of a refusal.
var (
	ErrTooLarge = fmt.Errorf("more than %d MiB were passed to the host at once; send less at a time", MaxLift>>20)
	ErrNotUTF8  = errors.New("not valid UTF-8")
)

// Case checks a discriminant against the number of cases, and returns it.
func (g *Guest) Case(core uint64, cases uint32) uint32 {
	if uint32(core) >= cases {
		g.violate("discriminant %d is out of range for a type with %d cases", uint32(core), cases)
		return 0
	}
	return uint32(core)
}

// spend takes size bytes from the budget, and reports whether lifting may go on.
func (g *Guest) spend(size int64) bool {
	if g.refusal != nil {
		return false
	}
	if g.budget -= size; g.budget < 0 {
		g.refusal = ErrTooLarge
		return false
	}
	if missing := MaxLift - g.budget - g.covered; missing > 0 && g.trap == nil {
		missing = max(missing, min(g.covered, 1<<20)) // Many small values then take few reservations.
		g.stop(g.in.Reserve(liftCopies * missing))
		g.covered += missing
	}
	return g.trap == nil
}

// borrow returns the bytes that are to be copied, or nil if none are.
func (g *Guest) borrow(at, length uint64) []byte {
	source, ok := g.view(uint32(at), uint64(uint32(length)))
	if !ok || !g.spend(int64(len(source))) || g.measuring {
		return nil
	}
	g.unpaid += len(source)
	return source
}

// LiftBytes copies a list<u8> out of the guest.
func (g *Guest) LiftBytes(at, length uint64) []byte { return bytes.Clone(g.borrow(at, length)) }

// LiftString copies a string out of the guest.
func (g *Guest) LiftString(at, length uint64) string {
	source := g.borrow(at, length)
	if !utf8.Valid(source) {
		g.refusal = fmt.Errorf("the text %q is %w; encode binary names and keys, for example in hex", source[:min(len(source), 40)], ErrNotUTF8)
		return ""
	}
	return string(source)
}

// LiftList copies a list out of the guest. Its elements have the given size and alignment there.
//
// A list is measured before anything is allocated for it, because a small one can name the same
// large string many times over.
func LiftList[T any](g *Guest, at, length uint64, size, align uint32, load func(g *Guest, at uint32, v *T)) []T {
	base, count := uint32(at), uint32(length)
	if _, ok := g.alignedView(base, uint64(count)*uint64(size), align); !ok || count == 0 {
		return nil
	}
	if !g.spend(int64(count) * int64(max(reflect.TypeFor[T]().Size(), uintptr(size), minElementCost))) {
		return nil
	}
	g.unpaid += int(count * size)

	budget, nested := g.budget, g.measuring
	g.measuring = true
	var scratch T
	for i := uint32(0); i < count && g.sound(); i++ {
		load(g, base+i*size, &scratch)
	}
	if g.measuring = nested; nested || !g.sound() {
		return nil
	}

	g.budget = budget
	list := make([]T, count)
	for i := uint32(0); i < count && g.sound(); i++ {
		load(g, base+i*size, &list[i])
	}
	return list
}

func (g *Guest) sound() bool { return g.trap == nil && g.refusal == nil }
