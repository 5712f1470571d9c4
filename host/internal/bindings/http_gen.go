// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// httpField is http.field.
//
// One header line. A name may repeat.
type httpField struct {
	Name string
	// Need not be UTF-8.
	Value []byte
}

func (v *httpField) load(g *abi.Guest, at uint32) {
	v.Name = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Value = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
}

func (v *httpField) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Name)))
	g.Store(at+8, 8, abi.Span(g.LowerBytes(v.Value)))
}

// httpHead is http.head.
//
// The start of a response.
type httpHead struct {
	// From 200 to 999.
	Status uint16
	// At most 64 KiB, counting 32 bytes extra for each field.
	Headers []httpField
}

func (v *httpHead) load(g *abi.Guest, at uint32) {
	v.Status = uint16(g.Load(at, 2))
	v.Headers = abi.LiftList(g, g.Load(at+4, 4), g.Load(at+8, 4), 16, 4, func(g *abi.Guest, at uint32, v *httpField) {
		v.load(g, at)
	})
}

func (v *httpHead) lift(g *abi.Guest, flat []uint64) {
	v.Status = uint16(flat[0])
	v.Headers = abi.LiftList(g, flat[1], flat[2], 16, 4, func(g *abi.Guest, at uint32, v *httpField) {
		v.load(g, at)
	})
}

// httpPart is http.part.
//
// The next piece of a response. The first part has the head, and no other part does.
type httpPart struct {
	Head abi.Option[httpHead]
	Body []byte
}

func (v *httpPart) load(g *abi.Guest, at uint32) {
	v.Head.Some = g.Case(g.Load(at, 1), 2) == 1
	if v.Head.Some {
		v.Head.Value.load(g, at+4)
	}
	v.Body = g.LiftBytes(g.Load(at+16, 4), g.Load(at+20, 4))
}

func (v *httpPart) lift(g *abi.Guest, flat []uint64) {
	v.Head.Some = g.Case(flat[0], 2) == 1
	if v.Head.Some {
		v.Head.Value.lift(g, flat[1:])
	}
	v.Body = g.LiftBytes(flat[4], flat[5])
}

// httpChunk is http.chunk.
//
// The next piece of a request's body.
type httpChunk struct {
	Data []byte
	// Set when nothing follows.
	End bool
}

func (v *httpChunk) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerBytes(v.Data)))
	g.Store(at+8, 1, abi.Bit(v.End))
}

func (v *httpChunk) lift(g *abi.Guest, flat []uint64) {
	v.Data = g.LiftBytes(flat[0], flat[1])
	v.End = uint32(flat[2]) != 0
}

func httpImports() []runtime.Import {
	blocks := httpHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/http@1.0.0", Name: "read", Blocks: blocks, Func: serveHTTPRead,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/http@1.0.0", Name: "send", Blocks: blocks, Func: serveHTTPSend,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/http@1.0.0", Name: "end", Blocks: blocks, Func: serveHTTPEnd,
			Params: []api.ValueType{api.ValueTypeI32},
		},
	}
}

func serveHTTPRead(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Max uint32
	}
	params.Max = uint32(flat[0])
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[httpChunk, typesError]
	ctx, err := scope.admit(in, httpHost{}.policy())
	if err == nil {
		result.Value, err = httpHost{scope}.Read(ctx, params.Max)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func serveHTTPSend(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Part  httpPart
		Flush bool
	}
	params.Part.lift(g, flat[0:])
	params.Flush = uint32(flat[6]) != 0
	at = g.Address(flat[7], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, httpHost{}.policy())
	if err == nil {
		err = httpHost{scope}.Send(ctx, params.Part, params.Flush)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func serveHTTPEnd(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	at = g.Address(flat[0], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, httpHost{}.policy())
	if err == nil {
		err = httpHost{scope}.End(ctx)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}
