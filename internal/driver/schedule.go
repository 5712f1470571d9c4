package driver

import (
	"context"
	"strings"
	"time"
)

// Schedule is what a store does for package schedule. A row past its ExpiresAt is absent to every
// method.
type Schedule interface {
	// ChangeSchedules runs change in a transaction that no other change of the tenant's schedules
	// overlaps. It may run again, so it sets its results rather than adding to them.
	ChangeSchedules(ctx context.Context, tenant string, change func(ScheduleTx) error) error
	// ReadSchedule returns the schedule with the name, or none.
	ReadSchedule(ctx context.Context, tenant, name string) ([]ScheduleRow, error)
	// ListSchedules returns the schedules after a name, in order and without their payloads. With
	// failing, it returns only those that have failures and are not paused.
	ListSchedules(ctx context.Context, tenant, after string, limit int, failing bool) ([]ScheduleRow, error)
	// ScheduleBacklog describes the tenant's schedules that are due and not paused.
	ScheduleBacklog(ctx context.Context, tenant string) (ScheduleBacklog, error)
	// ScheduleAgenda finds, across tenants, the schedules whose WakeAt has come and is later than since.
	// It reads no others, so a recent since makes it cheap however many are overdue.
	ScheduleAgenda(ctx context.Context, since time.Time) (ScheduleAgenda, error)
	// MarkScheduleTick records that a host has looked for due schedules now.
	MarkScheduleTick(ctx context.Context) error
	// SweepSchedules deletes at most limit expired rows, and returns how many.
	SweepSchedules(ctx context.Context, limit int) (int, error)
}

// ScheduleChannel carries the hint that a schedule may be due sooner than a host expects. The payload is
// its tenant, or empty if it may be anyone's.
const ScheduleChannel = "schedules"

// ScheduleTx is a transaction on one tenant's schedules.
type ScheduleTx interface {
	// Now is the store's clock when the transaction got its turn.
	Now() time.Time
	// Named returns those of the schedules that exist.
	Named(ctx context.Context, names ...string) ([]ScheduleRow, error)
	// DeclaredBy returns the names of a plugin's schedules.
	DeclaredBy(ctx context.Context, plugin string) ([]string, error)
	// Awake returns the schedules whose WakeAt has come, earliest first.
	Awake(ctx context.Context, limit int) ([]ScheduleRow, error)
	// Unfinished counts the schedules that have a next occurrence.
	Unfinished(ctx context.Context) (int, error)
	// Put inserts or replaces rows.
	Put(ctx context.Context, rows ...ScheduleRow) error
	// Remove deletes rows.
	Remove(ctx context.Context, names ...string) error
	// Enqueue adds jobs, by rules.Enqueue.
	Enqueue(ctx context.Context, jobs []NewJob) error
}

// ScheduleRow is a stored schedule.
type ScheduleRow struct {
	Name string
	// Plugin is the one whose manifest declares the schedule, or empty.
	Plugin string
	// Spec is a [ScheduleSpec] as JSON. A store never decodes it, so a bad one fails alone.
	Spec, Payload []byte
	Paused        bool
	// NextAt is the oldest occurrence that has not been dealt with, and zero after the last.
	NextAt time.Time
	// RetryAt is set while the schedule has Failures.
	RetryAt time.Time
	// LastAt is the newest occurrence that became a job.
	LastAt time.Time
	// ExpiresAt is set after the last occurrence.
	ExpiresAt time.Time
	Failures  int
	Error     string
}

// ScheduleWaits begins the Error of a schedule whose jobs do not fit in its tenant's quota. It is a stored format.
const ScheduleWaits = "waiting for room: "

// WaitsForQuota reports whether the schedule is behind because its tenant had no room for its jobs.
func (r *ScheduleRow) WaitsForQuota() bool { return strings.HasPrefix(r.Error, ScheduleWaits) }

// WakeAt is when a host should next work on the schedule, or zero for never.
func (r *ScheduleRow) WakeAt() time.Time {
	switch {
	case r.Paused:
		return time.Time{}
	case r.Failures > 0:
		return r.RetryAt
	}
	return r.NextAt
}

// ScheduleSpec says when a schedule fires, and what job that makes.
type ScheduleSpec struct {
	Cron        string            `json:"cron,omitempty"`
	Zone        string            `json:"zone,omitempty"`
	At          time.Time         `json:"at,omitzero"`
	OnOutage    string            `json:"on_outage"`
	Queue       string            `json:"queue"`
	Kind        string            `json:"kind,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
	Priority    int               `json:"priority"`
	MaxAttempts int               `json:"max_attempts,omitempty"`
}

// NewSchedule is a schedule as someone sets it.
type NewSchedule struct {
	Name    string
	Spec    ScheduleSpec
	Payload []byte
}

// ScheduleBacklog is how far a tenant's schedules are behind.
type ScheduleBacklog struct {
	Now, LastTick time.Time
	Due           int
	// Oldest is the earliest NextAt among those that are due.
	Oldest time.Time
}

// ScheduleAgenda is what the scheduler has to do.
type ScheduleAgenda struct {
	Now, LastTick time.Time
	// Tenants have the schedules that were found. The one that has waited longest is first.
	Tenants []string
	// Schedules counts those.
	Schedules int
	// Next is the earliest WakeAt that is yet to come, or zero.
	Next time.Time
}
