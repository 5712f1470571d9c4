// Package sqldb is one of a tenant's primitives. Get a [Handle] from primitives.Tenant.SQL.
package sqldb

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct{}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits { return l }

// Service is what the handles of one backend share. It is for package primitives.
type Service struct{}

// Open checks the limits, which have their defaults, and starts a service. The context bounds only that.
func Open(ctx context.Context, env scope.Env, limits Limits, options Options) (*Service, error) {
	return &Service{}, nil
}

// Sweeps lists the ways in which expired state is reclaimed.
func (s *Service) Sweeps() []driver.Sweep { return nil }

// Capability describes the primitive as it is configured.
func (s *Service) Capability() []capability.Report { return nil }

// Close stops the service. The store is still open.
func (s *Service) Close() error { return nil }

// Handle returns one tenant's share.
func (s *Service) Handle(tenant scope.Scope) *Handle { return &Handle{} }

// Handle is safe for concurrent use, and its errors are *fault.Error.
type Handle struct{}

// Options say where tenants' databases are.
type Options struct{}
