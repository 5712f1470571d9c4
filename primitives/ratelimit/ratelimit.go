// Package ratelimit keeps a budget for each pair of policy and subject. Get a [Handle] from
// primitives.Tenant.RateLimit.
//
// Each operation is atomic for its pair, across all hosts of a store. A denial is a result, not an
// error. An allowed decision has consumed, so it is never repeated.
package ratelimit

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// SubjectBytes defaults to 512, and may be 2,048 at most.
	SubjectBytes int
	// FailOpenWait is how long a request that may fail open waits for the store. It defaults to 2 s.
	FailOpenWait time.Duration
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	return Limits{SubjectBytes: cmp.Or(l.SubjectBytes, 512), FailOpenWait: cmp.Or(l.FailOpenWait, 2*time.Second)}
}

// Service is what the handles of one backend share. It is for package primitives.
type Service struct {
	env    scope.Env
	limits Limits
	// changes lets concurrent requests share a commit, so that a busy budget is locked once for many.
	changes *group.Committer[*change]
}

type change struct {
	driver.BudgetChange
	result driver.BudgetResult
}

// Open checks the limits, which have their defaults, and starts a service.
func Open(_ context.Context, env scope.Env, limits Limits) (*Service, error) {
	if err := cmp.Or(
		scope.Count("Limits.RateLimit.SubjectBytes", limits.SubjectBytes, 2048),
		scope.Duration("Limits.RateLimit.FailOpenWait", wire.Duration(limits.FailOpenWait), time.Minute),
	); err != nil {
		return nil, err
	}
	s := &Service{env: env, limits: limits}
	s.changes = group.New(group.Config[*change]{Commit: s.commit, Flights: 2, Timeout: 30 * time.Second})
	return s, nil
}

func (s *Service) commit(ctx context.Context, batch []*change) error {
	changes := make([]driver.BudgetChange, len(batch))
	for i, c := range batch {
		changes[i] = c.BudgetChange
	}
	results, err := s.env.Store.ChangeBudgets(ctx, changes)
	for i, result := range results {
		batch[i].result = result
	}
	return err
}

// Sweeps lists the ways in which expired state is reclaimed.
func (s *Service) Sweeps() []driver.Sweep {
	return []driver.Sweep{{Name: "ratelimit.budgets", Run: s.env.Store.SweepBudgets}}
}

// Capability describes the primitive as it is configured.
func (s *Service) Capability() []capability.Report {
	report := s.env.Profile.Of("ratelimit", "A sliding window returns capacity up to 1/64 of its period late.")
	report.Notifications = false
	return []capability.Report{report}
}

// Close stops the service. The store is still open.
func (s *Service) Close() error {
	s.changes.Close()
	return nil
}

// Handle returns one tenant's share.
func (s *Service) Handle(tenant scope.Scope) *Handle { return &Handle{service: s, scope: tenant} }

// Handle is one tenant's budgets. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	service *Service
	scope   scope.Scope
	host    bool
}

// OfHost returns the budgets that the host keeps about this tenant, such as those of its routes and
// quotas. No name reaches them through the tenant's own handle. It is for Kiln's own host, and no part
// of the compatible API.
func (h *Handle) OfHost() *Handle { return &Handle{service: h.service, scope: h.scope, host: true} }
