// Package commit runs work whose writes are staged, and then commit together or not at all.
//
// No connection or lock is held while the work runs. Its reads are checked at the commit, and if one
// has changed the work runs again.
package commit

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Limits bound one run.
type Limits struct{ Writes, Bytes, Reads, ReadBytes int }

// Stage stands in for the store during one run. Writes that it does not stage go straight through, so
// whoever lends it out must refuse them.
type Stage struct {
	driver.Store
	limits Limits
	clock  func() time.Time
	// ctx is the run's, whose meter pays for what is staged.
	ctx context.Context

	mu       sync.Mutex
	set      driver.Commit
	keys     map[driver.Key]*key
	after    []func(context.Context) error
	used     Limits
	reserved int64
	closed   bool
	// overflow keeps a run that ignored a refusal from committing the part that fitted.
	overflow error
}

// spend counts against the limits. It is called with the lock held.
func (s *Stage) spend(more Limits) error {
	u := &s.used
	u.Writes, u.Bytes, u.Reads, u.ReadBytes = u.Writes+more.Writes, u.Bytes+more.Bytes, u.Reads+more.Reads, u.ReadBytes+more.ReadBytes
	switch {
	case s.closed:
		return fault.New(fault.Precondition, "the atomic call has ended")
	case s.overflow != nil:
	case u.Writes > s.limits.Writes || u.Bytes > s.limits.Bytes:
		s.overflow = fault.New(fault.Limit, "an atomic call may make %d writes of %d bytes together; split the work into several jobs", s.limits.Writes, s.limits.Bytes)
	case u.Reads > s.limits.Reads || u.ReadBytes > s.limits.ReadBytes:
		s.overflow = fault.New(fault.Limit, "an atomic call may read %d keys of %d bytes together; split the work into several jobs", s.limits.Reads, s.limits.ReadBytes)
	default:
		s.overflow = s.reserve()
	}
	return s.overflow
}

// reserve charges the run's meter for what is staged, a step at a time. The first step is part of what every call pays.
func (s *Stage) reserve() error {
	const step, bytesPerItem = 32 << 10, 512
	// A write is held as it was staged, and again as it is sent to the store.
	held := int64(2*s.used.Bytes + s.used.ReadBytes + bytesPerItem*(s.used.Writes+s.used.Reads))
	missing := held/step*step - s.reserved
	if missing <= 0 {
		return nil
	}
	if err := meter.From(s.ctx).Reserve(s.ctx, missing); err != nil {
		return err
	}
	s.reserved += missing
	return nil
}

func (s *Stage) add(cost Limits, stage func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.spend(cost)
	if err == nil {
		stage()
	}
	return err
}

// Enqueue stages jobs. Whether one is a duplicate is decided at the commit, which then drops it.
func (s *Stage) Enqueue(_ context.Context, jobs []driver.NewJob) (results []driver.Enqueued, err error) {
	_, size := (&driver.Commit{Jobs: jobs}).Weight()
	err = s.add(Limits{Writes: len(jobs), Bytes: size}, func() {
		for _, job := range jobs {
			job.Payload = append([]byte{}, job.Payload...)
			s.set.Jobs, results = append(s.set.Jobs, job), append(results, driver.Enqueued{ID: job.ID})
		}
	})
	return results, err
}

// Settle makes settlements fences of the commit.
func (s *Stage) Settle(_ context.Context, settlements []driver.Settlement) ([]error, error) {
	return make([]error, len(settlements)), s.add(Limits{}, func() {
		for _, settlement := range settlements {
			settlement.Result = bytes.Clone(settlement.Result)
			s.set.Settlements = append(s.set.Settlements, settlement)
		}
	})
}

// Commit stages a set's appends and advances. Their offsets are not known yet.
func (s *Stage) Commit(_ context.Context, set *driver.Commit) (driver.Committed, error) {
	_, size := set.Weight()
	return driver.Committed{}, s.add(Limits{Writes: len(set.Appends), Bytes: size}, func() {
		s.set.Appends, s.set.Advances = append(s.set.Appends, set.Appends...), append(s.set.Advances, set.Advances...)
	})
}

// AfterCommit keeps an effect of the given size until the commit has been stored.
func (s *Stage) AfterCommit(size int, effect func(context.Context) error) error {
	return s.add(Limits{Writes: 1, Bytes: size}, func() { s.after = append(s.after, effect) })
}
