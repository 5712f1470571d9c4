package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/host/internal/stall"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// requestBytes is what any request takes: its goroutines, its connection's buffers, and a small body and result.
	requestBytes = 64 << 10
	// A body is held readCopies times while it arrives, and decodedCopies times more once it is checked, decoded
	// and sent to the store. Each of its values takes bytesPerValue beside its text.
	readCopies, decodedCopies, bytesPerValue = 2, 4, 256
	// encodedCopies is how many times its own size a result takes while it becomes JSON.
	encodedCopies = 3
	// largeJSON is the size from which decoding or encoding is slow enough to wait for a turn.
	largeJSON = 256 << 10
)

// metered is a request's charges.
type metered struct {
	*quota.Meter
	// coding is its turn at decoding or encoding large JSON. That cannot be paused, so it has places apart from the
	// guests' cores.
	coding quota.Turn
}

type meteredKey struct{}

// meterRequest charges a request's memory and CPU time to its tenant, and reads its JSON body.
func (a *api) meterRequest(ctx huma.Context, next func(huma.Context)) {
	c := humaecho.UnwrapV4(ctx)
	tenant := cmp.Or(ctx.Param("tenant"), caller(ctx.Context()).Tenant)
	request, opened := a.Calls.MeterForAPI(ctx.Context(), tenant)
	m := &metered{Meter: opened, coding: a.Coders.Turn(tenant, a.Control.Roster.Get(tenant).Weight, 0)}
	defer func() {
		m.coding.Block()
		m.ChargeCPU(m.coding.Used())
		m.CloseAndBill("")
	}()
	m.watchResponse(c.Response())

	err := m.Reserve(request, requestBytes)
	readsJSON := ctx.Operation().RequestBody != nil && a.routes[ctx.Operation().OperationID].body == nil
	if err == nil && readsJSON {
		err = m.readJSON(request, c)
	}
	if err != nil {
		a.refuse(ctx, m.explain(err))
		return
	}
	next(huma.WithContext(ctx, context.WithValue(request, meteredKey{}, m)))
}

// watchResponse has the meter hear of writes, and end those that wait if the request is shed.
func (m *metered) watchResponse(response *echo.Response) {
	connection := response.Writer
	m.OnShed(func() { stall.Interrupt(connection) })
	response.Writer = meteredWriter{connection, m}
	response.Before(func() {
		if m.WasShed() {
			response.Header().Set("Connection", "close")
		}
	})
}

// readJSON reads a body ahead of Huma, so that its cost is known and charged before any of it is decoded.
func (m *metered) readJSON(ctx context.Context, c echo.Context) error {
	r := c.Request()
	if r.ContentLength > maxBodyBytes {
		return errBodyTooLarge
	}
	controller := http.NewResponseController(c.Response())
	_ = controller.SetReadDeadline(time.Now().Add(bodyReadTimeout)) // Every connection of net/http has deadlines.
	bounded := io.LimitReader(r.Body, maxBodyBytes+1)
	counter := &valueCounter{source: bounded}
	body, err := io.ReadAll(meter.Reader(ctx, counter, readCopies))
	if errors.Is(err, errTooManyValues) {
		_, _ = io.Copy(io.Discard, bounded) // A client that is still sending would not hear why.
	}
	if _, known := errors.AsType[*fault.Error](err); known {
		return err
	} else if err != nil {
		return fault.Wrap(fault.Invalid, err, "the request body broke off, or took more than %s to arrive", bodyReadTimeout)
	}
	_ = controller.SetReadDeadline(time.Time{})
	if len(body) > maxBodyBytes {
		return errBodyTooLarge
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	cost := int64(decodedCopies*len(body) + bytesPerValue*counter.values)
	if err := m.Reserve(ctx, cost); err != nil || cost < decodedCopies*largeJSON {
		return err
	}
	return m.coding.Unblock(ctx)
}

var errBodyTooLarge = fault.New(fault.Limit, "the request body is larger than the limit of %s", plugins.Size(maxBodyBytes))

func meterOf(ctx context.Context) *metered { return ctx.Value(meteredKey{}).(*metered) }

// decoded ends a request's turn at decoding. Every handler of a JSON body begins with it.
func (m *metered) decoded() { m.coding.Block() }

// prepareToEncode charges for the JSON of a large result, and waits for a turn to make it. Only a read can be
// refused here: whatever else has happened, its caller must hear of it.
func (m *metered) prepareToEncode(ctx context.Context, r route) error {
	size := m.Memory.ResultBytes()
	if size < largeJSON {
		return nil
	}
	if r.role != roleRead {
		m.Memory.Charge(encodedCopies * size)
		_ = m.coding.Unblock(ctx)
		return nil
	}
	if err := m.Reserve(ctx, encodedCopies*size); err != nil {
		return err
	}
	return m.coding.Unblock(ctx)
}

// explain gives the real reason for a failure that came of the request's being shed.
func (m *metered) explain(err error) error {
	if err != nil && m.WasShed() && !errors.Is(err, fault.Uncertain) {
		return quota.ErrShed
	}
	return err
}

// meteredWriter is a response, whose client may take long over each write.
type meteredWriter struct {
	http.ResponseWriter
	meter *metered
}

// Unwrap is for [http.ResponseController].
func (w meteredWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w meteredWriter) Write(p []byte) (int, error) {
	w.meter.coding.Block()
	if len(p) >= largeJSON {
		w.meter.Memory.Charge(int64(len(p)))
		defer w.meter.Release(int64(len(p)))
	}
	return w.ResponseWriter.Write(p)
}
