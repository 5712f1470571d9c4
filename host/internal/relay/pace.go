package relay

import (
	"errors"
	"slices"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/outbox"
)

// An idle outbox is polled less and less often, from shortestWait up to a longest wait. With many outboxes
// that is a spacing for each, so that the host's polls a second are bounded.
const (
	shortestWait = 100 * time.Millisecond
	// These are for an outside application, whose writes only polling can find.
	sourceWait, sourceSpacing = 2 * time.Second, 50 * time.Millisecond
	// These are for a tenant's own database, whose writes come with a hint unless their host dies.
	ownWait, ownSpacing = 30 * time.Second, 250 * time.Millisecond
	// longIdle stands for the last wait of an outbox that has only been listed, which goes straight to the longest.
	longIdle = 24 * time.Hour
	// unlikelyWait follows a write that did not name the outbox.
	unlikelyWait = time.Second
	// A destination that is down may hold its round up. It is then left alone for retryShare times as long.
	retryShare = 4
)

// census counts the outboxes that are polled.
type census struct{ sources, own int }

func (c census) longestWait(isSource, failing bool) time.Duration {
	if !isSource {
		return max(ownWait, time.Duration(c.own)*ownSpacing)
	}
	wait := max(sourceWait, time.Duration(c.sources)*sourceSpacing)
	if failing {
		return max(wait, ownWait)
	}
	return wait
}

// pace decides when one outbox has its next round, and which destinations that passes over. It has no clock.
type pace struct {
	isSource bool
	// wait is the last wait between rounds.
	wait time.Duration
	// broken is set while the outbox's own database fails.
	broken bool
	// down has the destinations that did not take a row. Rounds pass over them until retryAt, so that
	// their rows cannot fill every round.
	down      []outbox.Destination
	retryAt   time.Time
	retryWait time.Duration
}

// result is what came of a round.
type result struct {
	outbox.Round
	err error
	// skipped has the destinations that the round passed over, and down those that it found to be down.
	skipped, down []outbox.Destination
	took          time.Duration
}

func (p *pace) failing() bool { return p.broken || len(p.down) > 0 }

// hinted returns the wait for the round that follows a write.
func (p *pace) hinted(likely bool) time.Duration {
	if !likely || p.broken {
		return unlikelyWait
	}
	p.wait = 0
	return 0
}

// skip returns the destinations that a round which starts now passes over.
func (p *pace) skip(now time.Time) []outbox.Destination {
	if now.Before(p.retryAt) {
		return p.down
	}
	return nil
}

// finished returns the wait for the next round. It is false if only a hint can bring new rows.
func (p *pace) finished(r result, polled census, now time.Time) (wait time.Duration, again bool) {
	if errors.Is(r.err, fault.NotFound) || errors.Is(r.err, fault.NotConfigured) {
		*p = pace{isSource: p.isSource}
		return 0, false
	}
	wasBroken := p.broken
	p.broken = r.err != nil && len(r.down) == 0
	if p.broken && !wasBroken {
		p.wait = 0
	}
	skipsMore := !p.broken && p.noteDown(r, now)
	longest := polled.longestWait(p.isSource, p.broken)
	switch {
	case r.Relayed+r.Failed > 0:
		p.wait = 0
	case skipsMore:
		return 0, true // Other rows may be waiting behind those of the destination.
	case !p.failing() && !r.Shared:
		return 0, false
	case !p.failing() && !r.HasTable:
		p.wait = longest
	case p.broken && !r.Shared:
		p.wait = min(max(2*p.wait, shortestWait), ownWait)
	default:
		p.wait = min(max(2*p.wait, shortestWait), longest)
	}
	if len(p.down) > 0 && !p.broken {
		return min(p.wait, p.retryAt.Sub(now)), true
	}
	return p.wait, true
}

// noteDown reports whether the next round will pass over more destinations than this one did.
func (p *pace) noteDown(r result, now time.Time) bool {
	p.down = slices.Concat(r.skipped, r.down)
	p.down = p.down[:min(len(p.down), outbox.MaxSkipped)]
	switch {
	case len(p.down) == 0:
		p.retryWait = 0
	case len(r.skipped) == 0:
		p.retryWait = min(max(2*p.retryWait, shortestWait), ownWait)
		p.retryAt = now.Add(max(p.retryWait, retryShare*r.took))
	case len(r.down) > 0:
		// The round that this is for must come before the retry, however long this one took.
		p.retryAt = p.retryAt.Add(r.took)
	}
	return len(p.down) > len(r.skipped)
}
