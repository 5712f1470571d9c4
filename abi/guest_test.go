package abi_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/kilnhost/kiln/abi"
)

// instance is a guest whose exports are Go functions.
type instance struct {
	memory   []byte
	exports  map[string]func(stack []uint64)
	charged  int
	reserved int64
}

func (i *instance) Memory() []byte             { return i.memory }
func (i *instance) HasExport(name string) bool { return i.exports[name] != nil }
func (i *instance) Reserve(bytes int64) error  { i.reserved += bytes; return nil }
func (i *instance) Charge(bytes int) error     { i.charged += bytes; return nil }

func (i *instance) Invoke(name string, stack []uint64) error {
	i.exports[name](stack)
	return nil
}

func begin(in *instance) *abi.Guest {
	g := &abi.Guest{}
	g.Begin(in)
	return g
}

func liftStrings(g *abi.Guest, at, length uint64) []string {
	return abi.LiftList(g, at, length, 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
}

func liftNested(g *abi.Guest, at, length uint64) [][]string {
	return abi.LiftList(g, at, length, 8, 4, func(g *abi.Guest, at uint32, v *[]string) {
		*v = liftStrings(g, g.Load(at, 4), g.Load(at+4, 4))
	})
}

func lowerNested(g *abi.Guest, lists [][]string) (at, length uint64) {
	return abi.LowerList(g, lists, 8, 4, func(g *abi.Guest, at uint32, list *[]string) {
		g.Store(at, 8, abi.Span(abi.LowerList(g, *list, 8, 4, func(g *abi.Guest, at uint32, s *string) {
			g.Store(at, 8, abi.Span(g.LowerString(*s)))
		})))
	})
}

func TestLiftedValuesAreCopiesAndArePaidFor(t *testing.T) {
	in := &instance{memory: []byte("hello")}
	g := begin(in)
	value, text := g.LiftBytes(0, 5), g.LiftString(1, 4)
	clear(in.memory)
	if err := g.End(); err != nil || string(value) != "hello" || text != "ello" || in.charged != 9 {
		t.Errorf("got %q and %q for %d bytes of fuel, error %v", value, text, in.charged, err)
	}
}

func TestLargeValuesAreReservedBeforeTheyAreCopied(t *testing.T) {
	in := &instance{memory: make([]byte, 2<<20)}
	if begin(in).LiftBytes(0, 1000); in.reserved != 0 {
		t.Errorf("%d bytes were reserved for a small value", in.reserved)
	}
	if begin(in).LiftBytes(0, 1<<20); in.reserved < 1<<20 {
		t.Errorf("%d bytes were reserved for a MiB", in.reserved)
	}
}

func TestAliasedListIsRefusedBeforeItIsCopied(t *testing.T) {
	const count = 1000
	in := &instance{memory: make([]byte, 2<<20)}
	for i := range count {
		binary.LittleEndian.PutUint64(in.memory[8*i:], abi.Span(1<<20, 1<<20))
	}
	g := begin(in)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	list := liftStrings(g, 0, count)
	runtime.ReadMemStats(&after)
	if list != nil || !errors.Is(g.Refusal(), abi.ErrTooLarge) || g.End() != nil {
		t.Errorf("got %d strings, refusal %v, trap %v", len(list), g.Refusal(), g.End())
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<10 {
		t.Errorf("the host allocated %d bytes", allocated)
	}
}

func TestLoweringUsesTheArenaThenAnAllocatorThatMovesMemory(t *testing.T) {
	in := &instance{memory: make([]byte, 128)}
	binary.LittleEndian.PutUint64(in.memory[8:], abi.Span(17, 128))
	var allocations int
	in.exports = map[string]func([]uint64){
		abi.ArenaExport: func(stack []uint64) { stack[0] = 8 },
		abi.ReallocExport: func(stack []uint64) {
			allocations++
			old := in.memory
			in.memory = append(bytes.Clone(old), make([]byte, stack[3])...)
			clear(old)
			stack[0] = uint64(len(old))
		},
	}
	want := [][]string{{"a", "", string(bytes.Repeat([]byte("b"), 200))}, nil, {"é"}}
	g := begin(in)
	at, length := lowerNested(g, want)
	got := liftNested(g, at, length)
	if err := g.End(); err != nil || !slices.EqualFunc(got, want, slices.Equal) || allocations != 1 {
		t.Errorf("got %q after %d allocations, error %v", got, allocations, err)
	}
}

func FuzzLiftingStaysWithinItsBudget(f *testing.F) {
	f.Add([]byte("\x08\x00\x00\x00\x01\x00\x00\x00\x10\x00\x00\x00\x02\x00\x00\x00hi"), uint64(0), uint64(1))
	f.Add([]byte("\x00\x00\x00\x00\x01\x00\x00\x00"), uint64(0), uint64(1))
	f.Add(make([]byte, 16), uint64(0xfffffff8), uint64(0x20000001))
	f.Fuzz(func(t *testing.T, memory []byte, at, length uint64) {
		in := &instance{memory: bytes.Clone(memory)}
		g := begin(in)
		size := 0
		for _, list := range liftNested(g, at, length) {
			for _, s := range list {
				size += len(s)
			}
		}
		err := g.End()
		if err != nil && !errors.Is(err, abi.ErrViolation) {
			t.Errorf("trap = %v", err)
		}
		if size > abi.MaxLift || size > in.charged || !bytes.Equal(in.memory, memory) {
			t.Errorf("lifted %d bytes, charged for %d, memory changed: %t", size, in.charged, !bytes.Equal(in.memory, memory))
		}
	})
}
