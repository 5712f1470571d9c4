package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// smallBody is how much of a body of known length is always read before the call starts.
	smallBody = 64 << 10
	// maxArriving bounds the bytes of a tenant's large bodies that are not whole yet. Anyone can send those, so they
	// get only a part of the tenant's memory.
	maxArriving = 96 << 20
	// slowestByte is the least pace of a body that is being gathered, after its first stallTimeout: 16 KiB/s.
	slowestByte = time.Second / (16 << 10)
)

var errTooManyBodies = fault.New(fault.Unavailable, "too many large requests are arriving at once; try again")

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
	defer x.g.arrivals.leave(x)
	var body []byte
	for start := time.Now(); x.rest != nil; {
		if mayStream && (length < 0 || length > smallBody && len(body) >= smallBody) && x.takePlace() {
			break
		}
		if len(body) == cap(body) {
			// Room follows what has arrived, not what was announced. The spare byte is for the read that finds the end.
			room := int(min(int64(max(2*len(body), 4<<10)), most+1))
			if err := x.reserveForBody(room); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, room), body...)
		}
		due := min(stallTimeout, time.Until(start.Add(stallTimeout+time.Duration(len(body))*slowestByte)))
		n, err := x.receive(body[len(body):cap(body)], time.Now().Add(due))
		body = body[:len(body)+n]
		if x.meter != nil && x.meterContext.Err() != nil {
			return nil, x.refuseBody(context.Cause(x.meterContext))
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	x.gathered = bytes.NewReader(body)
	return body, nil
}

// reserveForBody raises what the tenant is charged for the body's buffer to the given size, if that is large.
func (x *exchange) reserveForBody(size int) error {
	if size <= smallBody+1 {
		return nil
	}
	if x.meter == nil {
		x.meterContext, x.meter = x.g.Calls.Meter(x.r.Context(), x.tenant)
		x.meter.OnShed(func() {
			x.stop(context.Cause(x.meterContext))
			x.Interrupt()
		})
	}
	x.g.arrivals.grow(x, size)
	err := context.Cause(x.meterContext)
	if err == nil {
		err = x.meter.Reserve(x.meterContext, int64(size-x.charged))
	}
	x.charged = size
	if err != nil {
		return x.refuseBody(err)
	}
	return nil
}

func (x *exchange) refuseBody(why error) error {
	x.broken = true
	x.g.Telemetry.Refused(x.tenant, telemetry.Capacity)
	return why
}

// arrivals keeps each tenant's large bodies that are not whole yet within maxArriving. It makes room by cutting those
// that have held the most for the longest, so a sender that stalls shuts out nobody but itself.
type arrivals struct {
	// mu guards byTenant.
	mu       sync.Mutex
	byTenant map[string]map[*exchange]*arrival
}

type arrival struct {
	bytes int
	since time.Time
}

// grow notes a body's new size. It may cut any of the tenant's bodies, this one included.
func (a *arrivals) grow(x *exchange, size int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byTenant == nil {
		a.byTenant = map[string]map[*exchange]*arrival{}
	}
	bodies := a.byTenant[x.tenant]
	if bodies == nil {
		bodies = map[*exchange]*arrival{}
		a.byTenant[x.tenant] = bodies
	}
	if bodies[x] == nil {
		bodies[x] = &arrival{since: time.Now()}
	}
	bodies[x].bytes = size
	for {
		worst, total := worstArrival(bodies, time.Now())
		if total <= maxArriving {
			return
		}
		delete(bodies, worst)
		worst.meter.Shed(errTooManyBodies)
	}
}

func worstArrival(bodies map[*exchange]*arrival, now time.Time) (worst *exchange, total int) {
	highest := -1.0
	for x, body := range bodies {
		total += body.bytes
		if cost := float64(body.bytes) * now.Sub(body.since).Seconds(); cost > highest {
			worst, highest = x, cost
		}
	}
	return worst, total
}

func (a *arrivals) leave(x *exchange) {
	if x.meter == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.byTenant[x.tenant], x)
	if len(a.byTenant[x.tenant]) == 0 {
		delete(a.byTenant, x.tenant)
	}
}
