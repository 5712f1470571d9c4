package bindings

import (
	"context"
	"errors"
	"io"
	"net/http"

	"golang.org/x/net/http/httpguts"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Exchange is the client's end of an HTTP call.
type Exchange interface {
	// Reader streams the request's body. It may fail with a [fault.Error], which the guest then sees.
	io.Reader
	// Respond is called once, before any Write. The status is from 200 to 999, and the names and values
	// are well formed, but they are the guest's: hop-by-hop fields and Content-Length are unchecked.
	Respond(status int, header http.Header) error
	io.Writer
	Flush() error
	// Finish says that the body is whole. A call that ends without it has a broken body.
	Finish() error
	// End is Finish for a call that works on. Finish may still follow.
	End() error
}

const (
	// maxRead is the most that one read of the request's body returns.
	maxRead = 32 << 10
	// maxHead bounds a response's fields, each of which counts fieldOverhead bytes extra.
	maxHead       = 64 << 10
	fieldOverhead = 32
)

type exchangeState struct {
	responded bool
	// buffer is reused by every read: its content is copied to the guest before the next.
	buffer []byte
	// readErr is the end of the body, or what broke it.
	readErr error
}

type httpHost struct{ *Scope }

func (httpHost) policy() policy { return policy{blocks: true} }

var errNotHTTP = fault.New(fault.Precondition, "this call is not serving an HTTP request")

func (h httpHost) Read(_ context.Context, size uint32) (httpChunk, error) {
	if h.HTTP == nil {
		return httpChunk{}, errNotHTTP
	}
	state, n := &h.exchange, 0
	size = min(size, maxRead)
	if len(state.buffer) < int(size) {
		state.buffer = make([]byte, size)
	}
	for n == 0 && size > 0 && state.readErr == nil {
		n, state.readErr = h.HTTP.Read(state.buffer[:size])
	}
	end := errors.Is(state.readErr, io.EOF)
	if n == 0 && state.readErr != nil && !end {
		return httpChunk{}, exchangeFault(state.readErr, "the request's body broke off")
	}
	return httpChunk{Data: state.buffer[:n], End: end}, nil
}

func (h httpHost) Send(_ context.Context, part httpPart, flush bool) error {
	switch {
	case h.HTTP == nil:
		return errNotHTTP
	case part.Head.Some && h.exchange.responded:
		return fault.New(fault.Precondition, "the response's head was already sent; only the first part may have one")
	case !part.Head.Some && !h.exchange.responded:
		return fault.New(fault.Precondition, "the response has no head; the first part must have one")
	}
	var err error
	if part.Head.Some {
		var header http.Header
		if header, err = headerOf(part.Head.Value); err != nil {
			return err
		}
		h.exchange.responded = true
		err = h.HTTP.Respond(int(part.Head.Value.Status), header)
	}
	if err == nil && len(part.Body) > 0 {
		_, err = h.HTTP.Write(part.Body)
	}
	if err == nil && flush {
		err = h.HTTP.Flush()
	}
	return exchangeFault(err, "the response cannot be written; the client may have left")
}

func (h httpHost) End(context.Context) error {
	if h.HTTP == nil {
		return errNotHTTP
	}
	return exchangeFault(h.HTTP.End(), "the response cannot be ended; it has no head, or is short of its Content-Length, or the client has left")
}

func headerOf(head httpHead) (http.Header, error) {
	if head.Status < 200 || head.Status > 999 {
		return nil, fault.New(fault.Invalid, "the response's status is %d; it must be from 200 to 999", head.Status)
	}
	header, size := http.Header{}, 0
	for _, field := range head.Headers {
		if size += len(field.Name) + len(field.Value) + fieldOverhead; size > maxHead {
			return nil, fault.New(fault.Limit, "the response's headers are over %d KiB", maxHead>>10)
		}
		value := string(field.Value)
		if !httpguts.ValidHeaderFieldName(field.Name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fault.New(fault.Invalid, "the response header %.64q has a character that HTTP does not allow", field.Name)
		}
		header.Add(field.Name, value)
	}
	return header, nil
}

// exchangeFault keeps a connection's own error, which may name addresses, from the guest.
func exchangeFault(err error, message string) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fault.New(fault.Limit, "the request's body is over %d bytes", tooLarge.Limit)
	}
	return fault.New(fault.Precondition, "%s", message)
}
