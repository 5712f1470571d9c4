// Package queue is a tenant's job queues. Get a [Handle] from primitives.Tenant.Queue.
//
// A queue needs no declaring. Delivery is at least once: [Handle.Dequeue] grants a lease and a
// receipt, and only the current, unexpired receipt can extend or settle it.
package queue

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Fixed bounds and defaults.
const (
	// MaxNameBytes bounds a queue's name and a job's id, kind, dedup id and concurrency key.
	MaxNameBytes = 256
	// MaxErrorBytes is the length at which a nack's error is cut.
	MaxErrorBytes = 4096
	// MaxProgressBytes bounds a job's progress.
	MaxProgressBytes = 1024
	// MaxDelay bounds a delay, a snooze, a backoff and a dedup window.
	MaxDelay = 366 * 24 * time.Hour
	// MinLease and MaxLease bound a lease and each of its extensions.
	MinLease, MaxLease = time.Millisecond, 24 * time.Hour
	// MaxWait bounds how long one call waits for a job to arrive or to finish.
	MaxWait = 5 * time.Minute

	// DefaultLease applies when a request names none.
	DefaultLease = 30 * time.Second
	// DefaultDedupWindow applies when a job has a dedup id and names no window.
	DefaultDedupWindow = 5 * time.Minute

	// maxCount bounds attempts and concurrency.
	maxCount = 1_000_000
	// maxBytes keeps a payload or a batch within what every store takes in one statement.
	maxBytes = 256 << 20
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// PayloadBytes and ResultBytes default to 1 MiB.
	PayloadBytes, ResultBytes int
	// CheckpointBytes defaults to 64 KiB.
	CheckpointBytes int
	// MetadataBytes bounds a job's metadata keys and values together. It defaults to 16 KiB.
	MetadataBytes int
	// BatchJobs bounds the items of one call. It defaults to 1,000.
	BatchJobs int
	// BatchBytes bounds the payloads, results or checkpoints of one call. It defaults to 16 MiB, or
	// to the largest of their limits if that is more.
	BatchBytes int
	// PayloadRetention is how long a job that succeeded or was cancelled keeps its payload and
	// checkpoint. It defaults to a day.
	PayloadRetention time.Duration
	// StatusRetention is how long a finished job is kept at all. It defaults to a week.
	StatusRetention time.Duration
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	l.PayloadBytes = cmp.Or(l.PayloadBytes, 1<<20)
	l.ResultBytes = cmp.Or(l.ResultBytes, 1<<20)
	l.CheckpointBytes = cmp.Or(l.CheckpointBytes, 64<<10)
	l.MetadataBytes = cmp.Or(l.MetadataBytes, 16<<10)
	l.BatchJobs = cmp.Or(l.BatchJobs, 1000)
	l.BatchBytes = cmp.Or(l.BatchBytes, max(16<<20, l.PayloadBytes, l.ResultBytes, l.CheckpointBytes))
	retention := driver.Retention{Payload: l.PayloadRetention, Status: l.StatusRetention}.WithDefaults()
	l.PayloadRetention, l.StatusRetention = retention.Payload, retention.Status
	return l
}

// Check refuses limits that a store cannot honour.
func (l Limits) Check() error {
	const century = 100 * MaxDelay
	return cmp.Or(
		scope.Count("Limits.Queue.PayloadBytes", l.PayloadBytes, maxBytes),
		scope.Count("Limits.Queue.ResultBytes", l.ResultBytes, maxBytes),
		scope.Count("Limits.Queue.CheckpointBytes", l.CheckpointBytes, maxBytes),
		scope.Count("Limits.Queue.MetadataBytes", l.MetadataBytes, 1<<20),
		scope.Count("Limits.Queue.BatchJobs", l.BatchJobs, 10_000),
		scope.Count("Limits.Queue.BatchBytes", l.BatchBytes, maxBytes),
		scope.Duration("Limits.Queue.PayloadRetention", wire.Duration(l.PayloadRetention), century),
		scope.Duration("Limits.Queue.StatusRetention", wire.Duration(l.StatusRetention), century),
	)
}

// Service is what the handles of one backend share. It is for package primitives.
type Service struct {
	*watcher

	store  driver.Store
	limits Limits
	ids    driver.JobIDs
}

// NewService starts a service, which polls the store at the interval whenever someone is waiting
// for jobs. Close stops it.
func NewService(store driver.Store, limits Limits, pollInterval time.Duration, logger *slog.Logger) *Service {
	return &Service{watcher: startWatcher(store, pollInterval, logger), store: store, limits: limits.WithDefaults()}
}

// Handle returns one tenant's queues.
func (s *Service) Handle(tenant scope.Scope) *Handle {
	return &Handle{scope: tenant, store: s.store, limits: &s.limits, ids: &s.ids, watcher: s.watcher}
}

// On returns the handle on another store, which is an atomic call's. It is for package primitives.
func (h *Handle) On(store driver.Store) *Handle {
	moved := *h
	moved.store = store
	return &moved
}

// Handle is one tenant's queues. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	scope   scope.Scope
	store   driver.Store
	limits  *Limits
	ids     *driver.JobIDs
	watcher *watcher
}

func (h *Handle) name(queue string) (driver.QueueName, error) {
	return driver.QueueName{Tenant: h.scope.Tenant, Queue: queue}, scope.Name("queue", queue, MaxNameBytes)
}

// checkBatch refuses a batch as a whole.
func checkBatch[T any](h *Handle, items []T, size func(*T) int) error {
	total := 0
	for i := range items {
		total += size(&items[i])
	}
	return cmp.Or(scope.Count("the number of items", len(items), h.limits.BatchJobs), scope.Size("the batch", total, h.limits.BatchBytes))
}

// sift converts the items of a batch, passing each that cannot be converted to refuse. It returns
// the rest with their places in the batch.
func sift[In, Out any](items []In, convert func(In) (Out, error), refuse func(place int, err error)) (valid []Out, places []int) {
	valid, places = make([]Out, 0, len(items)), make([]int, 0, len(items))
	for place, item := range items {
		if converted, err := convert(item); err != nil {
			refuse(place, err)
		} else {
			valid, places = append(valid, converted), append(places, place)
		}
	}
	return valid, places
}
