// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"cmp"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// httpHandlerRequest is http-handler.request.
//
// A request, without its body: `http.read` gives that.
type httpHandlerRequest struct {
	Method string
	// The path and query as they were sent, less the plugin's prefix. Need not be UTF-8.
	Target []byte
	Host   string
	// "http" or "https".
	Scheme string
	// The client's address and port.
	RemoteAddr string
	// Such as "HTTP/1.1".
	Proto string
	// Fields of one name are adjacent, in the order in which they were sent.
	Headers []httpField
	// The length of the body, or -1 if it is not known.
	ContentLength int64
	Metadata      []typesPair
}

func (v *httpHandlerRequest) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Method)))
	g.Store(at+8, 8, abi.Span(g.LowerBytes(v.Target)))
	g.Store(at+16, 8, abi.Span(g.LowerString(v.Host)))
	g.Store(at+24, 8, abi.Span(g.LowerString(v.Scheme)))
	g.Store(at+32, 8, abi.Span(g.LowerString(v.RemoteAddr)))
	g.Store(at+40, 8, abi.Span(g.LowerString(v.Proto)))
	g.Store(at+48, 8, abi.Span(abi.LowerList(g, v.Headers, 16, 4, func(g *abi.Guest, at uint32, v *httpField) {
		v.store(g, at)
	})))
	g.Store(at+56, 8, uint64(v.ContentLength))
	g.Store(at+64, 8, abi.Span(abi.LowerList(g, v.Metadata, 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.store(g, at)
	})))
}

const httpHandlerHandleExport = "kiln:host/http-handler@1.0.0#handle"

func httpHandlerExports() []abi.Export {
	return []abi.Export{
		{
			Name:    httpHandlerHandleExport,
			Params:  []api.ValueType{api.ValueTypeI32},
			Results: []api.ValueType{api.ValueTypeI32},
		},
		{Name: abi.PostReturnPrefix + httpHandlerHandleExport, Params: []api.ValueType{api.ValueTypeI32}},
	}
}

func callHTTPHandlerHandle(in *runtime.Instance, request httpHandlerRequest, timeout time.Duration) (result abi.Result[httpPart, typesFailure], err error) {
	_, g := enter(in)
	var flat [1]uint64
	var at uint32
	at = g.Alloc(80, 8)
	flat[0] = uint64(at)
	request.store(g, at)
	g.Store(at+72, 8, uint64(timeout))
	if err := g.Call(httpHandlerHandleExport, flat[:]); err != nil {
		return result, err
	}
	at = g.Address(flat[0], 28, 4)
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+4)
	} else {
		result.Value.load(g, at+4)
	}
	return result, cmp.Or(g.Return(abi.PostReturnPrefix+httpHandlerHandleExport, flat[:1]), g.Refusal())
}
