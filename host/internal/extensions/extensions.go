// Package extensions runs the native programs that the operator has installed, and carries guests' calls
// to them.
package extensions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/ledger"
	"github.com/kilnhost/kiln/internal/extensionrpc"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	defaultTimeout = 30 * time.Second
	// tenantCalls and allCalls bound the calls that are in one extension at once.
	tenantCalls, allCalls = 32, 256
)

// Config describes an extension. host.Extension has the meanings.
type Config struct {
	Name, Path, SHA256 string
	Args, Env          []string
	Timeout            time.Duration
}

// Set is a host's extensions. It is safe for concurrent use.
type Set struct {
	installed map[string]*installed
	stop      context.CancelFunc
	keepers   sync.WaitGroup
}

type installed struct {
	Config
	logger *slog.Logger
	calls  ledger.Ledger

	mu      sync.Mutex
	current *process
	// replaced is closed when current is.
	replaced chan struct{}
}

// Open starts every extension, and keeps it running until Close. One that does not start is an error.
func Open(configs []Config, logger *slog.Logger) (*Set, error) {
	ctx, stop := context.WithCancel(context.Background())
	s := &Set{installed: map[string]*installed{}, stop: stop}
	for _, config := range configs {
		e := &installed{Config: config, logger: logger.With("extension", config.Name), replaced: make(chan struct{})}
		e.Timeout = cmp.Or(e.Timeout, defaultTimeout)
		err := tenants.CheckName("its", e.Name)
		if s.installed[e.Name] != nil {
			err = errors.New("it is listed twice")
		} else if e.Timeout < 0 {
			err = errors.New("its timeout is negative")
		} else if err == nil {
			e.current, err = start(e.Config, e.logger)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("extension %q: %w", e.Name, err), s.Close())
		}
		s.installed[e.Name] = e
		s.keepers.Go(func() { e.keep(ctx) })
	}
	return s, nil
}

// Close stops the programs, and waits for them.
func (s *Set) Close() error {
	s.stop()
	s.keepers.Wait()
	return nil
}

// Call runs an operation for a tenant that has been granted the named extensions. A timeout above 0
// shortens the extension's own. The message of its error is safe to show the tenant.
func (s *Set) Call(ctx context.Context, name string, granted []string, call extensionrpc.Call, timeout time.Duration) ([]byte, error) {
	e := s.installed[name]
	switch {
	case !slices.Contains(granted, name): // First, so that a tenant does not learn what is installed.
		return nil, fault.New(fault.Denied, "the operator has not granted this tenant the extension %.80q", name)
	case e == nil:
		return nil, fault.New(fault.NotConfigured, "the extension %q is not installed on this host", name)
	case len(call.Payload) > extensionrpc.MaxPayload:
		return nil, fault.New(fault.Limit, "the payload is %d bytes; the limit is %d", len(call.Payload), extensionrpc.MaxPayload)
	}
	if err := tenants.CheckName("operation", call.Operation); err != nil {
		return nil, err
	}
	if !e.calls.Take(call.Tenant, 1, tenantCalls, allCalls) {
		return nil, &fault.Error{Code: fault.Throttled, Message: "too many calls are in the extension at once", RetryAfter: time.Second}
	}
	defer e.calls.Give(call.Tenant, 1)
	if timeout <= 0 || timeout > e.Timeout {
		timeout = e.Timeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	p, err := e.running(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := p.Call(ctx, call)
	if failure := fault.From(err); failure != nil && failure.Cause != nil {
		e.logger.Warn("an operation failed", "tenant", call.Tenant, "plugin", call.Plugin, "operation", call.Operation, "error", failure.Cause)
		failure.Cause = nil
	}
	return answer, err
}
