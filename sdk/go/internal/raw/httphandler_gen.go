// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// HTTPHandlerRequest is http-handler.request.
//
// A request, without its body: `http.read` gives that.
type HTTPHandlerRequest struct {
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
	Headers []HTTPField
	// The length of the body, or -1 if it is not known.
	ContentLength int64
	Metadata      []TypesPair
}

func (v *HTTPHandlerRequest) load(g *frame, at uint32) {
	v.Method = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Target = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Host = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
	v.Scheme = g.LiftString(g.Load(at+24, 4), g.Load(at+28, 4))
	v.RemoteAddr = g.LiftString(g.Load(at+32, 4), g.Load(at+36, 4))
	v.Proto = g.LiftString(g.Load(at+40, 4), g.Load(at+44, 4))
	v.Headers = LiftList(g, g.Load(at+48, 4), g.Load(at+52, 4), 16, 4, func(g *frame, at uint32, v *HTTPField) {
		v.load(g, at)
	})
	v.ContentLength = int64(g.Load(at+56, 8))
	v.Metadata = LiftList(g, g.Load(at+64, 4), g.Load(at+68, 4), 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.load(g, at)
	})
}

// HTTPHandlerHandle implements http-handler.handle.
//
// Serves a request, and returns the last part of the response: all of it, unless `http.send` was
// used. A failure after the head has gone breaks the connection, so that the client does not take
// half a body for a whole one.
//
// `timeout` is how long the call may still run, or 0 if there is no limit.
var HTTPHandlerHandle func(request HTTPHandlerRequest, timeout time.Duration) Result[HTTPPart, TypesFailure]

//go:wasmexport kiln:host/http-handler@1.0.0#handle
func exportHTTPHandlerHandle(p0 uint32) uint32 {
	g := enter()
	if HTTPHandlerHandle == nil {
		panic(NoHandler)
	}
	flat := [1]uint64{uint64(p0)}
	var at uint32
	var params struct {
		Request HTTPHandlerRequest
		Timeout time.Duration
	}
	at = g.Address(flat[0], 80, 8)
	params.Request.load(g, at)
	params.Timeout = time.Duration(g.Load(at+72, 8))
	g.end()
	result := HTTPHandlerHandle(params.Request, params.Timeout)
	g = begin()
	at = g.Alloc(28, 4)
	flat[0] = uint64(at)
	g.Store(at, 1, Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+4)
	} else {
		result.Value.store(g, at+4)
	}
	g.end()
	return uint32(flat[0])
}
