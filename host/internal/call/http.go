package call

import (
	"bytes"
	"context"
	"io"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/runtime"
)

// Request is an HTTP request for a plugin.
type Request struct {
	bindings.Request
	// Prefix is the part of the path that led to the plugin, and that Target leaves out.
	Prefix string
	// Atomic is the route's setting.
	Atomic bool
}

// Exchange is a request's body and its response.
type Exchange interface {
	bindings.Exchange
	// SetDeadline gives the instant past which no read or write may wait.
	SetDeadline(time.Time)
	// Interrupt ends a read or a write that waits. It is called from another goroutine.
	Interrupt()
}

// HTTP serves a request. It returns the call's id, which is empty if the call was not admitted.
// Without an error, the exchange is finished.
func (p *Path) HTTP(ctx context.Context, version *catalog.Version, request *Request, exchange Exchange) (id string, err error) {
	leave, err := p.enter(version.Tenant)
	if err != nil {
		return "", err
	}
	defer leave()
	if err := p.admitRequest(version.Tenant); err != nil {
		return "", err
	}
	ctx, c, err := p.begin(ctx, version, telemetry.Origin{Trigger: telemetry.HTTP})
	defer func() { c.end(ctx, err) }()
	if err != nil {
		return c.id, err
	}
	deadline := c.deadline(version.Manifest.Limits.Timeout.Std())
	exchange.SetDeadline(deadline)
	c.meter.OnShed(exchange.Interrupt)
	exchange, c.log.Trigger, c.log.Subject = meteredExchange{exchange, c}, request.Method, request.Target
	if request.Atomic {
		return c.id, c.serveAtomically(ctx, deadline, request, exchange)
	}
	return c.id, c.serve(ctx, deadline, request, exchange)
}

func (c *call) serve(ctx context.Context, deadline time.Time, request *Request, exchange Exchange) error {
	if c.program.IsCommand() {
		return c.runCGI(ctx, deadline, request, exchange)
	}
	c.scope.HTTP = exchange
	return c.run(ctx, deadline, func(in *runtime.Instance) error { return bindings.HandleHTTP(in, request.Request) })
}

// readWhole reads a body into memory, which the call pays for. The buffer has two copies while it grows.
func readWhole(ctx context.Context, body io.Reader) ([]byte, error) {
	return io.ReadAll(meter.Reader(ctx, body, 2))
}

func (c *call) runCGI(ctx context.Context, deadline time.Time, request *Request, exchange Exchange) error {
	var body io.Reader = exchange
	length := request.ContentLength
	if length < 0 { // CGI announces a body's length, so one of unknown length is read first.
		whole, err := readWhole(ctx, exchange)
		if err != nil {
			return err
		}
		body, length = bytes.NewReader(whole), int64(len(whole))
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	output := &cgiOutput{exchange: exchange, stop: stop}
	if err := c.runCommand(ctx, deadline, cgiEnvironment(request, length), body, output); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return output.finish()
}
