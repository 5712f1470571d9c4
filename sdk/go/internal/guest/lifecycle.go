// Package guest is the life of a Go plugin: it keeps the list of handlers, prepares the snapshot, and
// frames every call. Each kind of handler registers with [Register] and runs inside [Call].
package guest

import (
	"errors"
	"runtime"
	"slices"

	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

var (
	handlers []raw.LifecycleHandler
	warmUps  []func()
	// reported is set once the host has the list of handlers.
	reported bool
)

func init() {
	raw.LifecycleInit = func([]byte) (result raw.Result[[]raw.LifecycleHandler, raw.TypesFailure]) {
		if err := recovering(prepare); err != nil {
			result.Err, result.Failed = FailureOf(err), true
		}
		result.Value = handlers
		return result
	}
}

// Register notes a handler for the host, and reports false if it is already there. Before the snapshot,
// warm runs to fill the lazy caches that the handler's calls would otherwise each fill anew. It must
// not run the user's handler.
func Register(trigger, name string, warm func()) bool {
	if reported {
		panic("kiln: a handler was registered during a call; register handlers in func init")
	}
	warmUps = append(warmUps, warm)
	handler := raw.LifecycleHandler{Trigger: trigger, Name: name}
	if slices.Contains(handlers, handler) {
		return false
	}
	handlers = append(handlers, handler)
	return true
}

// Warm adds to what runs before the snapshot.
func Warm(warm func()) { warmUps = append(warmUps, warm) }

func prepare() error {
	reported = true
	if len(handlers) == 0 {
		return errors.New(raw.NoHandler)
	}
	if err := findGenerator(); err != nil {
		return err
	}
	warmAll()
	growHeap()
	runtime.GC()
	// A collection empties the allocator's caches and ages every sync.Pool.
	warmAll()
	primeAllocator()
	return nil
}

func warmAll() {
	warmCall()
	for _, warm := range warmUps {
		warm()
	}
}
