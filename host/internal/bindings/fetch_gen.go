// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// fetchRequest is fetch.request.
type fetchRequest struct {
	Method string
	// An absolute http or https URL.
	URL string
	// At most 64 KiB, counting 32 bytes extra for each field.
	Headers []httpField
	// The whole body, of 1 MiB at most, unless it is streamed.
	Body []byte
	// Set if the body follows through `write`: its length, or -1 if that is not known.
	Streamed abi.Option[int64]
}

func (v *fetchRequest) lift(g *abi.Guest, flat []uint64) {
	v.Method = g.LiftString(flat[0], flat[1])
	v.URL = g.LiftString(flat[2], flat[3])
	v.Headers = abi.LiftList(g, flat[4], flat[5], 16, 4, func(g *abi.Guest, at uint32, v *httpField) {
		v.load(g, at)
	})
	v.Body = g.LiftBytes(flat[6], flat[7])
	v.Streamed.Some = g.Case(flat[8], 2) == 1
	if v.Streamed.Some {
		v.Streamed.Value = int64(flat[9])
	}
}

// fetchResponse is fetch.response.
type fetchResponse struct {
	Status uint16
	// Such as "HTTP/2.0".
	Proto   string
	Headers []httpField
	// The length of the body, or -1 if it is not known.
	ContentLength int64
}

func (v *fetchResponse) store(g *abi.Guest, at uint32) {
	g.Store(at, 2, uint64(v.Status))
	g.Store(at+4, 8, abi.Span(g.LowerString(v.Proto)))
	g.Store(at+12, 8, abi.Span(abi.LowerList(g, v.Headers, 16, 4, func(g *abi.Guest, at uint32, v *httpField) {
		v.store(g, at)
	})))
	g.Store(at+24, 8, uint64(v.ContentLength))
}

func fetchImports() []runtime.Import {
	blocks := fetchHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/fetch@1.0.0", Name: "start", Blocks: blocks, Func: serveFetchStart,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/fetch@1.0.0", Name: "write", Blocks: blocks, Func: serveFetchWrite,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/fetch@1.0.0", Name: "head", Blocks: blocks, Func: serveFetchHead,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/fetch@1.0.0", Name: "read", Blocks: blocks, Func: serveFetchRead,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/fetch@1.0.0", Name: "poll", Blocks: blocks, Func: serveFetchPoll,
			Params: []api.ValueType{api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/fetch@1.0.0", Name: "close", Blocks: blocks, Func: serveFetchClose,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveFetchStart(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Request fetchRequest
	}
	params.Request.lift(g, flat[0:])
	at = g.Address(flat[10], 32, 8)
	var result abi.Result[uint32, typesError]
	ctx, err := scope.admit(in, fetchHost{}.policy())
	if err == nil {
		result.Value, err = fetchHost{scope}.Start(ctx, params.Request)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 4, uint64(result.Value))
	}
	return g.End()
}

func serveFetchWrite(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Handle uint32
		Piece  httpChunk
	}
	params.Handle = uint32(flat[0])
	params.Piece.lift(g, flat[1:])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, fetchHost{}.policy())
	if err == nil {
		result.Value, err = fetchHost{scope}.Write(ctx, params.Handle, params.Piece)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value))
	}
	return g.End()
}

func serveFetchHead(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Handle uint32
	}
	params.Handle = uint32(flat[0])
	at = g.Address(flat[1], 48, 8)
	var result abi.Result[abi.Option[fetchResponse], typesError]
	ctx, err := scope.admit(in, fetchHost{}.policy())
	if err == nil {
		result.Value, err = fetchHost{scope}.Head(ctx, params.Handle)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value.Some))
		if result.Value.Some {
			result.Value.Value.store(g, at+16)
		}
	}
	return g.End()
}

func serveFetchRead(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Handle uint32
	}
	params.Handle = uint32(flat[0])
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[abi.Option[httpChunk], typesError]
	ctx, err := scope.admit(in, fetchHost{}.policy())
	if err == nil {
		result.Value, err = fetchHost{scope}.Read(ctx, params.Handle)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value.Some))
		if result.Value.Some {
			result.Value.Value.store(g, at+12)
		}
	}
	return g.End()
}

func serveFetchPoll(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Patience time.Duration
	}
	params.Patience = time.Duration(flat[0])
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, fetchHost{}.policy())
	if err == nil {
		err = fetchHost{scope}.Poll(ctx, params.Patience)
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

func serveFetchClose(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Handle uint32
	}
	params.Handle = uint32(flat[0])
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, fetchHost{}.policy())
	if err == nil {
		err = fetchHost{scope}.Close(ctx, params.Handle)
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
