//go:build wasip1

// The benchmark's guest: a standard Go reactor.
package main

import (
	"runtime"

	"github.com/kilnhost/kiln/bench/work"
)

var api = work.NewAPI()

//go:wasmexport serve
func serve(id uint32) uint32 { return api.Serve(id) }

//go:wasmexport loop
func loop(seed uint32) uint32 { return work.Loop(seed) }

//go:wasmexport allocate
func allocate(seed uint32) uint32 { return work.Allocate(seed) }

// warm does what an SDK does before the snapshot: it fills lazy caches and collects garbage.
//
//go:wasmexport warm
func warm() {
	api.Serve(0)
	runtime.GC()
	api.Serve(0)
}

func main() {}
