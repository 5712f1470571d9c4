// Package call is the one path from a trigger into a guest. Every call is admitted, run on a clean
// instance within its limits, and recorded, in the same way.
package call

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/journal"
	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/tenants"
)

// ErrTimeout is in the chain of the error of a call that was stopped at its deadline.
var ErrTimeout = errors.New("the call ran past its timeout")

// ErrClientLeft is the error of a call that was stopped because nobody waits for it any more.
var ErrClientLeft = errors.New("the client left")

// Config is what the path needs.
type Config struct {
	Backend   *primitives.Backend
	Journal   *journal.Journal
	Telemetry *telemetry.Telemetry
	Meters    quota.Meters
	// Requests, which may be nil, bounds the calls that are not jobs. Jobs are admitted by the worker, which claims only what it can run.
	Requests *quota.Slots
	// Outside returns what a version's calls may reach beyond the primitives.
	Outside func(*catalog.Version) bindings.Outside
	// MaxTimeout caps the timeouts of manifests.
	MaxTimeout time.Duration
}

// Path is safe for concurrent use.
type Path struct{ config Config }

// New returns a path.
func New(config Config) *Path { return &Path{config} }

// call is everything that belongs to one call.
type call struct {
	id        string
	began     time.Time
	version   *catalog.Version
	program   *runtime.Program
	log       journal.CallLog
	telemetry telemetry.Call
	scope     bindings.Scope
	meter     *quota.Meter
	sandbox   runtime.Call
	path      *Path
	account   *quota.Account
	// supervisor is set for a job that a worker runs.
	supervisor Supervisor
	// tenant is as it was when the call began.
	tenant *tenants.Tenant
	// hostCalls counts uses of primitives, and egress the bytes of the response.
	hostCalls, egress int64
}

// begin opens a call's trace and log, and prepares its code. Origin describes its trigger. The call runs in
// the context that begin returns, and must be ended even after an error.
func (p *Path) begin(ctx context.Context, version *catalog.Version, origin telemetry.Origin) (_ context.Context, c *call, err error) {
	c = &call{id: newID(), began: time.Now(), version: version, path: p, account: p.Account(version.Tenant)}
	c.tenant = c.account.Tenant()
	ctx, c.meter = p.config.Meters.Open(ctx, c.account)
	c.meter.Turn.EstimateAtFirst()
	origin.Tenant, origin.Plugin, origin.Version, origin.ID = version.Tenant, version.Plugin, version.Number, c.id
	ctx = c.telemetry.Begin(ctx, p.config.Telemetry, origin)
	entry := plugins.LogEntry{Plugin: version.Plugin, Version: version.Number, Call: c.id}
	if origin.Trigger == telemetry.Job {
		entry.Queue, entry.Job = origin.Destination, origin.Job
	}
	c.log.Open(ctx, p.config.Journal, version.Tenant, entry)
	c.scope = bindings.Scope{
		Tenant: p.config.Backend.Tenant(version.Tenant), Outside: p.config.Outside(version), Permit: c.permit, Log: c.record, Telemetry: &c.telemetry,
	}
	c.sandbox = runtime.Call{Host: &c.scope, Pacer: &c.meter.Turn, Account: c.meter.Memory, Stdout: &c.log.Stdout, Stderr: &c.log.Stderr}
	c.program, err = version.Program(ctx)
	return ctx, c, err
}

func newID() string {
	var id [8]byte
	binary.BigEndian.PutUint64(id[:], rand.Uint64())
	return hex.EncodeToString(id[:])
}

func (c *call) record(level slog.Level, message string, attrs []bindings.Attr) {
	converted := make([]plugins.LogAttr, len(attrs))
	for i, attr := range attrs {
		converted[i] = plugins.LogAttr(attr)
	}
	c.log.Log(level, message, converted)
}

// run lends handle an instance. The call holds a core whenever the guest computes, and none while
// it waits.
func (c *call) run(ctx context.Context, deadline time.Time, handle func(*runtime.Instance) error) error {
	allowed := time.Until(deadline)
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, ErrTimeout)
	defer cancel()
	defer c.scope.Close()
	defer c.meter.Turn.End()
	err := c.meter.Turn.Unblock(ctx)
	if err == nil {
		err = c.program.Call(ctx, &c.sandbox, handle)
	}
	switch {
	case err == nil:
		return nil
	case c.meter.WasShed():
		return quota.ErrShed
	case !time.Now().Before(deadline):
		return fmt.Errorf("%w of %s; raise timeout in %s if it needs longer", ErrTimeout, allowed.Round(time.Millisecond), plugins.ManifestName)
	case ctx.Err() != nil:
		// Whatever the guest made of a host function that failed, this is the reason.
		if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
			return cause
		}
		return ErrClientLeft
	}
	return c.explain(err)
}

// explain adds what a guest that died printed first, which is where runtimes say why.
func (c *call) explain(err error) error {
	if errors.Is(err, quota.ErrCPU) {
		return fmt.Errorf("%w of %s; split the work into several jobs", quota.ErrCPU, c.account.Tenant().Quota.CPUPerCall)
	}
	if errors.Is(err, runtime.ErrMemoryLimit) {
		return fmt.Errorf("%w; raise limits.memory in %s if it needs more", err, plugins.ManifestName)
	}
	if errors.Is(err, runtime.ErrTooLarge) {
		return quota.MemoryFault(err)
	}
	_, exited := errors.AsType[*runtime.ExitError](err)
	_, trapped := errors.AsType[*runtime.TrapError](err)
	if head := c.log.Stderr.Head(); head != "" && (exited || trapped) {
		return fmt.Errorf("%w\nstderr: %s", err, head)
	}
	return err
}

// runCommand runs a plain WASI program.
func (c *call) runCommand(ctx context.Context, deadline time.Time, env []string, stdin io.Reader, stdout io.Writer) error {
	c.sandbox.Args, c.sandbox.Env = []string{c.version.Plugin}, env
	c.sandbox.Stdin, c.sandbox.Stdout = stdin, stdout
	return c.run(ctx, deadline, func(in *runtime.Instance) error { return in.Invoke("_start", nil) })
}
