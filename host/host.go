// Package host is a Kiln process: the gateway, the API and the workers, on one store. `kiln serve`
// runs one, and another Go program can too:
//
//	h, err := host.New(ctx, host.Config{Backend: primitives.Config{Store: "sqlite:kiln.db"}, Token: token})
//	if err != nil { … }
//	err = h.Run(ctx)
package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kilnhost/kiln/host/internal/api"
	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/consumer"
	"github.com/kilnhost/kiln/host/internal/journal"
	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/host/internal/relay"
	"github.com/kilnhost/kiln/host/internal/scheduler"
	"github.com/kilnhost/kiln/host/internal/subscriber"
	"github.com/kilnhost/kiln/host/internal/survey"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/host/internal/worker"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/tenants"
)

// Host is open from [New] until [Host.Run] returns.
type Host struct {
	config         Config
	backend        *primitives.Backend
	control        *control.Plane
	catalog        *catalog.Catalog
	book           *quota.Book
	meters         quota.Meters
	coders         *quota.CPU
	worker         *worker.Worker
	journal        *journal.Journal
	calls          *call.Path
	telemetry      *telemetry.Telemetry
	survey         *survey.Survey
	gateway, admin net.Listener
	edge           edge
	clock          testClock
	// backingUp is held during a backup.
	backingUp sync.Mutex
	// closers undo New, last first.
	closers []func() error
}

// New opens the store and binds both addresses. The context bounds only that.
func New(ctx context.Context, config Config) (*Host, error) {
	h := &Host{config: config.WithDefaults()}
	if err := h.open(ctx); err != nil {
		return nil, errors.Join(err, h.close())
	}
	return h, nil
}

func (h *Host) open(ctx context.Context) (err error) {
	if err := h.config.check(); err != nil {
		return err
	}
	if err := h.openTelemetry(ctx); err != nil {
		return err
	}
	config := h.config
	if h.gateway, err = h.listen(ctx, "gateway", "--listen", config.Listen); err != nil {
		return err
	}
	if h.admin, err = h.listen(ctx, "API", "--admin", config.Admin); err != nil {
		return err
	}

	if config.TestClock {
		config.Backend.Clock, config.Sandbox.Clock = h.clock.now, h.clock.now
	}
	config.Backend.PublicURL = h.GatewayURL()
	if h.backend, err = primitives.Open(ctx, config.Backend); err != nil {
		return err
	}
	h.closers = append(h.closers, h.backend.Close)
	if err := h.backend.Services().Config.CheckKey(ctx); err != nil {
		return err
	}
	h.backend.OnFailure(h.telemetry.StoreFailed)
	h.control = control.New(h.backend.Store().(control.Store))
	h.backend.BindSignatures(h.control.Roster.Incarnation)
	if err := h.control.Roster.Sync(ctx); err != nil {
		return fmt.Errorf("read the tenants: %w", err)
	}
	h.book = quota.NewBook(h.backend, h.control, config.Logger)
	h.closers = append(h.closers, h.book.Close)
	h.backend.EnforceQuotas(h.book.Reserve)
	if err := h.openEdge(ctx); err != nil {
		return err
	}

	config.Sandbox.Imports = bindings.Imports()
	engine, err := runtime.New(ctx, config.Sandbox)
	if err != nil {
		return err
	}
	h.closers = append(h.closers, engine.Close)
	h.meters = quota.Meters{Book: h.book, CPU: quota.NewCPU(config.Cores), Engine: engine}
	h.coders = quota.NewCPU(max(config.Cores/2, 1))
	h.openGauges(engine)

	h.catalog, err = catalog.Open(ctx, catalog.Config{
		Control: h.control, Meters: h.meters, KeepVersions: config.KeepVersions, Prepare: h.prepare, Logger: config.Logger,
		Ceilings: catalog.Ceilings{Memory: config.MaxMemory, Timeout: config.MaxTimeout},
	})
	if err != nil {
		return fmt.Errorf("read the deployed plugins: %w", err)
	}
	h.closers = append(h.closers, h.catalog.Close)

	h.journal = journal.New(h.control, config.Logger)
	h.journal.Observe, h.journal.Export, h.journal.Dropped = config.Observe, h.telemetry.Logged, h.telemetry.DroppedLogs
	h.journal.Quota = func(tenant string) int64 { return h.control.Roster.Get(tenant).Quota.LogBytesPerSecond }
	h.calls = call.New(call.Config{
		Backend: h.backend, Journal: h.journal, Telemetry: h.telemetry, MaxTimeout: config.MaxTimeout, Outside: h.outside,
		Meters: h.meters, Requests: quota.NewSlots(config.MaxRequests),
	})
	h.worker = worker.New(worker.Config{
		Backend: h.backend, Roster: h.control.Roster, Catalog: h.catalog, Calls: h.calls, Meters: h.meters,
		Cores: config.Cores, Workers: config.Workers, Drain: config.Drain, Logger: config.Logger,
	})
	return nil
}

