// Package primitives is Kiln's backend as a plain Go library: open a store, pick a tenant, and use
// that tenant's keys and queues. A program that shares a PostgreSQL store with Kiln's hosts sees the
// same state as their guests.
package primitives

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/commit"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/postgres"
	"github.com/kilnhost/kiln/internal/sqlite"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/inbox"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Config describes a backend. Only Store is required.
type Config struct {
	// Store is "sqlite:PATH", "memory:" or a "postgres://" URL.
	Store string
	// ListenURL is a direct PostgreSQL URL for LISTEN, for when Store goes through a transaction
	// pooler. It defaults to Store; "off" leaves other hosts' writes to be found by polling.
	ListenURL string
	// PublicURL is where clients reach the hosts' gateway, for signed URLs.
	PublicURL string
	// Blobs says where the bytes of blobs are kept.
	Blobs blob.Options
	// Config has the key of secrets, and overrides.
	Config config.Options
	// Streams names the Redis and Kafka that hold new streams in place of the store.
	Streams stream.Options
	// SQL says where tenants' own databases are.
	SQL    sqldb.Options
	Limits Limits
	// Quota, if set, is asked before a tenant adds jobs or bytes, and can refuse them. A host sets its own.
	Quota func(tenant string, jobs, bytes int) error
	// PollInterval is how often the queues are polled while anyone waits for jobs. It bounds how
	// late a delayed job or an expired lease is noticed, and defaults to 400 ms.
	PollInterval time.Duration
	// Clock replaces the clock of a SQLite or memory store. PostgreSQL always uses its own.
	Clock func() time.Time
	// Logger hears of outages and internal errors. It defaults to [slog.Default].
	Logger *slog.Logger
	// TracerProvider gets a span for each call. It defaults to OpenTelemetry's global one.
	TracerProvider trace.TracerProvider
}

// Limits are the operator's bounds on each primitive. Hosts that share a store should agree on them.
type Limits struct {
	KV        kv.Limits
	Queue     queue.Limits
	Blob      blob.Limits
	Auth      auth.Limits
	RateLimit ratelimit.Limits
	Schedule  schedule.Limits
	PubSub    pubsub.Limits
	Config    config.Limits
	SQL       sqldb.Limits
	Stream    stream.Limits
	Inbox     inbox.Limits
	Atomic    AtomicLimits
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	return Limits{
		KV: l.KV.WithDefaults(), Queue: l.Queue.WithDefaults(), Blob: l.Blob.WithDefaults(), Auth: l.Auth.WithDefaults(),
		RateLimit: l.RateLimit.WithDefaults(), Schedule: l.Schedule.WithDefaults(), PubSub: l.PubSub.WithDefaults(),
		Config: l.Config.WithDefaults(), SQL: l.SQL.WithDefaults(), Stream: l.Stream.WithDefaults(), Inbox: l.Inbox.WithDefaults(),
		Atomic: l.Atomic.WithDefaults(),
	}
}

// Backend is an open store. It is safe for concurrent use.
type Backend struct {
	store  driver.Store
	limits Limits
	logger *slog.Logger
	tracer trace.Tracer
	env    scope.Env
	quotas admission.Quotas
	failed func(string, fault.Code)

	queues    *queue.Service
	blob      *blob.Service
	auth      *auth.Service
	ratelimit *ratelimit.Service
	schedule  *schedule.Service
	pubsub    *pubsub.Service
	config    *config.Service
	sql       *sqldb.Service
	streams   *stream.Service
	atomic    *commit.Runner
	// services has those of the above that are open, in the order in which they opened.
	services  []service
	closeOnce sync.Once
}

// service is a primitive with state of its own.
type service interface {
	Sweeps() []driver.Sweep
	Capability() []capability.Report
	Close() error
}

// Open opens the store and brings its schema up to date. The context bounds only that.
func Open(ctx context.Context, config Config) (*Backend, error) {
	if err := cmp.Or(
		config.Limits.KV.Check(),
		config.Limits.Queue.Check(),
		config.Limits.Stream.Check(),
		config.Limits.Atomic.check(),
		scope.Duration("PollInterval", wire.Duration(config.PollInterval), 24*time.Hour),
	); err != nil {
		return nil, err
	}
	config.Limits = config.Limits.WithDefaults()
	config.PollInterval = cmp.Or(config.PollInterval, 400*time.Millisecond)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	if config.TracerProvider == nil {
		config.TracerProvider = otel.GetTracerProvider()
	}
	store, err := openStore(ctx, config)
	if err != nil {
		return nil, err
	}
	b := &Backend{
		store: store, limits: config.Limits, logger: config.Logger,
		tracer: config.TracerProvider.Tracer("github.com/kilnhost/kiln/primitives"),
		queues: queue.NewService(store, config.Limits.Queue, config.PollInterval, config.Logger),
	}
	if err := b.openServices(ctx, config); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	b.EnforceQuotas(quotasOf(config.Quota))
	return b, nil
}

