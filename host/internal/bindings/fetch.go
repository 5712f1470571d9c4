package bindings

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// maxFetchPiece bounds a whole body, and each piece of a streamed one.
	maxFetchPiece = 1 << 20
	maxFetchURL   = 64 << 10
)

type fetchHost struct{ *Scope }

func (fetchHost) policy() policy { return policy{blocks: true} }

func (h fetchHost) Start(ctx context.Context, from fetchRequest) (uint32, error) {
	if h.Outside.Reach == nil {
		return 0, fault.New(fault.NotConfigured, "outbound HTTP needs a host; run this program with `kiln deploy`")
	}
	if h.Permit != nil {
		if err := h.Permit(""); err != nil {
			return 0, err
		}
	}
	request, size, err := from.request()
	if err != nil {
		return 0, err
	}
	if h.Outside.moved == nil {
		h.Outside.moved = make(chan struct{}, 1)
	}
	reserved := from.heldBytes()
	if err := meter.From(ctx).Reserve(ctx, reserved); err != nil {
		return 0, err
	}
	t := newTransfer(ctx, h.Outside.moved)
	t.reserved, t.decodes = reserved, h.Outside.DecodesBodies
	handle, err := h.handles.add(t)
	if err != nil {
		return 0, err
	}
	t.egress, t.headSize = &h.Egress, size
	t.begin(h.Outside.Reach.Fetch, request, from.Streamed.Some && from.Streamed.Value != 0)
	return handle, nil
}

// heldBytes is about the most memory that a request takes until it is closed.
func (from fetchRequest) heldBytes() int64 {
	// Its connection's buffers and goroutines, both heads, and a few pieces of the response.
	const connection = 384 << 10
	if from.Streamed.Some {
		return connection + 2*maxFetchPiece
	}
	return connection + int64(len(from.Body))
}

// request also returns the size of the head.
func (from fetchRequest) request() (*http.Request, int, error) {
	switch {
	case len(from.Body) > maxFetchPiece:
		return nil, 0, fault.New(fault.Limit, "a body of over %d bytes must be streamed", maxFetchPiece)
	case len(from.URL)+len(from.Method) > maxFetchURL:
		return nil, 0, fault.New(fault.Limit, "the URL is over %d KiB", maxFetchURL>>10)
	case from.Streamed.Some && (len(from.Body) > 0 || from.Streamed.Value < -1):
		return nil, 0, fault.New(fault.Invalid, "a streamed body goes through write, and has a length of -1 or more")
	}
	request, err := http.NewRequest(from.Method, "", bytes.NewReader(from.Body))
	if err == nil {
		request.URL, err = parseTarget(from.URL)
	}
	if err != nil {
		return nil, 0, fault.New(fault.Invalid, "%.300v", err)
	}
	if request.Header, err = requestHeaderOf(from.Headers); err != nil {
		return nil, 0, err
	}
	if request.Host = request.Header.Get("Host"); !httpguts.ValidHostHeader(request.Host) {
		return nil, 0, fault.New(fault.Invalid, "the Host header %.80q is not a host", request.Host)
	}
	// The connection is the host's.
	for _, name := range []string{"Host", "Connection", "Keep-Alive", "Proxy-Connection", "Transfer-Encoding", "Upgrade", "Content-Length", "Trailer", "Expect"} {
		delete(request.Header, name)
	}
	if from.Streamed.Some {
		request.ContentLength = from.Streamed.Value
	}
	size := len(from.Method) + len(from.URL)
	for _, field := range from.Headers {
		size += len(field.Name) + len(field.Value) + len(": \r\n")
	}
	return request, size, nil
}

func requestHeaderOf(fields []httpField) (http.Header, error) {
	header, err := headerOf(httpHead{Status: http.StatusOK, Headers: fields})
	if refusal := fault.From(err); refusal != nil {
		return nil, fault.New(refusal.Code, "the request's headers are over %d KiB, or have a character that HTTP does not allow", maxHead>>10)
	}
	return header, nil
}

func (h fetchHost) Write(_ context.Context, handle uint32, piece httpChunk) (bool, error) {
	t, err := lookUp[*transfer](&h.handles, handle)
	if err != nil {
		return false, err
	}
	if len(piece.Data) > maxFetchPiece {
		return false, fault.New(fault.Limit, "a piece of a body is %d bytes at most", maxFetchPiece)
	}
	return t.offer(piece)
}

func (h fetchHost) Head(_ context.Context, handle uint32) (none abi.Option[fetchResponse], err error) {
	t, err := lookUp[*transfer](&h.handles, handle)
	if err != nil {
		return none, err
	}
	select {
	case <-t.answered:
	default:
		return none, nil
	}
	if t.failure != nil {
		return none, t.failure
	}
	return abi.Option[fetchResponse]{Value: t.response, Some: true}, nil
}

func (h fetchHost) Read(_ context.Context, handle uint32) (none abi.Option[httpChunk], err error) {
	t, err := lookUp[*transfer](&h.handles, handle)
	if err != nil {
		return none, err
	}
	select {
	case data, more := <-t.incoming:
		if !more && t.end != io.EOF { //nolint:errorlint // A reader returns io.EOF itself.
			return none, cmp.Or(t.failure, error(fault.New(fault.Precondition, "the response's body broke off, or does not match its Content-Encoding")))
		}
		return abi.Option[httpChunk]{Value: httpChunk{Data: data, End: !more}, Some: true}, nil
	default:
		return none, nil
	}
}

func (h fetchHost) Poll(ctx context.Context, patience time.Duration) error {
	select {
	case <-h.Outside.moved:
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return nil
}

func (h fetchHost) Close(_ context.Context, handle uint32) error {
	t, err := take[*transfer](&h.handles, handle)
	if err != nil {
		return err
	}
	return t.Close()
}
