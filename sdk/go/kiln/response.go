package kiln

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

const (
	// bufferSize is the most that a response holds back. One that fits goes out with the handler's
	// return, and gets a Content-Length.
	bufferSize = 32 << 10
	// maxPart is the most that goes to the host at once.
	maxPart = 256 << 10
)

var errResponseEnded = errors.New("kiln: the response was written to after its handler returned")

// response is an [http.ResponseWriter] that follows the rules of net/http's own.
type response struct {
	header http.Header
	// head is set for a HEAD request, whose body is measured and sniffed but not sent.
	head bool

	// status is 0 until WriteHeader, which also fixes the fields that will be sent.
	status int
	fields []raw.HTTPField
	// sniff and measure are set if Content-Type and Content-Length are left to us.
	sniff, measure bool
	// declared is the handler's own Content-Length, or -1.
	declared, written int64

	buffer       []byte
	sent, closed bool
	err          error
}

func (w *response) Header() http.Header { return w.header }

func (w *response) WriteHeader(status int) {
	if status < 100 || status > 999 {
		panic(fmt.Sprintf("invalid WriteHeader code %v", status))
	}
	if w.status != 0 || status < 200 {
		return
	}
	w.status = status

	length := w.header.Get("Content-Length")
	if n, err := strconv.ParseUint(length, 10, 63); err == nil {
		w.declared = int64(n)
	} else if length != "" {
		w.header.Del("Content-Length")
	}
	_, typed := w.header["Content-Type"]
	_, sized := w.header["Content-Length"]
	w.sniff = !typed && w.header.Get("Content-Encoding") == ""
	w.measure = !sized && w.allowsBody() && w.header.Get("Transfer-Encoding") == ""

	w.fields = make([]raw.HTTPField, 0, len(w.header)+2)
	for name, values := range w.header {
		if name == "" || strings.ContainsFunc(name, notInToken) {
			continue
		}
		for _, value := range values {
			w.add(name, value)
		}
	}
}

func notInToken(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}

// add appends a field. Line breaks and other control characters in its value become spaces.
func (w *response) add(name, value string) {
	line := []byte(value)
	for i, b := range line {
		if b < ' ' && b != '\t' || b == 0x7f {
			line[i] = ' '
		}
	}
	w.fields = append(w.fields, raw.HTTPField{Name: name, Value: line})
}

func (w *response) allowsBody() bool {
	return w.status != http.StatusNoContent && w.status != http.StatusNotModified
}

func (w *response) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	switch {
	case w.closed:
		return 0, errResponseEnded
	case w.err != nil, len(p) == 0:
		return 0, w.err
	case !w.allowsBody():
		return 0, http.ErrBodyNotAllowed
	case w.declared >= 0 && w.written+int64(len(p)) > w.declared:
		return 0, http.ErrContentLength
	}
	w.written += int64(len(p))

	kept := min(len(p), bufferSize-len(w.buffer))
	w.buffer = append(w.buffer, p[:kept]...)
	if kept == len(p) || w.head {
		return len(p), nil
	}
	w.send(w.buffer, false)
	w.buffer = w.buffer[:0]
	for part := range slices.Chunk(p[kept:], maxPart) {
		w.send(part, false)
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

// Flush implements [http.Flusher].
func (w *response) Flush() { _ = w.FlushError() }

// FlushError is what [http.ResponseController.Flush] calls.
func (w *response) FlushError() error {
	if w.closed {
		return errResponseEnded
	}
	w.WriteHeader(http.StatusOK)
	w.send(w.buffer, true)
	w.buffer = w.buffer[:0]
	return w.err
}

// EnableFullDuplex is what [http.ResponseController] calls. A handler may always read after it writes.
func (w *response) EnableFullDuplex() error { return nil }

func (w *response) send(body []byte, flush bool) {
	if w.err == nil {
		w.err = raw.HTTPSend(w.part(body), flush)
	}
}

// part puts the head before the first piece of the body.
func (w *response) part(body []byte) raw.HTTPPart {
	var part raw.HTTPPart
	if !w.sent {
		if w.sniff && len(body) > 0 {
			w.add("Content-Type", http.DetectContentType(body))
		}
		part.Head, w.sent = raw.Some(raw.HTTPHead{Status: uint16(w.status), Headers: w.fields}), true
	}
	if !w.head {
		part.Body = body
	}
	return part
}

// finish returns the last part, or why the response is not whole.
func (w *response) finish() (raw.HTTPPart, error) {
	w.WriteHeader(http.StatusOK)
	if w.err != nil {
		return raw.HTTPPart{}, fmt.Errorf("sending the response: %w", w.err)
	}
	if w.written < w.declared && w.allowsBody() && !w.head {
		return raw.HTTPPart{}, fmt.Errorf("the handler set Content-Length to %d and wrote %d bytes", w.declared, w.written)
	}
	if w.measure && !w.sent && (w.written > 0 || !w.head) {
		w.add("Content-Length", strconv.FormatInt(w.written, 10))
	}
	return w.part(w.buffer), nil
}
