package kiln

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Transport sends HTTP requests through the host, to the hosts in the manifest's allow_hosts.
// [http.DefaultTransport] and its clones already use it. Give it to a library that would make an
// [http.Transport] from nothing, since a plugin has no sockets.
//
// Bodies stream, and goroutines' requests overlap. A request ends with the call that made it.
var Transport http.RoundTripper = transport{}

const (
	// wholeBody is the largest body that goes to the host with its head, so that the host can send it again
	// if a kept connection turns out to be closed.
	wholeBody = 256 << 10
	// uploadPiece is the most of a larger one that goes at once.
	uploadPiece = 64 << 10
	// longestPoll is the longest that other goroutines stand still while one waits for a server.
	longestPoll = 250 * time.Millisecond
)

var errFetchEnded = errors.New("kiln: the response's body is closed, or its call has ended")

type transport struct{}

func (transport) RoundTrip(r *http.Request) (*http.Response, error) {
	request, err := requestOf(r)
	f := &fetch{request: r, call: guest.Current()}
	if err == nil {
		f.handle, err = guest.Ask(r.Context(), func() (uint32, error) { return raw.FetchStart(request) })
	}
	if err == nil && request.Streamed.Some {
		go f.upload()
	} else if r.Body != nil {
		_ = r.Body.Close()
	}
	if err != nil {
		return nil, err
	}
	var head raw.Option[raw.FetchResponse]
	if err := f.await(func() (ready bool, err error) {
		head, err = raw.FetchHead(f.handle)
		return head.Some, err
	}); err != nil {
		f.end(err)
		return nil, err
	}
	status := int(head.Value.Status)
	response := &http.Response{
		StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)), Proto: head.Value.Proto,
		Header: headerOf(head.Value.Headers), ContentLength: head.Value.ContentLength, Body: f, Request: r,
	}
	response.ProtoMajor, response.ProtoMinor, _ = http.ParseHTTPVersion(response.Proto)
	if response.ContentLength == 0 && !request.Streamed.Some { // Callers often leave an empty body unclosed.
		f.end(io.EOF)
		response.Body = http.NoBody
	}
	return response, nil
}

func requestOf(r *http.Request) (raw.FetchRequest, error) {
	request := raw.FetchRequest{Method: r.Method, URL: r.URL.String()}
	for name, values := range r.Header {
		for _, value := range values {
			if name != "Host" {
				request.Headers = append(request.Headers, raw.HTTPField{Name: name, Value: []byte(value)})
			}
		}
	}
	if r.Host != "" && r.Host != r.URL.Host {
		request.Headers = append(request.Headers, raw.HTTPField{Name: "Host", Value: []byte(r.Host)})
	}
	switch {
	case r.Body == nil || r.Body == http.NoBody:
	case r.ContentLength <= 0:
		request.Streamed = raw.Some[int64](-1)
	case r.ContentLength > wholeBody:
		request.Streamed = raw.Some(r.ContentLength)
	default:
		var err error
		if request.Body, err = io.ReadAll(io.LimitReader(r.Body, r.ContentLength+1)); err != nil {
			return request, err
		}
		if int64(len(request.Body)) != r.ContentLength {
			return request, fmt.Errorf("kiln: the request's body does not have its ContentLength of %d bytes", r.ContentLength)
		}
	}
	return request, nil
}

// fetch is a request under way, and its response's body.
type fetch struct {
	request *http.Request
	// call ends with the call. After that, the handle may name another call's request.
	call     context.Context
	handle   uint32
	buffered []byte
	// err is set when the handle has been freed.
	err error
}

// polls counts the times that the plugin has waited for the host.
var polls int

// await repeats try until it is ready. A wait in the host stops every goroutine, so it comes only after
// the others have had a turn and none of them has waited, and it is short for as long as the answer may
// be near.
func (f *fetch) await(try func() (ready bool, err error)) error {
	ctx := f.request.Context()
	for start := time.Now(); ; {
		switch {
		case f.err != nil:
			return f.err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case f.call.Err() != nil:
			return errFetchEnded
		}
		seen := polls
		if ready, err := try(); ready || err != nil {
			return err
		}
		if runtime.Gosched(); polls != seen || f.err != nil || ctx.Err() != nil {
			continue
		}
		patience := min(time.Millisecond+time.Since(start)/8, longestPoll)
		if deadline, ok := ctx.Deadline(); ok {
			patience = min(patience, time.Until(deadline))
		}
		polls++
		if err := raw.FetchPoll(patience); err != nil {
			return err
		}
	}
}

// upload runs beside the wait for the response, since a server may answer before it has read everything.
func (f *fetch) upload() {
	defer f.request.Body.Close()
	for buffer := make([]byte, uploadPiece); ; {
		n, err := f.request.Body.Read(buffer)
		piece := raw.HTTPChunk{Data: buffer[:n], End: err == io.EOF}
		if err != nil && !piece.End {
			f.end(fmt.Errorf("reading the request's body: %w", err))
			return
		}
		// If the server has stopped listening, the response says why.
		if f.await(func() (bool, error) { return raw.FetchWrite(f.handle, piece) }) != nil || piece.End {
			return
		}
	}
}

func (f *fetch) Read(p []byte) (int, error) {
	for len(f.buffered) == 0 && len(p) > 0 {
		var piece raw.Option[raw.HTTPChunk]
		err := f.await(func() (ready bool, err error) {
			piece, err = raw.FetchRead(f.handle)
			return piece.Some, err
		})
		if f.buffered = piece.Value.Data; piece.Value.End {
			f.end(io.EOF)
		} else if err != nil {
			f.end(err)
			return 0, err
		}
	}
	n := copy(p, f.buffered)
	f.buffered = f.buffered[n:]
	return n, nil
}

func (f *fetch) Close() error {
	f.end(errFetchEnded)
	f.buffered = nil
	return nil
}

func (f *fetch) end(why error) {
	if f.err != nil {
		return
	}
	if f.err = why; f.call.Err() == nil {
		_ = raw.FetchClose(f.handle) // It fails only if the call has ended, which frees the handle too.
	}
}
