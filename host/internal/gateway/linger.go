package gateway

// A call may work on after its response is whole, as a script does with waitUntil. From then on its client cannot stop
// it, and a script's call holds up no connection.

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/kilnhost/kiln/host/internal/call"
)

// follow has the call stopped when a context ends, and no longer when the one before does.
func (x *exchange) follow(ctx context.Context) {
	if x.unfollow != nil {
		x.unfollow()
	}
	x.unfollow = context.AfterFunc(ctx, func() { x.stop(context.Cause(ctx)) })
}

// outliveClient notes that the client has, or is about to have, all of the response. Only a shutdown stops the call now.
func (x *exchange) outliveClient() {
	if x.whole.Swap(true) {
		return
	}
	x.follow(connectionOf(x.r.Context()).server)
}

// releaseIfDone lets the handler return once the call has no more use for the connection.
func (x *exchange) releaseIfDone() {
	if x.release == nil || !x.finished || x.rest != nil {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.released {
		x.released = true
		close(x.release)
	}
}

// callAside runs a call on a goroutine of its own, and returns when it has ended or has released the connection.
func (g *gateway) callAside(ctx context.Context, request *call.Request, x *exchange) (id string, err error) {
	type outcome struct {
		id  string
		err error
	}
	ended := make(chan outcome, 1)
	x.release = make(chan struct{})
	x.users.Add(1)
	g.Lingering.Go(func() {
		var got outcome
		defer func() {
			if cause := recover(); cause != nil {
				g.Logger.Error("a call panicked", "cause", cause, "stack", string(debug.Stack()))
				got.err = fmt.Errorf("the host failed: %v", cause)
			}
			x.leave()
			ended <- got
		}()
		got.id, got.err = g.Calls.HTTP(ctx, x.version, request, x)
	})
	select {
	case got := <-ended:
		return got.id, got.err
	case <-x.release:
		return "", nil
	}
}
