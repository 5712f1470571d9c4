package bindings

import (
	"io"
	"maps"
	"math"
	"slices"

	"github.com/kilnhost/kiln/primitives/fault"
)

// maxHandles bounds what one call may hold open at once.
const maxHandles = 64

// handleTable holds what a call has opened, under numbers that the guest can name. Numbers start at 1
// and are not used twice in a call, so a stale one never reaches something newer.
type handleTable struct {
	open map[uint32]io.Closer
	last uint32
}

// add takes ownership of resource, and closes it if the table is full. Closing a resource must abandon
// whatever the guest did not finish.
func (t *handleTable) add(resource io.Closer) (uint32, error) {
	if len(t.open) >= maxHandles || t.last == math.MaxUint32 {
		_ = resource.Close() // the limit is the error to report
		return 0, fault.New(fault.Limit, "a call may have %d handles open; close one first", maxHandles)
	}
	if t.open == nil {
		t.open = map[uint32]io.Closer{}
	}
	t.last++
	t.open[t.last] = resource
	return t.last, nil
}

// lookUp returns the resource behind a handle, if it is a T.
func lookUp[T io.Closer](t *handleTable, handle uint32) (T, error) {
	resource, ok := t.open[handle].(T)
	if !ok {
		return resource, fault.New(fault.Invalid, "handle %d is closed, of another kind, or from another call", handle)
	}
	return resource, nil
}

// take is lookUp, but frees the handle and passes ownership to the caller.
func take[T io.Closer](t *handleTable, handle uint32) (T, error) {
	resource, err := lookUp[T](t, handle)
	if err == nil {
		delete(t.open, handle)
	}
	return resource, err
}

// closeAll closes the newest first, since it may depend on an older one.
func (t *handleTable) closeAll() {
	if len(t.open) == 0 {
		return
	}
	for _, handle := range slices.Backward(slices.Sorted(maps.Keys(t.open))) {
		_ = t.open[handle].Close() // the call is over, so nobody is left to tell
	}
	clear(t.open)
}
