package bindings

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/kilnhost/kiln/internal/meter"
)

// maxCodings bounds the codings of a body that is decoded.
const maxCodings = 3

// coding is a Content-Encoding.
type coding struct {
	open func(*bufio.Reader) (io.Reader, error)
	// memory is the most that its decoder holds.
	memory int64
}

var gzipCoding = coding{func(r *bufio.Reader) (io.Reader, error) { return gzip.NewReader(r) }, 128 << 10}

var codings = map[string]coding{
	"gzip":    gzipCoding,
	"x-gzip":  gzipCoding,
	"deflate": {openDeflate, 128 << 10},
	"br":      {func(r *bufio.Reader) (io.Reader, error) { return brotli.NewReader(r), nil }, 20 << 20},
	"zstd": {func(r *bufio.Reader) (io.Reader, error) {
		// With a concurrency of one, the decoder starts no goroutine and needs no Close.
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
	}, 20 << 20},
}

// openDeflate also takes a stream with no zlib header, as browsers and Node do.
func openDeflate(r *bufio.Reader) (io.Reader, error) {
	const zlibMethod = 8
	if first, err := r.Peek(1); err == nil && first[0]&0x0f != zlibMethod {
		return flate.NewReader(r), nil
	}
	return zlib.NewReader(r)
}

// takeCodings returns the codings of a response in the order in which they are undone, and makes its head that of the
// decoded body. A response with no body, or with a coding that is not known, is left as it is.
func takeCodings(response *http.Response) (found []coding) {
	names := strings.Split(strings.Join(response.Header.Values("Content-Encoding"), ","), ",")
	if len(names) > maxCodings || response.ContentLength == 0 || response.Request.Method == http.MethodHead {
		return nil
	}
	for _, name := range slices.Backward(names) {
		next, known := codings[strings.ToLower(strings.TrimSpace(name))]
		if !known {
			return nil
		}
		found = append(found, next)
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	response.ContentLength = -1
	return found
}

// decode charges the call for each decoder. Its error is io.EOF for a body that turns out to be empty.
func (t *transfer) decode(body io.Reader, codings []coding) (io.Reader, error) {
	for _, next := range codings {
		if err := meter.From(t.ctx).Reserve(t.ctx, next.memory); err != nil {
			return nil, err
		}
		t.reserved += next.memory
		buffered := bufio.NewReader(body)
		_, err := buffered.Peek(1)
		if err == nil {
			body, err = next.open(buffered)
		}
		if err != nil {
			return nil, err
		}
	}
	return body, nil
}
