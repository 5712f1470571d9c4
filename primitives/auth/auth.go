// Package auth has passwords, sessions, API keys and one-time tokens for a tenant's own users. Get a
// [Handle] from primitives.Tenant.Auth.
//
// Only hashes of secrets are stored, so a secret is seen once, in the answer that creates it. A
// credential that is wrong, revoked or expired is a result. An outage is an error, and never that result.
package auth

import (
	"cmp"
	"context"
	"runtime"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// The bounds that are not the operator's to set.
const (
	MaxPasswordBytes = 1024
	// MaxNameBytes bounds a subject, a purpose, a key's name and each of its scopes.
	MaxNameBytes = 512
	MaxScopes    = 64
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// DataBytes bounds a session's data and a token's payload. It defaults to 16 KiB.
	DataBytes int
	// Hashes is how many passwords a host hashes at once. It defaults to half its cores.
	Hashes int
	// HashBytes is the memory of a new Argon2id hash, from 8 KiB to 1 GiB. It defaults to 19 MiB.
	HashBytes int
	// HashPasses is how often a new hash goes over that memory. It defaults to 2.
	HashPasses int
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	return Limits{
		DataBytes: cmp.Or(l.DataBytes, 16<<10), Hashes: cmp.Or(l.Hashes, max(min(runtime.NumCPU(), runtime.GOMAXPROCS(0))/2, 1)),
		HashBytes: cmp.Or(l.HashBytes, 19<<20), HashPasses: cmp.Or(l.HashPasses, 2),
	}
}

// Service is what the handles of one backend share. It is for package primitives.
type Service struct {
	env    scope.Env
	limits Limits
	cost   cost
	turns  *turns
}

// Open checks the limits, which have their defaults, and starts a service.
func Open(_ context.Context, env scope.Env, limits Limits) (*Service, error) {
	if limits.HashBytes < 8<<10 {
		return nil, fault.New(fault.Invalid, "Limits.Auth.HashBytes is %d; Argon2id needs at least 8 KiB", limits.HashBytes)
	}
	if err := cmp.Or(
		scope.Count("Limits.Auth.DataBytes", limits.DataBytes, 1<<20),
		scope.Count("Limits.Auth.Hashes", limits.Hashes, 1024),
		scope.Count("Limits.Auth.HashBytes", limits.HashBytes, 1<<30),
		scope.Count("Limits.Auth.HashPasses", limits.HashPasses, 100),
	); err != nil {
		return nil, err
	}
	return &Service{env: env, limits: limits, cost: cost{uint32(limits.HashBytes >> 10), uint32(limits.HashPasses), 1}, turns: newTurns(limits.Hashes)}, nil
}

// Sweeps lists the ways in which expired state is reclaimed.
func (s *Service) Sweeps() []driver.Sweep {
	return []driver.Sweep{{Name: "auth.credentials", Run: s.env.Store.SweepCredentials}}
}

// Capability describes the primitive as it is configured.
func (s *Service) Capability() []capability.Report {
	report := s.env.Profile.Of("auth", "A session's idle time restarts at most once a minute.")
	report.Notifications = false
	return []capability.Report{report}
}

// Close stops the service. The store is still open.
func (s *Service) Close() error { return nil }

// Handle returns one tenant's share.
func (s *Service) Handle(tenant scope.Scope) *Handle {
	return &Handle{service: s, store: s.env.Store, scope: tenant}
}

// Handle is one tenant's credentials. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	service *Service
	store   driver.Auth
	scope   scope.Scope
}
