// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// PubsubInvalidation is pubsub.invalidation.
//
// Names cached things that have changed. It has a tag or a key, and is up to 5 KiB as JSON.
type PubsubInvalidation struct {
	Tags []string
	Keys []string
	// The application's own, or empty. It is no cursor.
	Revision string
}

func (v *PubsubInvalidation) lift(g *frame, flat []uint64) {
	v.Tags = LiftList(g, flat[0], flat[1], 8, 4, func(g *frame, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	v.Keys = LiftList(g, flat[2], flat[3], 8, 4, func(g *frame, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	v.Revision = g.LiftString(flat[4], flat[5])
}

func (v *PubsubInvalidation) lower(g *frame, flat []uint64) {
	flat[0], flat[1] = LowerList(g, v.Tags, 8, 4, func(g *frame, at uint32, v *string) {
		g.Store(at, 8, Span(g.LowerString(*v)))
	})
	flat[2], flat[3] = LowerList(g, v.Keys, 8, 4, func(g *frame, at uint32, v *string) {
		g.Store(at, 8, Span(g.LowerString(*v)))
	})
	flat[4], flat[5] = g.LowerString(v.Revision)
}

// PubsubSignedURL is pubsub.signed-url.
type PubsubSignedURL struct {
	URL       string
	ExpiresAt time.Time
}

func (v *PubsubSignedURL) load(g *frame, at uint32) {
	v.URL = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.ExpiresAt = time.UnixMicro(int64(g.Load(at+8, 8))).UTC()
}

//go:wasmimport kiln:host/pubsub@1.0.0 publish
func importPubsubPublish(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// PubsubPublish calls pubsub.publish.
//
// Sends up to 5 KiB. Success means that the provider accepted it, not that anyone heard it.
func PubsubPublish(topic string, payload []byte) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(topic)
	flat[2], flat[3] = g.LowerBytes(payload)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importPubsubPublish(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/pubsub@1.0.0 invalidate
func importPubsubInvalidate(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32, p8 uint32)

// PubsubInvalidate calls pubsub.invalidate.
//
// Publishes an invalidation.
func PubsubInvalidate(topic string, event PubsubInvalidation) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [9]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(topic)
	event.lower(g, flat[2:])
	at = g.Alloc(32, 8)
	flat[8] = uint64(at)
	importPubsubInvalidate(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]), uint32(flat[8]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/pubsub@1.0.0 presign
func importPubsubPresign(p0 uint32, p1 uint32, p2 uint64, p3 uint32)

// PubsubPresign calls pubsub.presign.
//
// Returns a URL that serves up to 16 topics as server-sent events. It works for `ttl`: an hour if
// that is 0, and 7 days at most.
func PubsubPresign(topics []string, ttl time.Duration) (PubsubSignedURL, error) {
	var result Result[PubsubSignedURL, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [4]uint64
	var at uint32
	flat[0], flat[1] = LowerList(g, topics, 8, 4, func(g *frame, at uint32, v *string) {
		g.Store(at, 8, Span(g.LowerString(*v)))
	})
	flat[2] = uint64(ttl)
	at = g.Alloc(32, 8)
	flat[3] = uint64(at)
	importPubsubPresign(uint32(flat[0]), uint32(flat[1]), flat[2], uint32(flat[3]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/pubsub@1.0.0 presign-for-session
func importPubsubPresignForSession(p0 uint32, p1 uint32, p2 uint64, p3 uint32, p4 uint32, p5 uint32)

// PubsubPresignForSession calls pubsub.presign-for-session.
//
// Is `presign` for a URL that also stops working when a session ends. `session` is that session's secret.
func PubsubPresignForSession(topics []string, ttl time.Duration, session string) (PubsubSignedURL, error) {
	var result Result[PubsubSignedURL, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = LowerList(g, topics, 8, 4, func(g *frame, at uint32, v *string) {
		g.Store(at, 8, Span(g.LowerString(*v)))
	})
	flat[2] = uint64(ttl)
	flat[3], flat[4] = g.LowerString(session)
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importPubsubPresignForSession(uint32(flat[0]), uint32(flat[1]), flat[2], uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}
