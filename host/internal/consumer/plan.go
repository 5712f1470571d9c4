package consumer

import (
	"time"

	"github.com/kilnhost/kiln/primitives/stream"
)

// This file has the decisions about when a reader works. They depend on no clock and no store.

const (
	// The pause after a failure that is no record's fault doubles between these. With many readers the
	// longest is retrySpacing for each, so that an outage is met by a bounded number of tries a second.
	minPause, maxPause = 100 * time.Millisecond, 5 * time.Second
	retrySpacing       = 10 * time.Millisecond

	// pollInterval is how often a reader that is at work looks for records whose append was not announced.
	pollInterval = 500 * time.Millisecond
	// An idle stream in Redis or Kafka is polled, since the store cannot see its records. The longest
	// wait is the spacing times the number of such readers, so the host's polls a second are bounded. Only a
	// bound stream depends on polls: Kiln announces what it appends to its own.
	boundSpacing, ownSpacing = 50 * time.Millisecond, 250 * time.Millisecond
)

// retryPause returns the pause that follows a run of failures, on a host with so many readers.
func retryPause(failures, readers int) time.Duration {
	return min(minPause<<min(failures-1, 20), max(maxPause, time.Duration(readers)*retrySpacing))
}

// remotePollWait returns the wait before the next poll of a stream in Redis or Kafka, after so many that
// found nothing. Alike counts the host's readers of such streams that are bound, or not, as this one is.
func remotePollWait(emptyPolls int, bound bool, alike int) time.Duration {
	spacing := ownSpacing
	if bound {
		spacing = boundSpacing
	}
	return min(pollInterval<<min(emptyPolls, 20), max(pollInterval, time.Duration(alike)*spacing))
}

// retries is how far a batch has got with a record that fails.
type retries struct {
	// singly counts the records that go one to a call, to find the one that failed a whole batch.
	singly int
	// suspect is the message id of the record that has failed, and attempts how often.
	suspect  string
	attempts int
	// verdict says why the suspect is given up on, once it is.
	verdict string
	// refusals counts the calls in a row that could not be made, or that met an outage.
	refusals int
	// notBefore is when the next call may be made.
	notBefore time.Time
}

// postponed is a batch that was put down unfinished. Its records are read again when it is taken up.
type postponed struct {
	retries
	// inbox and offset tell whether the group has been reset, or has moved on, since.
	inbox  string
	offset int64
}

// outlook is what a reader could do about its group.
type outlook struct {
	// free is set if there are records that this reader could take now, and taken if other members have some.
	free, taken bool
	// retryAt is when the first postponed batch is due, or zero if none has to wait.
	retryAt time.Time
	// paused is set if every partition is.
	paused bool
}

func (o *outlook) waitUntil(at time.Time) {
	if o.retryAt.IsZero() || at.Before(o.retryAt) {
		o.retryAt = at
	}
}

// assess works out a member's outlook. Batches are by partition or, in an ack-stream, by the number of
// their consumer, of which there are so many.
func assess(progress stream.Progress, member string, batches map[int]postponed, consumers int, now time.Time) outlook {
	o := outlook{paused: true}
	for partition, p := range progress.Partitions {
		o.paused = o.paused && p.Paused != ""
		switch {
		case !p.Behind:
		case progress.Model == stream.AckModel:
			for consumer := range consumers {
				if b := batches[consumer]; b.waits(progress.Inbox, 0, now) {
					o.waitUntil(b.notBefore)
				} else {
					o.free = true
				}
			}
		case p.Member != "" && p.Member != member:
			o.taken = true
		case batches[partition].waits(progress.Inbox, p.Next, now):
			o.waitUntil(batches[partition].notBefore)
		default:
			o.free = true
		}
	}
	return o
}

// waits reports whether a batch is still the one that its group is at, and is not due yet.
func (b postponed) waits(inbox string, next int64, now time.Time) bool {
	return b.inbox == inbox && next <= b.offset && now.Before(b.notBefore)
}

// needsJoin reports whether a join would change what a member may work on: a partition with records has
// no member, or one of its own has been moved, reset, paused or resumed.
func needsJoin(progress stream.Progress, has []stream.Assignment) bool {
	for _, a := range has {
		if a.Partition >= len(progress.Partitions) {
			continue
		}
		if p := progress.Partitions[a.Partition]; p.Epoch != a.Epoch || p.Paused != a.Paused {
			return true
		}
	}
	for _, p := range progress.Partitions {
		if p.Behind && p.Member == "" {
			return true
		}
	}
	return false
}
