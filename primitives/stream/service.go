package stream

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/internal/memo"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const (
	// definedChannel carries the tenant and name of a stream that has been made or deleted.
	definedChannel = "stream.deleted"
	// definitionLife bounds how long a host that missed such a signal uses the old definition.
	definitionLife = 5 * time.Second
)

// Remotes are the clients for [Options]. It is for package primitives.
type Remotes struct {
	Redis interface {
		driver.Remote
		driver.AckLog
		// PruneConsumers forgets the idle consumers of each group that has more than most.
		PruneConsumers(ctx context.Context, stream *driver.Stream, most int) error
	}
	Kafka interface {
		driver.Remote
		driver.Log
	}
}

// Close closes those that there are.
func (r Remotes) Close() (err error) {
	for _, remote := range []driver.Remote{r.Redis, r.Kafka} {
		if remote != nil {
			err = errors.Join(err, remote.Close())
		}
	}
	return err
}

// Service is what the handles of one backend share. It is for package primitives.
type Service struct {
	env          scope.Env
	limits       Limits
	remotes      Remotes
	pollInterval time.Duration

	definitions memo.Cache[driver.Key, definition]
	// changes has a channel for each incarnation.
	changes driver.Bus
	stops   []func()
	stopped <-chan struct{}
	sending sync.WaitGroup
}

type definition struct {
	stream *driver.Stream
	readAt time.Time
}

// Open starts a service, which closes the remotes with itself.
func Open(env scope.Env, limits Limits, remotes Remotes, pollInterval time.Duration) *Service {
	ctx, stop := context.WithCancel(context.Background())
	s := &Service{
		env: env, limits: limits, remotes: remotes, pollInterval: pollInterval, stopped: ctx.Done(),
		definitions: otter.Must(&otter.Options[driver.Key, definition]{MaximumSize: 10_000}),
	}
	s.stops = []func(){
		stop,
		env.Store.Listen(driver.StreamChannel, func(incarnation string) { s.changes.Notify(incarnation, "") }, s.changes.Resync),
		env.Store.Listen(definedChannel, func(payload string) {
			tenant, name, _ := strings.Cut(payload, " ")
			s.definitions.Invalidate(driver.Key{Tenant: tenant, Name: name})
		}, s.definitions.InvalidateAll),
	}
	if remotes.Redis != nil || remotes.Kafka != nil {
		s.sending.Go(func() { s.keepSending(ctx) })
	}
	return s
}

// Close ends every wait. The store is still open.
func (s *Service) Close() error {
	for _, stop := range s.stops {
		stop()
	}
	s.sending.Wait()
	return s.remotes.Close()
}

// Handle returns one tenant's streams. Staged says that the store is an atomic call's.
func (s *Service) Handle(tenant scope.Scope, store driver.Store, staged bool) *Handle {
	return &Handle{scope: tenant, service: s, limits: &s.limits, store: store, staged: staged}
}

// Capability describes both models as they are configured.
func (s *Service) Capability() []capability.Report {
	const once = "Delivery is at least once; an atomic consumer's effects happen once."
	acks, commits := s.env.Profile.Of("ack-stream", once), s.env.Profile.Of("commit-stream", once)
	const late = "An atomic call's appends arrive after its commit, and may repeat under one event id."
	if s.remotes.Redis != nil {
		acks.Backend, acks.Durable = driver.InRedis, false
		acks.Limitations = append(acks.Limitations, late, "Entries are as durable as the Redis server is set to make them.", "Retention is by age only, and is applied by maintain.")
	}
	if s.remotes.Kafka != nil {
		commits.Backend, commits.Durable = driver.InKafka, true
		commits.Limitations = append(commits.Limitations, late, "Groups and their offsets are kept in the store, so Kafka's own tools do not show them.")
	}
	return []capability.Report{acks, commits}
}

