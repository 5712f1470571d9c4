package bindings

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"

	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

// transfer is one outbound request. It runs beside the guest, and holds a piece or two of each body.
type transfer struct {
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	moved   chan<- struct{}
	// reserved is what the call's meter has been charged.
	reserved int64
	// decodes is [Outside.DecodesBodies].
	decodes bool

	// outgoing carries a streamed body. It is nil once the guest has ended that, or if there is none.
	outgoing chan httpChunk
	// deaf is set when the server takes no more of it.
	deaf atomic.Bool

	// answered is closed when response or failure is set.
	answered chan struct{}
	response fetchResponse
	failure  error
	// incoming is closed when end says why.
	incoming chan []byte
	end      error

	// sent is what has left, which Close adds to egress.
	sent     atomic.Int64
	headSize int
	egress   *int64
}

func newTransfer(ctx context.Context, moved chan<- struct{}) *transfer {
	t := &transfer{moved: moved, answered: make(chan struct{}), incoming: make(chan []byte, 2)}
	t.ctx, t.stop = context.WithCancel(ctx)
	return t
}

func (t *transfer) signal() {
	select {
	case t.moved <- struct{}{}:
	default:
	}
}

func (t *transfer) begin(send func(*http.Request) (*http.Response, error), request *http.Request, streamed bool) {
	whole := request.ContentLength
	if streamed {
		t.outgoing = make(chan httpChunk, 1)
		request.Body, request.GetBody, whole = &upload{transfer: t, pieces: t.outgoing}, nil, 0
	}
	// A request that is refused, or that finds no server, has sent nothing.
	trace := &httptrace.ClientTrace{WroteHeaders: func() { t.sent.Add(int64(t.headSize) + whole) }}
	request = request.WithContext(httptrace.WithClientTrace(t.ctx, trace))
	t.running.Go(func() {
		defer t.signal()
		defer close(t.incoming)
		response, err := send(request)
		if t.failure = err; err != nil {
			t.deaf.Store(true)
			close(t.answered)
			return
		}
		defer response.Body.Close()
		var codings []coding
		if t.decodes {
			codings = takeCodings(response)
		}
		t.response = fetchResponse{Status: uint16(response.StatusCode), Proto: response.Proto, ContentLength: response.ContentLength}
		for name, values := range response.Header {
			for _, value := range values {
				t.response.Headers = append(t.response.Headers, httpField{Name: name, Value: []byte(value)})
			}
		}
		close(t.answered)
		t.signal()
		// The body of a 101 is the bare connection, whose reads no context ends.
		defer context.AfterFunc(t.ctx, func() { _ = response.Body.Close() })()
		var body io.Reader
		if body, t.end = t.decode(response.Body, codings); t.end == nil {
			t.end = t.download(body)
		}
	})
}

func (t *transfer) download(body io.Reader) (err error) {
	for buffer := make([]byte, maxRead); err == nil; {
		var n int
		if n, err = body.Read(buffer); n == 0 {
			continue
		}
		select {
		case t.incoming <- bytes.Clone(buffer[:n]):
			t.signal()
		case <-t.ctx.Done():
			return t.ctx.Err()
		}
	}
	return err
}

func (t *transfer) offer(piece httpChunk) (taken bool, err error) {
	if t.outgoing == nil || t.deaf.Load() {
		return false, fault.New(fault.Precondition, "the request takes no more of a body")
	}
	select {
	case t.outgoing <- piece:
		if piece.End {
			t.outgoing = nil
		}
		return true, nil
	default:
		return false, nil
	}
}

// Close cuts a body that the guest has not ended, so the server cannot take it for a whole one.
func (t *transfer) Close() error {
	t.stop()
	t.running.Wait()
	meter.From(t.ctx).Release(t.reserved)
	if t.egress != nil {
		*t.egress += t.sent.Load()
	}
	return nil
}

// upload is the transport's end of a streamed body.
type upload struct {
	transfer *transfer
	pieces   <-chan httpChunk
	piece    httpChunk
}

func (u *upload) Read(p []byte) (int, error) {
	for t := u.transfer; len(u.piece.Data) == 0; t.signal() {
		if u.piece.End {
			return 0, io.EOF
		}
		select {
		case u.piece = <-u.pieces:
		case <-t.ctx.Done():
			return 0, t.ctx.Err()
		}
	}
	n := copy(p, u.piece.Data)
	u.piece.Data = u.piece.Data[n:]
	u.transfer.sent.Add(int64(n))
	return n, nil
}

func (u *upload) Close() error {
	u.transfer.deaf.Store(true)
	u.transfer.signal()
	return nil
}
