package survey

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/outbox"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// quickly bounds a query about one thing, and slowly one about all.
	quickly, slowly = 2 * time.Second, 30 * time.Second
	streamPage      = 1000
)

var (
	storeUp      = newGauge("kiln.store.up", "", "1 if the store answers.")
	scheduleLag  = newGauge("kiln.scheduler.lag", "s", "How long the most overdue schedule has waited for a host.")
	readyJobs    = newGauge("kiln.queue.ready_jobs", "", "Jobs that wait for a worker.", "queue")
	delayedJobs  = newGauge("kiln.queue.delayed_jobs", "", "Jobs that wait for their time, or for a retry.", "queue")
	leasedJobs   = newGauge("kiln.queue.leased_jobs", "", "Jobs that a worker holds.", "queue")
	deadJobs     = newGauge("kiln.queue.dead_jobs", "", "Jobs that have died, and are still kept.", "queue")
	queueAge     = newGauge("kiln.queue.oldest_age", "s", "How long the oldest ready job has waited. It is 0 while its queue or tenant is held.", "queue")
	streamLag    = newGauge("kiln.stream.lag_records", "", "Records that a group has not finished with.", "stream", "group")
	streamPaused = newGauge("kiln.stream.paused_partitions", "", "Partitions on which a group is paused.", "stream", "group")
	streamsDown  = newGauge("kiln.stream.unreadable", "", "Streams whose lag could not be read.", "stream")
	outboxRows   = newGauge("kiln.outbox.pending_rows", "", "Rows that wait for the relay.", "source")
	outboxFailed = newGauge("kiln.outbox.failed_rows", "", "Rows that could not be relayed.", "source")
	outboxAge    = newGauge("kiln.outbox.oldest_age", "s", "How long the first pending row has waited.", "source")
	outboxesDown = newGauge("kiln.outbox.unreadable", "", "Outboxes whose database did not answer.", "source")
)

func (s *Survey) active(tenant string) bool { return s.Roster.Get(tenant).State == tenants.Active }

func (s *Survey) readStore(ctx context.Context) (readings, error) {
	up := 0.0
	if _, err := within(ctx, quickly, s.Backend.Store().Now); err == nil {
		up = 1
	}
	return readings{{gauge: storeUp}: up}, ctx.Err()
}

func (s *Survey) readSchedules(ctx context.Context) (readings, error) {
	lag, err := within(ctx, slowly, s.Store.ScheduleLag)
	return readings{{gauge: scheduleLag}: lag.Seconds()}, err
}

func (s *Survey) readQueues(ctx context.Context) (readings, error) {
	queues, err := within(ctx, slowly, func(ctx context.Context) ([]control.QueueSurvey, error) {
		return s.Store.SurveyQueues(ctx, namedPerTenant)
	})
	r, named := zeros(readyJobs, delayedJobs, leasedJobs, deadJobs, queueAge), places{}
	for _, q := range queues {
		of := others(q.Tenant)
		if q.Queue != "" {
			of = named.of(q.Tenant, q.Queue)
		}
		if !s.active(q.Tenant) {
			q.OldestSeconds = 0
		}
		r.add(readyJobs, of, float64(q.Ready))
		r.add(delayedJobs, of, float64(q.Delayed))
		r.add(leasedJobs, of, float64(q.Leased))
		r.add(deadJobs, of, float64(q.Dead))
		r.add(queueAge, of, q.OldestSeconds)
	}
	return r, err
}

