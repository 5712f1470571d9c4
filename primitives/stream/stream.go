// Package stream is a tenant's streams. Get a [Handle] from primitives.Tenant.Stream.
//
// A stream has one of two models. In an ack-stream the consumers of a group share the entries and
// acknowledge each. In a commit-stream they share the partitions and commit a position on each. Either
// way a group gets every record at least once.
package stream

import (
	"cmp"
	"context"
	"crypto/tls"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Fixed bounds and defaults.
const (
	// MaxNameBytes bounds the names of streams, groups and consumers, and event ids.
	MaxNameBytes = 256
	// MaxKeyBytes bounds a record's key.
	MaxKeyBytes = 1024
	// MaxMembers bounds the live members of a group.
	MaxMembers = 256
	// MaxWait bounds how long one call waits for records.
	MaxWait = 5 * time.Minute
	// MaxLease bounds a member's lease.
	MaxLease = time.Hour

	DefaultPartitions = 4
	DefaultMaxAge     = 7 * 24 * time.Hour
	DefaultLease      = 30 * time.Second

	// defaultMax is how many records a read returns unless it says.
	defaultMax = 100
	century    = 100 * 365 * 24 * time.Hour
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// PayloadBytes defaults to 1 MiB, and MetadataBytes to 16 KiB.
	PayloadBytes, MetadataBytes int
	// BatchRecords and BatchBytes bound one call. They default to 1,000 and 16 MiB.
	BatchRecords, BatchBytes int
	// Streams bounds a tenant's streams, and Groups a stream's groups. Each defaults to 100.
	Streams, Groups int
	// Partitions bounds those of a stream that a tenant makes. It defaults to 64.
	Partitions int
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	l.PayloadBytes, l.MetadataBytes = cmp.Or(l.PayloadBytes, 1<<20), cmp.Or(l.MetadataBytes, 16<<10)
	l.BatchRecords, l.BatchBytes = cmp.Or(l.BatchRecords, 1000), cmp.Or(l.BatchBytes, max(16<<20, l.PayloadBytes))
	l.Streams, l.Groups, l.Partitions = cmp.Or(l.Streams, 100), cmp.Or(l.Groups, 100), cmp.Or(l.Partitions, 64)
	return l
}

// Check refuses limits that a store cannot honour.
func (l Limits) Check() error {
	return cmp.Or(
		scope.Count("Limits.Stream.PayloadBytes", l.PayloadBytes, 64<<20), scope.Count("Limits.Stream.MetadataBytes", l.MetadataBytes, 1<<20),
		scope.Count("Limits.Stream.BatchRecords", l.BatchRecords, 10_000), scope.Count("Limits.Stream.BatchBytes", l.BatchBytes, 256<<20),
		scope.Count("Limits.Stream.Streams", l.Streams, 100_000), scope.Count("Limits.Stream.Groups", l.Groups, 10_000),
		scope.Count("Limits.Stream.Partitions", l.Partitions, 1024))
}

// Options name the services that hold new streams' records in place of the store.
type Options struct {
	// Redis is a redis:// or rediss:// URL, for ack-streams.
	Redis string
	// Kafka is for commit-streams.
	Kafka KafkaOptions
}

// KafkaOptions describe a cluster.
type KafkaOptions struct {
	// Brokers are addresses, as HOST:PORT.
	Brokers []string
	// TLS is nil for plain connections.
	TLS *tls.Config
	// Mechanism is empty, "plain", "scram-sha-256" or "scram-sha-512".
	Mechanism, User, Password string
}

// Model is how a stream's groups keep their place.
type Model string

// The models.
const (
	AckModel    Model = "ack"
	CommitModel Model = "commit"
)

func modelOf(s *driver.Stream) Model {
	if s.Acked {
		return AckModel
	}
	return CommitModel
}

// Handle is one tenant's streams. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	scope   scope.Scope
	service *Service
	limits  *Limits
	store   driver.Store
	// staged says that store is an atomic call's.
	staged bool
}

// open is a stream with the log that has its records: log or acks, by its model.
type open struct {
	*driver.Stream
	log    driver.Log
	acks   driver.AckLog
	remote driver.Remote // nil in the store
}

// with runs one operation on a stream, which must have the model unless that is empty. Refusal is the
// outcome of checking the other arguments.
func with[T any](ctx context.Context, h *Handle, operation, name string, model Model, refusal error, do func(context.Context, open) (T, error)) (T, error) {
	return scope.Call(ctx, h.scope, "stream."+operation, opening(h, operation, name, model, refusal, do))
}

// opening is the body of such an operation.
func opening[T any](h *Handle, operation, name string, model Model, refusal error, do func(context.Context, open) (T, error)) func(context.Context) (T, error) {
	return func(ctx context.Context) (result T, err error) {
		if err := cmp.Or(scope.Name("stream", name, MaxNameBytes), refusal); err != nil {
			return result, err
		}
		stream, err := h.service.lookUp(ctx, driver.Key{Tenant: h.scope.Tenant, Name: name})
		if err != nil {
			return result, err
		}
		if model != "" && model != modelOf(stream) {
			return result, fault.New(fault.Precondition, "%s is for %s-streams, and %q has the model %q", operation, model, name, modelOf(stream))
		}
		o, err := h.service.open(stream)
		if err != nil {
			return result, err
		}
		return do(ctx, o)
	}
}

// act is with for an operation that has no result.
func act(ctx context.Context, h *Handle, operation, name string, model Model, refusal error, do func(context.Context, open) error) error {
	_, err := with(ctx, h, operation, name, model, refusal, func(ctx context.Context, o open) (struct{}, error) { return struct{}{}, do(ctx, o) })
	return err
}

// checkRead checks what all reads have.
func (h *Handle) checkRead(most int, wait wire.Duration) error {
	return cmp.Or(scope.Count("max", most, h.limits.BatchRecords), scope.Duration("wait", wait, MaxWait))
}

func (h *Handle) most(asked int) int { return cmp.Or(asked, min(defaultMax, h.limits.BatchRecords)) }

// await calls try until it finds something, fails, or the wait is over.
func (h *Handle) await(ctx context.Context, o open, wait wire.Duration, try func() (found bool, err error)) error {
	changed, stop := h.service.watch(o.Stream)
	defer stop()
	for end := time.Now().Add(wait.Std()); ; {
		if found, err := try(); found || err != nil || !time.Now().Before(end) {
			return err
		}
		select {
		case <-changed:
		case <-time.After(min(h.service.pollInterval, time.Until(end))):
		case <-h.service.stopped:
			return fault.New(fault.Unavailable, "the backend is closed")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
