package plugins

import (
	"cmp"
	"time"

	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// The bounds of [[stream]] triggers.
const maxStreams, maxBatch, maxStreamConcurrency = 100, 1000, 64

// Stream makes the plugin the consumer of a stream's group. A deploy makes what is not there yet.
type Stream struct {
	Name  string `toml:"name" json:"name"`
	Group string `toml:"group" json:"group"`
	// Model and Partitions are for making the stream, and must match if it exists.
	Model      stream.Model `toml:"model" json:"model,omitempty"`
	Partitions int          `toml:"partitions" json:"partitions,omitempty"`
	// Start is where the group begins when it is made.
	Start stream.Position `toml:"start" json:"start,omitempty"`
	// Atomic commits a call's writes together with its records' inbox rows.
	Atomic bool `toml:"atomic" json:"atomic,omitempty"`
	// Batch is the most records of one call.
	Batch int `toml:"batch" json:"batch"`
	// Concurrency is how many batches of an ack-stream each host handles at once.
	Concurrency int           `toml:"concurrency" json:"concurrency"`
	MaxAttempts int           `toml:"max_attempts" json:"max_attempts"`
	Backoff     Backoff       `toml:"backoff" json:"backoff"`
	Lease       wire.Duration `toml:"lease" json:"lease"`
	Timeout     wire.Duration `toml:"timeout" json:"timeout"`
	// DeadLetter is the stream for records that cannot be handled. Without one their partition pauses.
	DeadLetter string `toml:"dead_letter" json:"dead_letter,omitempty"`
}

// GroupName names the group as the primitive does.
func (s *Stream) GroupName() stream.GroupName {
	return stream.GroupName{Stream: s.Name, Group: s.Group}
}

func (s *Stream) setDefaults(m *Manifest) {
	s.Group, s.Batch, s.Concurrency, s.MaxAttempts = cmp.Or(s.Group, m.Name), cmp.Or(s.Batch, 100), cmp.Or(s.Concurrency, 1), cmp.Or(s.MaxAttempts, 5)
	s.Lease, s.Timeout = cmp.Or(s.Lease, wire.Duration(DefaultLease)), cmp.Or(s.Timeout, m.Limits.Timeout)
	s.Backoff.Max = cmp.Or(s.Backoff.Max, max(wire.Duration(time.Minute), s.Backoff.Initial))
	s.Backoff.Initial = cmp.Or(s.Backoff.Initial, min(wire.Duration(time.Second), s.Backoff.Max))
}

// checkStreams leaves names, models and positions to the primitive, which a deploy asks.
func (m *Manifest) checkStreams() error {
	if len(m.Streams) > maxStreams {
		return invalid("there are %d [[stream]] triggers; the limit is %d", len(m.Streams), maxStreams)
	}
	for i := range m.Streams {
		s := &m.Streams[i]
		switch {
		case s.Name == "":
			return invalid(`a [[stream]] has no name; add a line such as name = "orders"`)
		case m.Stream(s.GroupName()) != s:
			return invalid("[[stream]] %.80q with group %.80q is listed twice; remove one", s.Name, s.Group)
		case s.Batch < 1 || s.Batch > maxBatch:
			return invalid("stream.batch is %d; it must be from 1 to %d", s.Batch, maxBatch)
		case s.Concurrency < 1 || s.Concurrency > maxStreamConcurrency:
			return invalid("stream.concurrency is %d; it must be from 1 to %d", s.Concurrency, maxStreamConcurrency)
		case s.MaxAttempts < 1:
			return invalid("stream.max_attempts is %d; it must be at least 1", s.MaxAttempts)
		case s.Lease.Std() > stream.MaxLease:
			return invalid("stream.lease is %s; the longest is %s, and the host extends it while a batch runs", s.Lease, stream.MaxLease)
		case s.DeadLetter == s.Name:
			return invalid("dead_letter names the stream %.80q itself, where a bad record would come round for ever; name another", s.Name)
		}
		if err := cmp.Or(
			checkDuration("stream.lease", s.Lease, time.Second), checkDuration("stream.timeout", s.Timeout, time.Millisecond),
			checkDuration("stream.backoff.initial", s.Backoff.Initial, time.Millisecond), checkDuration("stream.backoff.max", s.Backoff.Max, s.Backoff.Initial.Std()),
		); err != nil {
			return err
		}
	}
	return nil
}