func (b *Backend) openServices(ctx context.Context, c Config) error {
	key, err := b.store.SigningKey(ctx, []byte(rand.Text()+rand.Text()))
	if err != nil {
		return err
	}
	profile, clock := profileOf(c), c.Clock
	if clock == nil || profile.Shared {
		clock = time.Now
	}
	b.env = scope.Env{
		Store: b.store, StoreURL: c.Store, Profile: profile, Clock: clock, Signer: &scope.Signer{Key: key, Clock: clock},
		PublicURL: strings.TrimSuffix(c.PublicURL, "/"), Logger: c.Logger,
	}
	var failures error
	keep := func(s service, err error) service {
		if failures = errors.Join(failures, err); err == nil {
			b.services = append(b.services, s)
		}
		return s
	}
	place, bytes, err := openPlace(ctx, c.Blobs.URL, c.Logger)
	if err != nil {
		return err
	}
	b.blob = keep(blob.Open(b.env, c.Limits.Blob, place, bytes)).(*blob.Service)
	b.auth = keep(auth.Open(ctx, b.env, c.Limits.Auth)).(*auth.Service)
	b.ratelimit = keep(ratelimit.Open(ctx, b.env, c.Limits.RateLimit)).(*ratelimit.Service)
	b.schedule = keep(schedule.Open(ctx, b.env, c.Limits.Schedule)).(*schedule.Service)
	b.pubsub = keep(pubsub.Open(ctx, b.env, c.Limits.PubSub)).(*pubsub.Service)
	b.config = keep(config.Open(ctx, b.env, c.Limits.Config, c.Config)).(*config.Service)
	b.sql = keep(sqldb.Open(ctx, b.env, c.Limits.SQL, c.SQL)).(*sqldb.Service)
	b.streams = keep(b.openStreams(c)).(*stream.Service)
	b.atomic = &commit.Runner{Store: b.store, Limits: commit.Limits(c.Limits.Atomic), Clock: clock, Logger: c.Logger}
	return failures
}

// Services are the parts of the primitives that act across tenants. They are for Kiln's own host, and
// no part of the compatible API.
type Services struct {
	Blob     *blob.Service
	Config   *config.Service
	Schedule *schedule.Service
	PubSub   *pubsub.Service
	SQL      *sqldb.Service
	Stream   *stream.Service
}

// Services returns the backend's services.
func (b *Backend) Services() Services {
	return Services{Blob: b.blob, Config: b.config, Schedule: b.schedule, PubSub: b.pubsub, SQL: b.sql, Stream: b.streams}
}

func openStore(ctx context.Context, config Config) (driver.Store, error) {
	retention := driver.Retention{Payload: config.Limits.Queue.PayloadRetention, Status: config.Limits.Queue.StatusRetention}
	switch scheme, rest, _ := strings.Cut(config.Store, ":"); {
	case config.Store == "memory:", scheme == "sqlite" && rest != "":
		return sqlite.Open(ctx, sqlite.Config{Path: rest, Clock: config.Clock, Logger: config.Logger, Retention: retention})
	case scheme == "postgres", scheme == "postgresql":
		return postgres.Open(ctx, postgres.Config{URL: config.Store, ListenURL: config.ListenURL, Logger: config.Logger, Retention: retention})
	}
	// The value stays out of the message, because a mistyped URL still holds its password.
	return nil, fault.New(fault.Invalid, "the store must be sqlite:PATH, memory: or postgres://USER:PASSWORD@HOST/DATABASE")
}

// Store returns the driver, for Kiln's own host. It is no part of the compatible API.
func (b *Backend) Store() driver.Store { return b.store }

// BindSignatures ties each signed URL to its tenant's incarnation, so that it is no use under a later
// tenant of the same name. It is for Kiln's own host, before it serves, and no part of the compatible API.
func (b *Backend) BindSignatures(incarnation func(tenant string) int64) {
	b.env.Signer.Incarnation = incarnation
}

// OnFailure has failed hear of each operation that fails through no fault of its caller. It is for Kiln's own
// host, before it serves, and no part of the compatible API.
func (b *Backend) OnFailure(failed func(operation string, code fault.Code)) { b.failed = failed }

// Limits returns the limits that are in effect.
func (b *Backend) Limits() Limits { return b.limits }

// Ping checks that the store answers.
func (b *Backend) Ping(ctx context.Context) error {
	return b.store.CheckWritable(ctx)
}

// WatchQueues calls onWork for each queue, of any tenant, that may have a job to dequeue: at once when a host
// announces one, at the next poll when one comes due, and again from time to time for as long as the queue has a
// visible job or an expired lease. Calls come one at a time, on the caller's goroutine; news of a queue that arrives
// during one is merged. It rides out outages, and returns when ctx ends or the backend is closed.
func (b *Backend) WatchQueues(ctx context.Context, onWork func(tenant, queue string)) {
	b.queues.Watch(ctx, onWork)
}

// Close ends every wait, lets commits in flight finish, and releases the store.
func (b *Backend) Close() (err error) {
	b.closeOnce.Do(func() {
		for _, s := range slices.Backward(b.services) {
			err = errors.Join(err, s.Close())
		}
		b.queues.Close()
		err = errors.Join(err, b.store.Close())
	})
	return err
}
