package call

import (
	"bytes"
	"errors"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/runtime"
)

var errTooLarge = errors.New("the output is larger than the limit")

// boundedBuffer collects a call's output. Past its bound it stops the call, since a guest may well
// ignore a failed write.
type boundedBuffer struct {
	bytes      []byte
	most       int
	stop       func(error)
	overflowed bool
	// memory pays for the buffer as it grows. It is nil if its whole size has been reserved.
	memory *runtime.Account
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.overflowed = b.overflowed || len(b.bytes)+len(p) > b.most; b.overflowed {
		b.stop(errTooLarge)
		return 0, errTooLarge
	}
	before := cap(b.bytes)
	b.bytes = append(b.bytes, p...)
	if b.memory != nil && cap(b.bytes) > before {
		b.memory.Charge(int64(cap(b.bytes) - before))
	}
	return len(p), nil
}

// bufferedExchange is an [Exchange] with both bodies in memory.
type bufferedExchange struct {
	*bytes.Reader
	boundedBuffer
	status int
	header http.Header
}

func (x *bufferedExchange) Respond(status int, header http.Header) error {
	x.status, x.header = status, header
	return nil
}

func (*bufferedExchange) Flush() error          { return nil }
func (*bufferedExchange) Finish() error         { return nil }
func (*bufferedExchange) Interrupt()            {}
func (*bufferedExchange) SetDeadline(time.Time) {}

// End does nothing, since no client waits for the response.
func (*bufferedExchange) End() error { return nil }