// readStreams asks about each stream that has a group, since its records may be in Redis or Kafka.
func (s *Survey) readStreams(ctx context.Context) (readings, error) {
	r, named, down := zeros(streamLag, streamPaused, streamsDown), places{}, places{}
	s.streamsRead = 0
	for after := (control.StreamName{}); ; {
		page, err := within(ctx, slowly, func(ctx context.Context) ([]control.StreamName, error) {
			return s.Store.GroupedStreams(ctx, after, streamPage)
		})
		for _, after = range page {
			if !s.active(after.Tenant) || ctx.Err() != nil {
				continue
			}
			s.streamsRead++
			lag, err := within(ctx, quickly, func(ctx context.Context) (stream.LagResult, error) {
				return s.Backend.Tenant(after.Tenant).Stream().Lag(ctx, stream.LagRequest{Stream: after.Stream})
			})
			if err != nil && !errors.Is(err, fault.NotFound) {
				r.add(streamsDown, down.of(after.Tenant, after.Stream), 1)
			}
			for _, group := range lag.Groups {
				of := named.of(after.Tenant, after.Stream, group.Group)
				r.add(streamLag, of, float64(group.Lag))
				r.add(streamPaused, of, float64(len(slices.DeleteFunc(group.Partitions, func(p stream.PartitionLag) bool { return p.Paused == "" }))))
			}
		}
		if err != nil || len(page) < streamPage {
			return r, cmp.Or(err, ctx.Err())
		}
	}
}

// Relayed hears of each round of the relay. Only an outbox that is new or has stirred is read, and then
// until it is empty, so that no idle tenant's database is opened for a scrape.
func (s *Survey) Relayed(name driver.DatabaseName, round outbox.Round, err error) {
	s.outboxMu.Lock()
	defer s.outboxMu.Unlock()
	if _, seen := s.outboxes[name.Tenant][name.Source]; err != nil || round.Relayed+round.Failed > 0 || round.HasTable && !seen {
		s.stir(name)
	}
}

// tenantChanged forgets the outboxes of a tenant that has gone.
func (s *Survey) tenantChanged(tenant string) {
	if s.Roster.Get(tenant).State != tenants.Deleted {
		return
	}
	s.outboxMu.Lock()
	defer s.outboxMu.Unlock()
	delete(s.outboxes, tenant)
}

// stir notes that an outbox may hold rows. The caller holds outboxMu.
func (s *Survey) stir(name driver.DatabaseName) {
	if s.Roster.Get(name.Tenant).State == tenants.Deleted {
		return
	}
	if s.outboxes[name.Tenant] == nil {
		s.outboxes[name.Tenant] = map[string]bool{}
	}
	s.outboxes[name.Tenant][name.Source] = true
}

// takeOutboxes returns those that may hold rows, and takes them to be empty until it hears otherwise.
func (s *Survey) takeOutboxes() (names []driver.DatabaseName) {
	s.outboxMu.Lock()
	defer s.outboxMu.Unlock()
	for tenant, sources := range s.outboxes {
		for source, stirred := range sources {
			if stirred && s.active(tenant) {
				names = append(names, driver.DatabaseName{Tenant: tenant, Source: source})
				sources[source] = false
			}
		}
	}
	slices.SortFunc(names, func(a, b driver.DatabaseName) int { return cmp.Compare(a.Source, b.Source) })
	return names
}

func (s *Survey) readOutboxes(ctx context.Context) (readings, error) {
	r, named := zeros(outboxRows, outboxFailed, outboxAge, outboxesDown), places{}
	for _, name := range s.takeOutboxes() {
		status, err := within(ctx, quickly, func(ctx context.Context) (outbox.Status, error) {
			return s.Backend.Tenant(name.Tenant).Outbox().Status(ctx, outbox.StatusRequest{Source: name.Source})
		})
		if errors.Is(err, fault.NotFound) || err == nil && status.Pending+status.Failed == 0 {
			continue
		}
		s.outboxMu.Lock()
		s.stir(name)
		s.outboxMu.Unlock()
		of := named.of(name.Tenant, name.Source)
		if err != nil {
			r.add(outboxesDown, of, 1)
			continue
		}
		r.add(outboxRows, of, float64(status.Pending))
		r.add(outboxFailed, of, float64(status.Failed))
		r.add(outboxAge, of, status.OldestAge.Std().Seconds())
	}
	return r, ctx.Err()
}
