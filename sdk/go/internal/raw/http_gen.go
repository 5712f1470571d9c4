// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

// HTTPField is http.field.
//
// One header line. A name may repeat.
type HTTPField struct {
	Name string
	// Need not be UTF-8.
	Value []byte
}

func (v *HTTPField) load(g *frame, at uint32) {
	v.Name = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Value = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
}

func (v *HTTPField) store(g *frame, at uint32) {
	g.Store(at, 8, Span(g.LowerString(v.Name)))
	g.Store(at+8, 8, Span(g.LowerBytes(v.Value)))
}

// HTTPHead is http.head.
//
// The start of a response.
type HTTPHead struct {
	// From 200 to 999.
	Status uint16
	// At most 64 KiB, counting 32 bytes extra for each field.
	Headers []HTTPField
}

func (v *HTTPHead) store(g *frame, at uint32) {
	g.Store(at, 2, uint64(v.Status))
	g.Store(at+4, 8, Span(LowerList(g, v.Headers, 16, 4, func(g *frame, at uint32, v *HTTPField) {
		v.store(g, at)
	})))
}

func (v *HTTPHead) lower(g *frame, flat []uint64) {
	flat[0] = uint64(v.Status)
	flat[1], flat[2] = LowerList(g, v.Headers, 16, 4, func(g *frame, at uint32, v *HTTPField) {
		v.store(g, at)
	})
}

// HTTPPart is http.part.
//
// The next piece of a response. The first part has the head, and no other part does.
type HTTPPart struct {
	Head Option[HTTPHead]
	Body []byte
}

func (v *HTTPPart) store(g *frame, at uint32) {
	g.Store(at, 1, Bit(v.Head.Some))
	if v.Head.Some {
		v.Head.Value.store(g, at+4)
	}
	g.Store(at+16, 8, Span(g.LowerBytes(v.Body)))
}

func (v *HTTPPart) lower(g *frame, flat []uint64) {
	flat[0] = Bit(v.Head.Some)
	if v.Head.Some {
		v.Head.Value.lower(g, flat[1:])
	}
	flat[4], flat[5] = g.LowerBytes(v.Body)
}

// HTTPChunk is http.chunk.
//
// The next piece of a request's body.
type HTTPChunk struct {
	Data []byte
	// Set when nothing follows.
	End bool
}

func (v *HTTPChunk) load(g *frame, at uint32) {
	v.Data = g.LiftBytes(g.Load(at, 4), g.Load(at+4, 4))
	v.End = uint32(g.Load(at+8, 1)) != 0
}

func (v *HTTPChunk) lower(g *frame, flat []uint64) {
	flat[0], flat[1] = g.LowerBytes(v.Data)
	flat[2] = Bit(v.End)
}

//go:wasmimport kiln:host/http@1.0.0 read
func importHTTPRead(p0 uint32, p1 uint32)

// HTTPRead calls http.read.
//
// Waits for more of the request's body, and returns at most `max` bytes and at most 32 KiB. A body
// that breaks off is an error, never an early end.
func HTTPRead(maxArg uint32) (HTTPChunk, error) {
	var result Result[HTTPChunk, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(maxArg)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importHTTPRead(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/http@1.0.0 send
func importHTTPSend(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32)

// HTTPSend calls http.send.
//
// Sends a part of the response ahead of the handler's return. With `flush` it goes to the client at
// once. A small response needs no `send`: the handler returns it.
func HTTPSend(part HTTPPart, flush bool) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [8]uint64
	var at uint32
	part.lower(g, flat[0:])
	flat[6] = Bit(flush)
	at = g.Alloc(32, 8)
	flat[7] = uint64(at)
	importHTTPSend(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/http@1.0.0 end
func importHTTPEnd(p0 uint32)

// HTTPEnd calls http.end.
//
// Says that the response is whole, for a handler that has more to do. A client that leaves after
// this does not stop the call. The handler then returns an empty part.
func HTTPEnd() error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [1]uint64
	var at uint32
	at = g.Alloc(32, 8)
	flat[0] = uint64(at)
	importHTTPEnd(uint32(flat[0]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}
