// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// FetchRequest is fetch.request.
type FetchRequest struct {
	Method string
	// An absolute http or https URL.
	URL string
	// At most 64 KiB, counting 32 bytes extra for each field.
	Headers []HTTPField
	// The whole body, of 1 MiB at most, unless it is streamed.
	Body []byte
	// Set if the body follows through `write`: its length, or -1 if that is not known.
	Streamed Option[int64]
}

func (v *FetchRequest) lower(g *frame, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.Method)
	flat[2], flat[3] = g.LowerString(v.URL)
	flat[4], flat[5] = LowerList(g, v.Headers, 16, 4, func(g *frame, at uint32, v *HTTPField) {
		v.store(g, at)
	})
	flat[6], flat[7] = g.LowerBytes(v.Body)
	flat[8] = Bit(v.Streamed.Some)
	if v.Streamed.Some {
		flat[9] = uint64(v.Streamed.Value)
	}
}

// FetchResponse is fetch.response.
type FetchResponse struct {
	Status uint16
	// Such as "HTTP/2.0".
	Proto   string
	Headers []HTTPField
	// The length of the body, or -1 if it is not known.
	ContentLength int64
}

func (v *FetchResponse) load(g *frame, at uint32) {
	v.Status = uint16(g.Load(at, 2))
	v.Proto = g.LiftString(g.Load(at+4, 4), g.Load(at+8, 4))
	v.Headers = LiftList(g, g.Load(at+12, 4), g.Load(at+16, 4), 16, 4, func(g *frame, at uint32, v *HTTPField) {
		v.load(g, at)
	})
	v.ContentLength = int64(g.Load(at+24, 8))
}

//go:wasmimport kiln:host/fetch@1.0.0 start
func importFetchStart(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32, p8 uint32, p9 uint64, p10 uint32)

// FetchStart calls fetch.start.
//
// Begins a request, and returns its handle.
func FetchStart(request FetchRequest) (uint32, error) {
	var result Result[uint32, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [11]uint64
	var at uint32
	request.lower(g, flat[0:])
	at = g.Alloc(32, 8)
	flat[10] = uint64(at)
	importFetchStart(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]), uint32(flat[8]), flat[9], uint32(flat[10]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 4))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/fetch@1.0.0 write
func importFetchWrite(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// FetchWrite calls fetch.write.
//
// Offers the next piece of a streamed body, of 1 MiB at most. False means that it was not taken: poll,
// and offer it again. Once the server has stopped listening, it fails.
func FetchWrite(handle uint32, piece HTTPChunk) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0] = uint64(handle)
	piece.lower(g, flat[1:])
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importFetchWrite(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/fetch@1.0.0 head
func importFetchHead(p0 uint32, p1 uint32)

// FetchHead calls fetch.head.
//
// Returns the response, or none if it has not come yet.
func FetchHead(handle uint32) (Option[FetchResponse], error) {
	var result Result[Option[FetchResponse], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(handle)
	at = g.Alloc(48, 8)
	flat[1] = uint64(at)
	importFetchHead(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.Some = g.Case(g.Load(at+8, 1), 2) == 1
		if result.Value.Some {
			result.Value.Value.load(g, at+16)
		}
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/fetch@1.0.0 read
func importFetchRead(p0 uint32, p1 uint32)

// FetchRead calls fetch.read.
//
// Returns the next piece of the response's body, of 32 KiB at most, or none if it has not come yet. A
// body that breaks off is an error, never an early end.
func FetchRead(handle uint32) (Option[HTTPChunk], error) {
	var result Result[Option[HTTPChunk], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(handle)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importFetchRead(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.Some = g.Case(g.Load(at+8, 1), 2) == 1
		if result.Value.Some {
			result.Value.Value.load(g, at+12)
		}
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/fetch@1.0.0 poll
func importFetchPoll(p0 uint64, p1 uint32)

// FetchPoll calls fetch.poll.
//
// Waits until one of the call's requests has moved on since the last poll, or for `patience`.
func FetchPoll(patience time.Duration) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(patience)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importFetchPoll(flat[0], uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/fetch@1.0.0 close
func importFetchClose(p0 uint32, p1 uint32)

// FetchClose calls fetch.close.
//
// Frees a handle, and abandons what is unfinished. The end of the call does the same.
func FetchClose(handle uint32) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(handle)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importFetchClose(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}
