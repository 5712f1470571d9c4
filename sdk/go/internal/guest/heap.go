package guest

// Every call starts with the snapshot's heap, so whatever the allocator lacks there, each call has to make anew.

import (
	"slices"
	"unsafe"
)

const (
	// headroom is how much free heap the snapshot holds, so that an ordinary call does not grow the memory.
	headroom = 2 << 20
	// The allocator serves each size of object, up to primedSize here, from a span of its own.
	primedSize, spanSize = 1024, 8 << 10
)

// sink puts an object on the heap.
var sink unsafe.Pointer

func growHeap() {
	sink = unsafe.Pointer(new([headroom]byte))
	sink = nil
}

// primeAllocator leaves each small size, with pointers and without, at the start of a span.
func primeAllocator() {
	for size := 8; size <= primedSize; size = cap(slices.Grow([]byte(nil), size+1)) {
		for _, allocate := range []func() unsafe.Pointer{
			func() unsafe.Pointer { return unsafe.Pointer(&make([]byte, size)[0]) },
			func() unsafe.Pointer { return unsafe.Pointer(&make([]*byte, max(size/8-size/513, 1))[0]) }, // Past 512 bytes it gets a header.
		} {
			for range 2 * spanSize / size {
				if sink = allocate(); uintptr(sink)%spanSize <= 8 {
					break
				}
			}
		}
	}
	sink = nil
}
