// Package schedule enqueues a tenant's jobs at set times. Get a [Handle] from
// primitives.Tenant.Schedule.
//
// Each occurrence becomes one job, however many hosts share the store. Hosts do that; a program that
// uses the primitives without any calls [Service.Tick].
package schedule

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	// MaxNameBytes bounds a schedule's name, which is part of its jobs' ids.
	MaxNameBytes = 128
	// MaxCatchUp is the most occurrences that one schedule runs after an outage.
	MaxCatchUp = 100

	maxMetadataBytes = 8 << 10
)

// The metadata that every job of a schedule has.
const (
	// NameKey holds the schedule's name.
	NameKey = "kiln.schedule"
	// InstantKey holds the occurrence, in RFC 3339 and UTC.
	InstantKey = "kiln.scheduled_at"
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// Schedules bounds a tenant's schedules that have yet to finish. It defaults to 10,000.
	Schedules int
	// PayloadBytes defaults to 64 KiB, and may be 1 MiB at most.
	PayloadBytes int
	// Grace is how late an occurrence may be before that counts as an outage. It defaults to a minute.
	Grace time.Duration
	// Retention is how long a one-off is kept after its occurrence. It defaults to a week.
	Retention time.Duration
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	l.Schedules = cmp.Or(l.Schedules, 10_000)
	l.PayloadBytes = cmp.Or(l.PayloadBytes, 64<<10)
	l.Grace = cmp.Or(l.Grace, time.Minute)
	l.Retention = cmp.Or(l.Retention, 7*24*time.Hour)
	return l
}

// Service is what the handles of one backend share. It is for package primitives.
type Service struct {
	env    scope.Env
	limits Limits
	quotas admission.Quotas
}

// Open checks the limits, which have their defaults, and starts a service.
func Open(_ context.Context, env scope.Env, limits Limits) (*Service, error) {
	return &Service{env: env, limits: limits}, cmp.Or(
		scope.Count("Limits.Schedule.Schedules", limits.Schedules, 1_000_000),
		scope.Count("Limits.Schedule.PayloadBytes", limits.PayloadBytes, 1<<20),
		scope.Duration("Limits.Schedule.Grace", wire.Duration(limits.Grace), MaxCatchUp*time.Second-time.Second),
		scope.Duration("Limits.Schedule.Retention", wire.Duration(limits.Retention), 100*365*24*time.Hour),
	)
}

// Sweeps lists the ways in which expired state is reclaimed.
func (s *Service) Sweeps() []driver.Sweep {
	return []driver.Sweep{{Name: "schedule.finished", Run: s.env.Store.SweepSchedules}}
}

// Capability describes the primitive as it is configured.
func (s *Service) Capability() []capability.Report {
	return []capability.Report{s.env.Profile.Of("schedule", "Occurrences become jobs only while a host runs.")}
}

// Close does nothing: whoever ticks owns the loop.
func (s *Service) Close() error { return nil }

// Handle returns one tenant's schedules.
func (s *Service) Handle(tenant scope.Scope) *Handle {
	return &Handle{scope: tenant, store: s.env.Store, limits: s.limits}
}

// Handle is one tenant's schedules. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	scope  scope.Scope
	store  driver.Store
	limits Limits
}

func checkName(name string) error { return scope.Name("name", name, MaxNameBytes) }
