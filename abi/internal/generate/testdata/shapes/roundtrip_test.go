package bindings

import (
	"reflect"
	"testing"
	"time"

	"github.com/kilnhost/kiln/abi"
)

// arenaGuest has its arena's bounds at address 8.
type arenaGuest []byte

func (a arenaGuest) Memory() []byte                      { return a }
func (arenaGuest) HasExport(string) bool                 { return true }
func (arenaGuest) Reserve(int64) error                   { return nil }
func (arenaGuest) Charge(int) error                      { return nil }
func (arenaGuest) Invoke(_ string, stack []uint64) error { stack[0] = 8; return nil }

func TestRoundTrip(t *testing.T) {
	g := &abi.Guest{}
	g.Begin(make(arenaGuest, 4096))
	g.Store(8, 8, abi.Span(16, 4096))

	mixed := []typesMixed{
		{},
		{Case: typesMixedSmall, Small: -1.5},
		{Case: typesMixedWord, Word: -2},
		{Case: typesMixedWide, Wide: 1e300},
		{Case: typesMixedText, Text: "é"},
		{Case: typesMixedNested, Nested: abi.Some[uint8](255)},
	}
	want := typesEverything{
		Numbers:  typesNumbers{255, -1 << 63, -2, 0.5, true, -0.25, 65535, -128, -3, 1<<32 - 1, 1<<64 - 1},
		Mixed:    mixed,
		Times:    []time.Time{time.UnixMicro(-1).UTC()},
		Wait:     abi.Some(-time.Hour),
		Outcomes: []abi.Result[[]byte, typesError]{{Value: []byte{0, 255}}, {Failed: true, Err: typesErrorRefused}},
		Bare:     abi.Result[struct{}, struct{}]{Failed: true},
		Deep:     [][]abi.Option[string]{nil, {{}, abi.Some("x")}},
	}

	var loaded, lifted typesEverything
	at, flat := g.Alloc(256, 8), make([]uint64, 32)
	want.store(g, at)
	want.lower(g, flat)
	loaded.load(g, at)
	lifted.lift(g, flat)
	if !reflect.DeepEqual(loaded, want) || !reflect.DeepEqual(lifted, want) {
		t.Errorf("want   %+v\nloaded %+v\nlifted %+v", want, loaded, lifted)
	}

	// A narrow payload is zero-extended into the i64 that the cases share.
	for i, bits := range []uint64{0, 0xbfc00000, 0xfffffffe, 0x7e37e43c8800759c} {
		var got typesMixed
		clear(flat)
		mixed[i].lower(g, flat)
		if got.lift(g, flat); got != mixed[i] || flat[0] != uint64(i) || flat[1] != bits {
			t.Errorf("%+v became %#x, then %+v", mixed[i], flat[:3], got)
		}
	}
	if err := g.End(); err != nil {
		t.Error(err)
	}
}
