package guest

// Invariant: `generator` is nil or points at the runtime's own ChaCha8 state, which lies in static
// memory and never moves. findGenerator keeps a candidate only after proving that it governs
// math/rand/v2.
//
// math/rand, math/rand/v2, hash/maphash and the seeds of maps all draw from that state, and a snapshot
// would have them repeat on every call. crypto/rand asks the host each time.

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"unsafe"
)

// chacha8 has the layout of the runtime's internal/chacha8rand.State.
type chacha8 struct {
	buf     [32]uint64
	seed    [32]byte
	i, n, c uint32
}

// staticStart is below all static data and above the page that stands for nil.
const staticStart = 4096

var (
	generator *chacha8
	// onHeap marks the end of the search: the heap follows static data.
	onHeap *uint64
)

//go:wasmimport wasi_snapshot_preview1 random_get
func randomGet(buf *[32]byte, size uint32) (errno uint32)

// reseed makes the next draw compute a block from a new seed.
func reseed() {
	if errno := randomGet(&generator.seed, uint32(len(generator.seed))); errno != 0 {
		panic(fmt.Sprint("kiln: the host gave no random seed: WASI error ", errno))
	}
	generator.c, generator.i = 0, generator.n
}

func findGenerator() error {
	onHeap = new(uint64)
	// A try fails when the block of values runs out in the middle of it.
	for range 4 {
		if generator = search(uintptr(unsafe.Pointer(onHeap))); generator != nil && obeys() {
			return nil
		}
	}
	generator = nil
	return fmt.Errorf("the SDK cannot find the random generator of %s, so every call would draw the same numbers; "+
		"update the SDK, or build with Go 1.26", runtime.Version())
}

// search draws two values, and looks for a state that has just given them out.
func search(end uintptr) *chacha8 {
	first, second := rand.Uint64(), rand.Uint64()
	for at := uintptr(staticStart) + unsafe.Sizeof(chacha8{}); at < end; at += 8 {
		if words := (*[2]uint64)(unsafe.Add(nil, at)); words[0] != first || words[1] != second {
			continue
		}
		for index := range uintptr(31) {
			state := (*chacha8)(unsafe.Add(nil, at-8*index))
			if uintptr(state.i) == index+2 && state.i <= state.n && state.n <= 32 && state.c < 16 {
				return state
			}
		}
	}
	return nil
}

// obeys checks that after a reseed the runtime draws what ChaCha8 gives for that seed: its second block.
func obeys() bool {
	reseed()
	seed, drawn := generator.seed, rand.Uint64()
	expected := rand.NewChaCha8(seed)
	for range len(generator.buf) {
		expected.Uint64()
	}
	return drawn == expected.Uint64()
}
