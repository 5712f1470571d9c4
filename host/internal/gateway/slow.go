package gateway

// A call that waits for its client holds an instance, so only a few calls may: those that get a place.
// Without one, a request's body is gathered before its call starts, and a response that backs up is cut.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// smallBody is how much of a body of known length is always read before the call starts.
	smallBody = 64 << 10
	// smallResponse is how much of a response the connection's buffers always take.
	smallResponse = 16 << 10
	// maxPlaces bounds a tenant's places, which are also a quarter of its calls at most.
	maxPlaces = 64
	// writeGrace is how long a response may wait for its client, in all, without a place.
	writeGrace = 2 * time.Second
	// tenantGathers and hostGathers bound the bytes of gathered bodies, beyond the first smallBody of each.
	tenantGathers, hostGathers = 96 << 20, 256 << 20
	// slowestByte is the least pace of a body that is being gathered, after its first stallTimeout: 16 KiB/s.
	slowestByte = time.Second / (16 << 10)
)

var errTooManyBodies = fault.New(fault.Unavailable, "too many large requests are arriving at once; try again")

// takePlace reports whether the call may wait for its client.
func (x *exchange) takePlace() bool {
	if !x.placed {
		calls := min(x.g.MaxRequests, cmp.Or(int(x.g.Roster.Get(x.tenant).Quota.ConcurrentCalls), x.g.MaxRequests))
		x.placed = x.g.places.Take(x.tenant, 1, min(max(calls/4, 1), maxPlaces), max(x.g.MaxRequests/2, 1))
	}
	return x.placed
}

// gather reads the body into memory until it ends or, if it may stream, until the call has a place. It
// returns what it has read, which the call reads first.
func (x *exchange) gather(limit int64, mayStream bool) ([]byte, error) {
	length := x.r.ContentLength
	switch {
	case length > limit:
		return nil, &http.MaxBytesError{Limit: limit}
	case length == 0:
		x.gathered = http.NoBody
		return nil, nil
	}
	x.rest = http.MaxBytesReader(x.w.ResponseWriter, x.r.Body, limit)
	most := limit
	if length > 0 {
		most = length
	}
	var body []byte
	for start := time.Now(); x.rest != nil; {
		if mayStream && (length < 0 || length > smallBody && len(body) >= smallBody) && x.takePlace() {
			break
		}
		if len(body) == cap(body) {
			// Room follows what has arrived, not what was announced. The spare byte is for the read that finds the end.
			room := int(min(int64(max(2*len(body), 4<<10)), most+1))
			if more := room - smallBody - 1 - x.charged; more > 0 {
				if !x.g.gathering.Take(x.tenant, more, tenantGathers, hostGathers) {
					x.g.Telemetry.Refused(x.tenant, telemetry.Capacity)
					return nil, errTooManyBodies
				}
				x.charged += more
			}
			body = append(make([]byte, 0, room), body...)
		}
		due := min(stallTimeout, time.Until(start.Add(stallTimeout+time.Duration(len(body))*slowestByte)))
		n, err := x.receive(body[len(body):cap(body)], time.Now().Add(due))
		if body = body[:len(body)+n]; err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	x.gathered = bytes.NewReader(body)
	return body, nil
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