// prepare makes what a version needs before it serves.
func (h *Host) prepare(ctx context.Context, tenant string, version plugins.Version) error {
	if err := h.checkEdge(ctx, tenant, version.Manifest); err != nil {
		return err
	}
	if err := consumer.Prepare(ctx, h.backend.Tenant(tenant), version.Manifest); err != nil {
		return err
	}
	return h.migrate(ctx, tenant, version)
}

func (h *Host) listen(ctx context.Context, what, flag, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("the %s cannot have its address; free it or choose another with %s: %w", what, flag, err)
	}
	h.closers = append(h.closers, func() error {
		_ = listener.Close() // Its server has usually closed it.
		return nil
	})
	return listener, nil
}

func (h *Host) close() (err error) {
	for _, closer := range slices.Backward(h.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// Backend returns the primitives, for the program that embeds the host.
func (h *Host) Backend() *primitives.Backend { return h.backend }

// Run serves until ctx ends, drains, and closes the host. Call it once.
func (h *Host) Run(ctx context.Context) error {
	config := h.config
	// The journal and the API outlast the drain: calls still log, and /readyz says what is going on.
	late, stopLate := context.WithCancel(context.WithoutCancel(ctx))
	defer stopLate()
	roles, ctx := errgroup.WithContext(ctx)
	var callers sync.WaitGroup
	makesCalls := func(role func() error) {
		callers.Add(1)
		roles.Go(func() error {
			defer callers.Done()
			return role()
		})
	}
	background := func(ctx context.Context, role func(context.Context)) {
		roles.Go(func() error {
			role(ctx)
			return nil
		})
	}

	makesCalls(func() error { return h.serveGateway(ctx) })
	makesCalls(func() error {
		h.worker.Run(ctx)
		return nil
	})
	makesCalls(func() error {
		consumer.Run(ctx, consumer.Config{
			Backend: h.backend, Roster: h.control.Roster, Catalog: h.catalog, Calls: h.calls, Drain: config.Drain, Logger: config.Logger,
		})
		return nil
	})
	makesCalls(func() error {
		subscriber.Run(ctx, subscriber.Config{
			Backend: h.backend, Roster: h.control.Roster, Catalog: h.catalog, Calls: h.calls, Drain: config.Drain,
		})
		return nil
	})
	background(ctx, func(ctx context.Context) {
		scheduler.Run(ctx, scheduler.Config{Backend: h.backend, Roster: h.control.Roster, Logger: config.Logger})
	})
	background(ctx, func(ctx context.Context) {
		relay.Run(ctx, relay.Config{Backend: h.backend, Roster: h.control.Roster, Relayed: h.survey.Relayed, Logger: config.Logger})
	})
	roles.Go(func() error {
		return h.serve(late, h.admin, api.New(api.Config{
			Token: config.Token, Host: tenants.Host{Version: Version(), GatewayURL: h.GatewayURL()},
			Backend: h.backend, Control: h.control, Catalog: h.catalog, Calls: h.calls, Journal: h.journal, Telemetry: h.telemetry,
			Coders: h.coders, Doctor: h.doctor(), Transfer: h.transfer(), BackUp: h.backUp,
			Maintain: h.maintain, AdvanceClock: h.advanceClock, Draining: ctx.Done(), Logger: config.Logger,
		}), adminDrain, new(sync.WaitGroup))
	})
	background(ctx, h.catalog.Run)
	background(late, func(ctx context.Context) { h.control.Roster.Run(ctx, config.Logger) })
	background(ctx, h.keepMaintaining)
	background(ctx, h.keepPurging)
	background(ctx, h.keepSweepingSeries)
	background(late, h.journal.Run)
	if config.SetMemoryLimit {
		background(late, h.keepLimitingHeap)
	}

	config.Logger.Info("serving", "gateway", h.GatewayURL(), "admin", h.AdminURL(), "console", h.ConsoleURL(), "version", Version())
	<-ctx.Done()
	config.Logger.Info("draining", "for_at_most", config.Drain)
	callers.Wait()
	stopLate()
	return errors.Join(roles.Wait(), h.close())
}
