// Package requestid carries the id of an HTTP request to the jobs and records that it leads to.
package requestid

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"strings"
)

const (
	// Header has the id in a request and in its response.
	Header = "X-Request-Id"
	// Key has it beside the trace context of a job or a record. It is a stored format.
	Key = "kiln-request-id"

	maxBytes = 128
)

// New returns an id that no other request has.
func New() string {
	var id [12]byte
	var text [2 * len(id)]byte
	binary.BigEndian.PutUint64(id[:], rand.Uint64())
	binary.BigEndian.PutUint32(id[8:], rand.Uint32())
	hex.Encode(text[:], id[:])
	return string(text[:])
}

// Valid reports whether an id that someone else chose is short, and safe to print.
func Valid(id string) bool {
	return id != "" && len(id) <= maxBytes && !strings.ContainsFunc(id, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && !strings.ContainsRune("-_.:/+=", r)
	})
}

type key struct{}

// With returns ctx with the id, if that is valid.
func With(ctx context.Context, id string) context.Context {
	if !Valid(id) {
		return ctx
	}
	return context.WithValue(ctx, key{}, id)
}

// From returns the id in ctx, or nothing.
func From(ctx context.Context) string {
	id, _ := ctx.Value(key{}).(string)
	return id
}
