// Package survey reads from the store what is waiting, for the host's metrics.
//
// A subject is read only when someone asks for metrics, by one query at a time, and the result is kept for
// a while. However often a host is scraped, a subject has a query under way for a fifth of the time at most.
package survey

import (
	"context"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives"
)

const (
	// fresh is the least time for which a reading is kept, and rest is how many times as long as it took.
	fresh, rest = 10 * time.Second, 4
	// streamSpacing is how long a reading of the streams is kept for each stream, since each takes queries of its own.
	streamSpacing = 50 * time.Millisecond
	// patience is how long a scrape waits for new readings before it takes the old ones.
	patience = 3 * time.Second
	// namedPerTenant is how many of a tenant's queues, groups and outboxes each have series of their own.
	namedPerTenant = 20
)

// Config is what a survey needs.
type Config struct {
	Backend   *primitives.Backend
	Store     control.SurveyStore
	Roster    *control.Roster
	Telemetry *telemetry.Telemetry
}

// Survey is safe for concurrent use.
type Survey struct {
	Config
	ctx     context.Context
	stop    context.CancelFunc
	readers sync.WaitGroup

	mu       sync.Mutex
	subjects []*subject

	// streamsRead counts the streams that the last read asked about. It belongs to that subject's read.
	streamsRead int

	outboxMu sync.Mutex
	// outboxes has, by tenant and source, those that the relay has seen, and is true for the ones that may hold rows.
	outboxes map[string]map[string]bool
}

// subject is a part of the survey that is read, and fails, on its own.
type subject struct {
	name string
	read func(context.Context) (readings, error)

	readings readings
	// readAt is when the last read that succeeded began.
	readAt, dueAt time.Time
	// done is closed when the latest read has ended.
	done    chan struct{}
	reading bool
}

// New returns a survey, which must be closed.
func New(config Config) *Survey {
	s, now := &Survey{Config: config, outboxes: map[string]map[string]bool{}}, time.Now()
	s.ctx, s.stop = context.WithCancel(context.Background())
	for name, read := range map[string]func(context.Context) (readings, error){
		"store": s.readStore, "queues": s.readQueues, "streams": s.readStreams, "outboxes": s.readOutboxes, "schedules": s.readSchedules,
	} {
		s.subjects = append(s.subjects, &subject{name: name, read: read, readAt: now})
	}
	config.Roster.OnChange(s.tenantChanged)
	return s
}

// Close ends the reads. Later reports have the last readings.
func (s *Survey) Close() error {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.readers.Wait()
	return nil
}

var surveyAge = &telemetry.Family{Name: "kiln.survey.age", Kind: telemetry.Gauge, Unit: "s", Help: "How old the gauges are that are read from the store."}

// Report is a [telemetry.Source].
func (s *Survey) Report(ctx context.Context, report *telemetry.Report) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, done := range s.refresh() {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	var all []readings
	s.mu.Lock()
	for _, subject := range s.subjects {
		all = append(all, subject.readings)
		report.Set(surveyAge, time.Since(subject.readAt).Seconds(), "subject", subject.name)
	}
	s.mu.Unlock()
	for _, readings := range all {
		readings.report(report, s.Telemetry)
	}
}

// refresh starts the reads that are due, and returns all that are under way.
func (s *Survey) refresh() (reads []chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, subject := range s.subjects {
		if !subject.reading && s.ctx.Err() == nil && time.Now().After(subject.dueAt) {
			subject.reading, subject.done = true, make(chan struct{})
			s.readers.Go(func() { s.read(subject) })
		}
		if subject.reading {
			reads = append(reads, subject.done)
		}
	}
	return reads
}

func (s *Survey) read(subject *subject) {
	began := time.Now()
	readings, err := subject.read(s.ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil { // A failure shows as the subject's age.
		subject.readings, subject.readAt = readings, began
	}
	subject.reading, subject.dueAt = false, time.Now().Add(max(fresh, rest*time.Since(began), s.keepFor(subject)))
	close(subject.done)
}

// keepFor returns how long a subject's size calls for its reading to be kept.
func (s *Survey) keepFor(subject *subject) time.Duration {
	if subject.name != "streams" {
		return 0
	}
	return time.Duration(s.streamsRead) * streamSpacing
}

// within bounds one query.
func within[T any](ctx context.Context, timeout time.Duration, query func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return query(ctx)
}
