package gateway

// A call that waits for its client holds an instance, so only a few calls may: those that get a place.
// Without one, a request's body is gathered before its call starts, and a response that backs up is cut.

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/host/internal/call"
)

const (
	// smallResponse is how much of a response the connection's buffers always take.
	smallResponse = 16 << 10
	// maxPlaces bounds a tenant's places, which are also a quarter of its calls at most.
	maxPlaces = 64
	// writeGrace is how long a response may wait for its client, in all, without a place.
	writeGrace = 2 * time.Second
)

// takePlace reports whether the call may wait for its client.
func (x *exchange) takePlace() bool {
	if !x.placed {
		calls := cmp.Or(int(x.g.Roster.Get(x.tenant).Quota.ConcurrentCalls), math.MaxInt)
		hostPlaces := math.MaxInt // The memory budget bounds them.
		if most := x.g.MaxRequests; most > 0 {
			calls, hostPlaces = min(calls, most), max(most/2, 1)
		}
		x.placed = x.g.places.Take(x.tenant, 1, min(max(calls/4, 1), maxPlaces), hostPlaces)
	}
	return x.placed
}

// receive reads from the connection. It leaves no deadline behind after a success, because HTTP/2
// enforces one even between reads.
func (x *exchange) receive(p []byte, deadline time.Time) (int, error) {
	controller := http.NewResponseController(x.w)
	_ = controller.SetReadDeadline(deadline)
	n, err := x.rest.Read(p)
	if errors.Is(err, io.EOF) {
		x.rest = nil
	} else if err != nil {
		x.broken = true
		return n, fmt.Errorf("%w: %w", errBrokenRequest, err)
	}
	_ = controller.SetReadDeadline(time.Time{})
	return n, err
}

// transmit runs a write to the connection, and stops the call if that fails.
func (x *exchange) transmit(write func() error) error {
	controller := http.NewResponseController(x.w)
	_ = controller.SetWriteDeadline(x.nextDeadline())
	if x.written > smallResponse && !x.placed {
		start, decided := time.Now(), make(chan struct{})
		backedUp := time.AfterFunc(writeGrace-x.waited, func() {
			defer close(decided)
			if !x.takePlace() {
				_ = controller.SetWriteDeadline(time.Unix(1, 0))
			}
		})
		defer func() {
			if x.waited += time.Since(start); !backedUp.Stop() {
				<-decided
			}
		}()
	}
	if err := write(); err != nil {
		x.stop(call.ErrClientLeft)
		return call.ErrClientLeft
	}
	_ = controller.SetWriteDeadline(time.Time{})
	return nil
}
