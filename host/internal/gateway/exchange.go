package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/host/internal/stall"
)

const (
	// stallTimeout is how long a client may take over one read or write.
	stallTimeout = 30 * time.Second
	maxHeadBytes = 64 << 10
	// smallBuffer is how much of a body the server holds back until a flush.
	smallBuffer = 2 << 10
)

var errBrokenRequest = errors.New("the request body broke off or stalled")

// exchange is one request's body and response, as the call sees them.
type exchange struct {
	g      *gateway
	tenant string
	w      *response
	r      *http.Request
	// version is held for as long as the exchange has users: the handler, and a call that runs aside.
	version *catalog.Version
	users   atomic.Int32
	stop    context.CancelCauseFunc
	// unfollow is for [exchange.follow], and whole for [exchange.outliveClient].
	unfollow func() bool
	whole    atomic.Bool
	// release is set for a call that runs aside. Once it is closed, w and r's body are no longer the call's.
	release chan struct{}
	// mu guards released.
	mu       sync.Mutex
	released bool
	// deadline is the call's. No read or write waits past it.
	deadline time.Time
	// amend, if set, has the last word on the response's headers.
	amend func(http.Header)

	// gathered is the start of the body, and rest reads from the connection until the body has ended.
	gathered, rest io.Reader
	broken         bool
	unwatch        func()
	// placed says that the call may wait for its client.
	placed bool
	// meter is charged for a large body that is gathered, and is nil without one.
	meter        *quota.Meter
	meterContext context.Context
	charged      int
	interrupted  atomic.Bool

	responded, finished bool
	bodyAllowed         bool
	// owed is what Content-Length still promises, or -1 without that header.
	owed    int64
	written int64
	// waited is how long writes have taken.
	waited time.Duration
}

func (x *exchange) openBody(ctx context.Context, limit int64) error {
	if _, err := x.gather(limit, true); err != nil || x.rest == nil {
		return err
	}
	// It fails only for HTTP/2, which is always full duplex.
	_ = http.NewResponseController(x.w).EnableFullDuplex()
	x.unwatch = watchForHangUp(ctx, func() {
		if !x.whole.Load() {
			x.stop(call.ErrClientLeft)
		}
	})
	return nil
}

// unread reports whether the client may have more of the body to send.
func (x *exchange) unread() bool { return x.rest != nil || x.gathered == nil && x.r.ContentLength != 0 }

// leave frees what the exchange holds, once its last user has called it.
func (x *exchange) leave() {
	if x.users.Add(-1) > 0 {
		return
	}
	x.unfollow()
	defer x.stop(nil)
	if x.version != nil {
		x.version.Release()
	}
	if x.unwatch != nil {
		x.unwatch()
	}
	if x.placed {
		x.g.places.Give(x.tenant, 1)
	}
	if x.meter != nil {
		x.meter.Close()
	}
}

// Interrupt implements call.Exchange.
func (x *exchange) Interrupt() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.released {
		x.interrupted.Store(true)
		stall.Interrupt(x.w.ResponseWriter)
	}
}

// SetDeadline implements call.Exchange.
func (x *exchange) SetDeadline(deadline time.Time) { x.deadline = deadline }

func (x *exchange) nextDeadline() time.Time {
	if x.interrupted.Load() {
		return time.Now()
	}
	if stalled := time.Now().Add(stallTimeout); x.deadline.IsZero() || stalled.Before(x.deadline) {
		return stalled
	}
	return x.deadline
}

// Read stops the call on any error, so a handler never acts on part of a body as if it were whole.
func (x *exchange) Read(p []byte) (int, error) {
	if n, err := x.gathered.Read(p); n > 0 || x.rest == nil {
		return n, err
	}
	n, err := x.receive(p, x.nextDeadline())
	if x.broken {
		x.stop(err)
	}
	x.releaseIfDone()
	return n, err
}

func (x *exchange) Respond(status int, header http.Header) error {
	if x.responded {
		return errors.New("the response has already begun")
	}
	if err := checkHead(status, header); err != nil {
		return err
	}
	x.owed = -1
	if lengths := header["Content-Length"]; len(lengths) > 0 {
		length, err := strconv.ParseUint(lengths[0], 10, 63)
		if err != nil || len(lengths) > 1 {
			return fmt.Errorf("the response's Content-Length %.40q is not one number", lengths)
		}
		x.owed = int64(length)
	}
	out := x.w.Header()
	out["Content-Type"] = nil // The server would guess one.
	for name, values := range header {
		switch name {
		case "Connection", "Keep-Alive", "Transfer-Encoding", "Upgrade": // The connection is the gateway's.
		default:
			out[name] = values
		}
	}
	if x.rest != nil && x.r.ProtoMajor == 1 {
		// If a full-duplex handler leaves some of the body unread, net/http breaks the connection's next request.
		out.Set("Connection", "close")
	}
	if x.amend != nil {
		x.amend(out)
	}
	x.w.WriteHeader(status)
	x.responded = true
	x.bodyAllowed = x.r.Method != http.MethodHead && status != http.StatusNoContent && status != http.StatusNotModified
	return nil
}

func checkHead(status int, header http.Header) error {
	if status < 200 || status > 999 {
		return fmt.Errorf("the response's status is %d; it must be from 200 to 999", status)
	}
	size := 0
	for name, values := range header {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return fmt.Errorf("the response header %.80q has a character that HTTP forbids, such as a line break", name)
			}
			size += len(name) + len(value) + len(": \r\n")
		}
	}
	if size > maxHeadBytes {
		return fmt.Errorf("the response's headers take %d bytes; the limit is %d", size, maxHeadBytes)
	}
	return nil
}

func (x *exchange) Write(p []byte) (n int, err error) {
	switch {
	case !x.responded || x.finished:
		return 0, errors.New("the response has not begun, or has ended")
	case !x.bodyAllowed:
		return len(p), nil
	case x.owed >= 0 && int64(len(p)) > x.owed:
		return 0, errors.New("the response's body is longer than its Content-Length")
	case x.owed >= 0:
		x.owed -= int64(len(p))
	}
	if x.owed == 0 && x.written+int64(len(p)) > smallBuffer {
		x.outliveClient() // So much leaves without a flush.
	}
	x.written += int64(len(p))
	err = x.transmit(func() error {
		n, err = x.w.Write(p)
		return err
	})
	return n, err
}

func (x *exchange) Flush() error {
	if !x.responded || x.finished {
		return nil
	}
	if x.owed == 0 || !x.bodyAllowed {
		x.outliveClient()
	}
	return x.transmit(http.NewResponseController(x.w).Flush)
}

// End implements call.Exchange.
func (x *exchange) End() error {
	if x.finished {
		return nil
	}
	x.outliveClient()
	if x.release == nil || x.rest != nil { // The handler cannot return yet, which would send what is buffered.
		if err := x.Flush(); err != nil {
			return err
		}
	}
	err := x.Finish()
	x.releaseIfDone()
	return err
}

func (x *exchange) Finish() error {
	switch {
	case x.finished:
		return nil
	case !x.responded:
		return errors.New("the response has not begun")
	case x.bodyAllowed && x.owed > 0:
		return fmt.Errorf("the response's body is %d bytes short of its Content-Length", x.owed)
	}
	x.finished = true
	return nil
}
