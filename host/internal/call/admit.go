package call

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// Account returns a tenant's standing on this host.
func (p *Path) Account(tenant string) *quota.Account { return p.config.Meters.Book.Of(tenant) }

// Meter opens a meter for a tenant's work that is no call. See [quota.Meters.Open].
func (p *Path) Meter(ctx context.Context, tenant string) (context.Context, *quota.Meter) {
	return p.config.Meters.Open(ctx, p.Account(tenant))
}

// MeterForAPI is Meter for a request to the API.
func (p *Path) MeterForAPI(ctx context.Context, tenant string) (context.Context, *quota.Meter) {
	return p.config.Meters.OpenForAPI(ctx, p.Account(tenant))
}

// FlushUsage stores the usage of the calls that have ended.
func (p *Path) FlushUsage(ctx context.Context) error { return p.config.Meters.Book.Flush(ctx) }

// Admit counts a request that runs no guest against its tenant's quota.
func (p *Path) Admit(_ context.Context, tenant string) error {
	account := p.Account(tenant)
	if state := account.Tenant().State; state != tenants.Active {
		return fault.New(fault.Denied, "the tenant is %s", state)
	}
	return p.admitRequest(tenant)
}

func (p *Path) admitRequest(tenant string) error {
	err := p.Account(tenant).AdmitRequest()
	if err != nil {
		p.config.Telemetry.Refused(tenant, telemetry.Quota)
	}
	return err
}

// enter admits a call that is not a job's. It is fault.Denied for a tenant that is not active,
// fault.Throttled past a quota, and fault.Unavailable if the host is full.
func (p *Path) enter(tenant string) (leave func(), err error) {
	account := p.Account(tenant)
	if _, err := account.TakeCalls(1); err != nil {
		if errors.Is(err, fault.Throttled) {
			p.config.Telemetry.Refused(tenant, telemetry.Quota)
		}
		return nil, err
	}
	if err := p.config.Requests.Take(tenant); err != nil {
		account.ReturnCalls(1)
		p.config.Telemetry.Refused(tenant, telemetry.Capacity)
		return nil, err
	}
	return func() {
		account.ReturnCalls(1)
		p.config.Requests.Give(tenant)
	}, nil
}

// permit is asked before each use of a primitive, so a change by the operator reaches running calls.
func (c *call) permit(primitive string) error {
	tenant, grants := c.account.Tenant(), c.version.Manifest.Grants
	switch c.hostCalls++; {
	case tenant.State != tenants.Active:
		return fault.New(fault.Denied, "the tenant is %s", tenant.State)
	case c.tenant.Name != "" && !c.tenant.CreatedAt.Equal(tenant.CreatedAt):
		return fault.New(fault.Denied, "the tenant is deleted") // And its name is another's.
	case primitive != "" && grants != nil && !slices.Contains(grants, primitive):
		return fault.New(fault.Denied, "the plugin may not use %s; add %[1]q to grants in kiln.toml", primitive)
	case primitive != "" && !tenant.Policy.Allows(primitive):
		return fault.New(fault.Denied, "the operator's policy does not let this tenant use %s", primitive)
	case tenant.Quota.HostCallsPerCall > 0 && c.hostCalls > tenant.Quota.HostCallsPerCall:
		return fault.New(fault.Limit, "the call has used its quota of %d host functions; use batches, or split the work", tenant.Quota.HostCallsPerCall)
	}
	return nil
}

// deadline returns when a call that starts now must end.
func (c *call) deadline(timeout time.Duration) time.Time {
	return time.Now().Add(c.allowedTime(timeout))
}

// allowedTime lowers a manifest's timeout to the tenant's quota and the host's ceiling.
func (c *call) allowedTime(timeout time.Duration) time.Duration {
	if most := c.account.Tenant().Quota.Timeout.Std(); most > 0 {
		timeout = min(timeout, most)
	}
	return min(timeout, c.path.config.MaxTimeout)
}

// end records how the call went, and what it used.
func (c *call) end(ctx context.Context, failure error) {
	defer c.meter.Close()
	used := tenants.Usage{Plugin: c.version.Plugin, Calls: 1, CPU: wire.Duration(c.meter.Turn.Used()), EgressBytes: c.egress + c.scope.Egress}
	if failure != nil {
		used.Failures = 1
	}
	c.account.RecordCall(used, c.began)
	c.log.Close(failure)
	c.telemetry.End(c.outcome(ctx, failure), time.Since(c.began))
}

func (c *call) outcome(ctx context.Context, failure error) telemetry.Outcome {
	switch {
	case failure == nil && c.log.Status < http.StatusInternalServerError:
		return telemetry.OK
	case failure == nil:
		return telemetry.Failed
	case errors.Is(failure, ErrTimeout):
		return telemetry.TimedOut
	case ctx.Err() != nil, errors.Is(failure, ErrClientLeft), errors.Is(failure, fault.Unavailable), errors.Is(failure, fault.Uncertain):
		return telemetry.Stopped
	}
	return telemetry.Failed
}

// meteredExchange notes a response's status, and counts its body.
type meteredExchange struct {
	Exchange
	call *call
}

func (x meteredExchange) Respond(status int, header http.Header) error {
	x.call.log.Status = status
	return x.Exchange.Respond(status, header)
}

func (x meteredExchange) Write(p []byte) (int, error) {
	n, err := x.Exchange.Write(p)
	x.call.egress += int64(n)
	return n, err
}
