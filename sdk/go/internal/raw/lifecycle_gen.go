// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

// LifecycleHandler is lifecycle.handler.
//
// A handler that the guest has.
type LifecycleHandler struct {
	// "http", "job", "message" or "stream".
	Trigger string
	// The queue, topic or stream that it handles. Empty for HTTP.
	Name string
}

func (v *LifecycleHandler) store(g *frame, at uint32) {
	g.Store(at, 8, Span(g.LowerString(v.Trigger)))
	g.Store(at+8, 8, Span(g.LowerString(v.Name)))
}

// LifecycleInit implements lifecycle.init.
//
// Prepares the guest and reports its handlers. It runs after `_initialize`. The input is the program
// of a guest that is an interpreter, and otherwise empty. Until it returns, every host function fails
// with `denied`.
var LifecycleInit func(input []byte) Result[[]LifecycleHandler, TypesFailure]

//go:wasmexport kiln:host/lifecycle@1.0.0#init
func exportLifecycleInit(p0 uint32, p1 uint32) uint32 {
	g := enter()
	if LifecycleInit == nil {
		panic(NoHandler)
	}
	flat := [2]uint64{uint64(p0), uint64(p1)}
	var at uint32
	var params struct {
		Input []byte
	}
	params.Input = g.LiftBytes(flat[0], flat[1])
	g.end()
	result := LifecycleInit(params.Input)
	g = begin()
	at = g.Alloc(20, 4)
	flat[0] = uint64(at)
	g.Store(at, 1, Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+4)
	} else {
		g.Store(at+4, 8, Span(LowerList(g, result.Value, 16, 4, func(g *frame, at uint32, v *LifecycleHandler) {
			v.store(g, at)
		})))
	}
	g.end()
	return uint32(flat[0])
}
