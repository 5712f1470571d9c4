package call

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
)

// maxAtomicBody bounds the request and the response of an atomic HTTP call, which are held in memory.
const maxAtomicBody plugins.Size = 8 << 20

// errNoCommit ends a run whose handler has answered, and whose writes are not wanted.
var errNoCommit = errors.New("the handler did not succeed")

// staging lends a call the after-commit effects of an atomic tenant.
type staging struct{ tenant *primitives.Tenant }

func (s staging) AfterCommit(size int, effect func(context.Context) error) error {
	return s.tenant.AfterCommit(context.Background(), size, effect)
}

// use points the call's host functions at a tenant, which may be an atomic call's.
func (c *call) use(tenant *primitives.Tenant) {
	if c.scope.Tenant = tenant; tenant.IsAtomic() {
		c.scope.Atomic = staging{tenant}
	}
}

// atomically calls run, with a fresh scope each time, until its reads hold.
func (c *call) atomically(ctx context.Context, run func(*primitives.Tenant) error) error {
	fresh := c.scope
	err := fresh.Tenant.Atomic(ctx, func(tenant *primitives.Tenant) error {
		c.egress += c.scope.Egress
		c.scope, c.hostCalls = fresh, 0
		c.use(tenant)
		return run(tenant)
	})
	if errors.Is(err, errNoCommit) {
		return nil
	}
	return err
}

// serveAtomically sends the response only after the commit. A status of 400 or more commits nothing.
func (c *call) serveAtomically(ctx context.Context, deadline time.Time, request *Request, exchange Exchange) error {
	body, err := readWhole(ctx, http.MaxBytesReader(nil, io.NopCloser(exchange), int64(maxAtomicBody)))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, ErrTimeout)
	defer cancel()
	var held *bufferedExchange
	err = c.atomically(ctx, func(*primitives.Tenant) error {
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		if held != nil {
			c.meter.Release(int64(cap(held.bytes)))
		}
		response := boundedBuffer{most: int(maxAtomicBody), stop: stop, memory: c.meter.Memory}
		held = &bufferedExchange{Reader: bytes.NewReader(body), boundedBuffer: response}
		switch err := c.serve(ctx, deadline, request, held); {
		case held.overflowed:
			return fmt.Errorf("the response of an atomic call is larger than the limit of %s", maxAtomicBody)
		case err == nil && held.status >= http.StatusBadRequest:
			return errNoCommit
		default:
			return err
		}
	})
	if err != nil {
		return err
	}
	if err := exchange.Respond(held.status, held.header); err != nil {
		return err
	}
	if _, err := exchange.Write(held.bytes); err != nil && len(held.bytes) > 0 {
		return err
	}
	return exchange.Finish()
}
