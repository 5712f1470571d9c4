package scope

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/kilnhost/kiln/internal/admission"
)

// write is one call of an operation that is declared to add. It travels in the operation's context.
type write struct {
	reservation admission.Reservation
	// asked says that the operation has called [Admit].
	asked bool
}

type writeKey struct{}

// Admit asks the tenant's quotas for room, which is then held until the operation that ctx belongs to has ended.
// An operation may call it more than once, from its own goroutine.
func Admit(ctx context.Context, growth admission.Growth) error {
	w, ok := ctx.Value(writeKey{}).(*write)
	if !ok {
		return errors.New("the operation asks for room, but scope.operations does not declare that it adds")
	}
	w.asked = true
	if growth.IsZero() {
		return nil
	}
	return w.reservation.Add(ctx, growth)
}

// Reserve returns an empty reservation for a write that outlasts its operation, such as an upload. The caller ends it.
func (s Scope) Reserve() admission.Reservation { return s.Quotas.Reserve(s.Tenant) }

// runAsDeclared runs an operation's body, and holds it to its line in [operations].
func runAsDeclared[T any](ctx context.Context, s Scope, operation string, body func(context.Context) (T, error)) (T, error) {
	var none T
	declared := operations[operation]
	if declared == 0 {
		return none, fmt.Errorf("the operation %s is not declared in scope.operations", operation)
	}
	if declared == addsNothing {
		return body(ctx)
	}

	w := &write{reservation: s.Reserve()}
	result, err := body(context.WithValue(ctx, writeKey{}, w))
	if err == nil && declared == addsAtCommit && s.Staged != nil {
		s.Staged.keep(w.reservation)
	} else {
		w.reservation.End(admission.MayBeStored(err) || declared == addsInSteps)
	}
	if err == nil && !w.asked && declared != mayAdd {
		return none, fmt.Errorf("the operation %s is declared to add, but did not call scope.Admit", operation)
	}
	return result, err
}

// Staged keeps the reservations of the writes that one run of an atomic call has staged.
type Staged struct {
	// mu guards reservations, since a call may stage from several goroutines.
	mu           sync.Mutex
	reservations []admission.Reservation
}

func (s *Staged) keep(reservation admission.Reservation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reservations = append(s.reservations, reservation)
}

// End ends the reservations so far, once it is known whether the run may have committed.
func (s *Staged) End(stored bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, reservation := range s.reservations {
		reservation.End(stored)
	}
	s.reservations = nil
}
