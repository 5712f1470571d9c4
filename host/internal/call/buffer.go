package call

import (
	"bytes"
	"errors"
	"net/http"
	"time"
)

var errTooLarge = errors.New("the output is larger than the limit")

// boundedBuffer collects a call's output. Past its bound it stops the call, since a guest may well
// ignore a failed write.
type boundedBuffer struct {
	bytes      []byte
	most       int
	stop       func(error)
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.overflowed = b.overflowed || len(b.bytes)+len(p) > b.most; b.overflowed {
		b.stop(errTooLarge)
		return 0, errTooLarge
	}
	b.bytes = append(b.bytes, p...)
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
func (*bufferedExchange) SetDeadline(time.Time) {}
