package quota

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/tenants"
)

// Meters opens a meter on the host's cores and memory for each piece of a tenant's work.
type Meters struct {
	Book   *Book
	CPU    *CPU
	Engine *runtime.Engine
}

// Meter is the CPU time and the memory of one call, request or batch. It implements [meter.Meter].
type Meter struct {
	Turn   Turn
	Memory *runtime.Account

	account *Account
	ctx     context.Context
	stop    context.CancelCauseFunc
	// interrupt, if set, runs in interrupting when the work is shed.
	interrupt    func()
	interrupting sync.WaitGroup
}

// ErrShed is the cause of a meter's context once its work has been shed.
var ErrShed error = &fault.Error{
	Code:       fault.Unavailable,
	Message:    "the host is short of memory, and the tenant holds more than its share; try again shortly",
	RetryAfter: time.Second,
	Cause:      runtime.ErrShed,
}

var errTooLarge = fault.Wrap(fault.Limit, runtime.ErrTooLarge,
	"this needs more memory than the host has for one call or request; use less, or have the operator raise --memory-budget")

// MemoryFault gives the memory budget's errors their codes, and returns any other as it is.
func MemoryFault(err error) error {
	switch {
	case errors.Is(err, runtime.ErrShed):
		return ErrShed
	case errors.Is(err, runtime.ErrTooLarge):
		return errTooLarge
	}
	return err
}

// Open returns a meter, which must be closed, and a context that carries it and ends if the work is shed.
func (m Meters) Open(ctx context.Context, account *Account) (context.Context, *Meter) {
	return m.open(ctx, account, account.name)
}

// OpenForAPI is Open for a request to the API. Those have a share of memory apart from their tenant's calls, so that
// a tenant whose calls fill theirs can still be looked at and put right.
func (m Meters) OpenForAPI(ctx context.Context, account *Account) (context.Context, *Meter) {
	return m.open(ctx, account, account.name+"/api")
}

func (m Meters) open(ctx context.Context, account *Account, memoryOwner string) (context.Context, *Meter) {
	tenant := account.Tenant()
	ctx, stop := context.WithCancelCause(ctx)
	opened := &Meter{
		Turn:    m.CPU.Turn(account.name, tenant.Weight, tenant.Quota.CPUPerCall.Std()),
		account: account,
		ctx:     ctx,
		stop:    stop,
	}
	opened.Memory = m.Engine.OpenAccount(memoryOwner, tenant.Weight, func(error) { opened.Shed(ErrShed) })
	return meter.With(ctx, opened), opened
}

// OnShed sets what ends the work's waits that no context can, such as for a client. Call it before the first charge.
func (m *Meter) OnShed(interrupt func()) { m.interrupt = interrupt }

// Shed stops the work, without waiting. It must not be called once Close has been.
func (m *Meter) Shed(why error) {
	m.stop(why)
	if m.interrupt != nil {
		m.interrupting.Go(m.interrupt)
	}
}

// WasShed reports whether the work was stopped to free memory.
func (m *Meter) WasShed() bool {
	return m.ctx.Err() != nil && errors.Is(context.Cause(m.ctx), runtime.ErrShed)
}

// Close gives up the core and the memory that the work still holds, and ends its context.
func (m *Meter) Close() {
	m.Turn.Block()
	m.Memory.Close()
	m.interrupting.Wait()
	m.stop(nil)
}

// CloseAndBill is Close for work that is no call, and whose CPU time nobody else records. The plugin may be empty.
func (m *Meter) CloseAndBill(plugin string) {
	m.Close()
	if used := m.Turn.Used(); used > 0 && m.account.name != "" {
		m.account.Record(tenants.Usage{Plugin: plugin, CPU: wire.Duration(used)})
	}
}

// Reserve implements [meter.Meter].
func (m *Meter) Reserve(ctx context.Context, bytes int64) error {
	return MemoryFault(m.Memory.Reserve(ctx, bytes))
}

// Release implements [meter.Meter].
func (m *Meter) Release(bytes int64) { m.Memory.Release(bytes) }

// ReserveResult implements [meter.Meter].
func (m *Meter) ReserveResult(ctx context.Context, bytes int64) error {
	err := m.Reserve(ctx, bytes)
	if err == nil {
		m.Memory.KeepAsResult(bytes)
	}
	return err
}

// KeepAsResult implements [meter.Meter].
func (m *Meter) KeepAsResult(bytes int64) { m.Memory.KeepAsResult(bytes) }

// ChargeCPU implements [meter.Meter].
func (m *Meter) ChargeCPU(used time.Duration) { m.Turn.Charge(used) }

// Compute implements [meter.Meter].
func (m *Meter) Compute(ctx context.Context, work func(meter.Core) error) error {
	if err := m.account.checkCPU(); err != nil {
		return err
	}
	m.Turn.measure()
	if m.Turn.hasCore() {
		return work(&m.Turn)
	}
	if err := m.Turn.Unblock(ctx); err != nil {
		return err
	}
	defer m.Turn.Block()
	return work(&m.Turn)
}
