package control

import (
	"context"
	"time"
)

// SurveyStore says what is waiting, across tenants. Each method is one query.
type SurveyStore interface {
	// SurveyQueues counts the jobs of every queue that has any. A tenant's queues after its first named ones,
	// in order of name, are summed in one row that has no name.
	SurveyQueues(ctx context.Context, named int) ([]QueueSurvey, error)
	// GroupedStreams returns the streams that have groups, in order of tenant and name, starting after one.
	GroupedStreams(ctx context.Context, after StreamName, limit int) ([]StreamName, error)
	// ScheduleLag is how long the schedule that has waited longest for a host has waited.
	ScheduleLag(ctx context.Context) (time.Duration, error)
}

// QueueSurvey is one queue's jobs. One whose lease has lapsed counts as leased.
type QueueSurvey struct {
	Tenant, Queue                string
	Ready, Delayed, Leased, Dead int64
	// OldestSeconds is how long the longest-waiting ready job has been visible, and 0 if the queue is paused.
	OldestSeconds float64
}

// Columns returns the fields in the order in which stores select them.
func (q *QueueSurvey) Columns() []any {
	return []any{&q.Tenant, &q.Queue, &q.Ready, &q.Delayed, &q.Leased, &q.Dead, &q.OldestSeconds}
}

// StreamName names a stream of one tenant.
type StreamName struct{ Tenant, Stream string }