// lookUp returns a definition, which the caller must not change.
func (s *Service) lookUp(ctx context.Context, name driver.Key) (*driver.Stream, error) {
	if known, ok := s.definitions.GetIfPresent(name); ok && time.Since(known.readAt) < definitionLife {
		return known.stream, nil
	}
	found, err := s.env.Store.ListStreams(ctx, name, 1)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 || found[0].Tenant != name.Tenant || found[0].Name != name.Name {
		return nil, driver.NoStream(name.Name)
	}
	s.definitions.Set(name, definition{&found[0], time.Now()})
	return &found[0], nil
}

func (s *Service) open(stream *driver.Stream) (open, error) {
	switch r := s.remotes; {
	case stream.Backend == driver.InStore:
		return open{Stream: stream, log: s.env.Store, acks: rules.AckLog{Store: s.env.Store}}, nil
	case stream.Backend == driver.InRedis && r.Redis != nil:
		return open{Stream: stream, acks: r.Redis, remote: r.Redis}, nil
	case stream.Backend == driver.InKafka && r.Kafka != nil:
		return open{Stream: stream, log: r.Kafka, remote: r.Kafka}, nil
	}
	return open{}, fault.New(fault.NotConfigured, "stream %q is kept in %s, and this host was started without --%[2]s", stream.Name, stream.Backend)
}

// watch returns a channel that gets a value when a stream may have changed.
func (s *Service) watch(stream *driver.Stream) (changed <-chan struct{}, stop func()) {
	bell := make(chan struct{}, 1)
	ring := func() {
		select {
		case bell <- struct{}{}:
		default:
		}
	}
	return bell, s.changes.Listen(stream.Incarnation(), func(string) { ring() }, ring)
}

func (s *Service) announce(stream *driver.Stream) {
	s.env.Store.Notify(driver.StreamChannel, stream.Incarnation())
}

// Sweeps lists the ways in which expired state is reclaimed.
func (s *Service) Sweeps() []driver.Sweep {
	return []driver.Sweep{{Name: "stream.records", Run: s.sweepRecords}}
}

// sweepRecords goes on past a stream that fails. It writes nothing for one that has nothing to trim.
func (s *Service) sweepRecords(ctx context.Context, limit int) (total int, failure error) {
	for from := (driver.Key{}); ; {
		tails, err := s.env.Store.StreamTails(ctx, from, scope.MaxPage)
		if err != nil {
			return total, err
		}
		for i := range tails {
			stream := &tails[i].Stream
			from = driver.Key{Tenant: stream.Tenant, Name: stream.Name + "\x01"}
			if stream.Backend == driver.InStore && !tails[i].PastRetention() {
				continue
			}
			trimmed, err := s.expire(ctx, stream, limit-total)
			total, failure = total+trimmed, errors.Join(failure, err)
			if total >= limit {
				return total, failure
			}
		}
		if len(tails) < scope.MaxPage {
			return total, failure
		}
	}
}

// expire leaves Kafka's topics to its brokers, and bound streams to their owners.
func (s *Service) expire(ctx context.Context, stream *driver.Stream, limit int) (total int, err error) {
	if stream.Backend == driver.InRedis && s.remotes.Redis != nil {
		pruneErr := s.remotes.Redis.PruneConsumers(ctx, stream, MaxMembers)
		defer func() { err = errors.Join(err, pruneErr) }()
	}
	if stream.Backend == driver.InRedis && !stream.Bound && s.remotes.Redis != nil {
		through, err := s.remotes.Redis.Before(ctx, stream, s.env.Clock().Add(-stream.MaxAge))
		if err != nil {
			return 0, err
		}
		trimmed, err := s.remotes.Redis.TrimEntries(ctx, stream, through, 0)
		return int(trimmed), err
	}
	for partition := 0; stream.Backend == driver.InStore && partition < stream.Partitions && total < limit && err == nil; partition++ {
		var trimmed int
		trimmed, err = s.env.Store.TrimLog(ctx, stream, partition, 0, limit-total)
		total += trimmed
	}
	return total, err
}
