package quota

import (
	"context"
	"sync"

	"github.com/kilnhost/kiln/internal/admission"
)

// largeWrite is the part of its limit, as a divisor, from which a write waits for a measurement that is due.
const largeWrite = 16

// gauge is an amount that a tenant holds, such as its stored bytes. A host goes by the last measurement, and by
// what it has admitted that the measurement cannot have seen.
type gauge struct {
	refresher refresher

	// mu guards the fields below.
	mu       sync.Mutex
	measured reading
	// pending belongs to writes that are under way. No measurement clears it, however long they take.
	pending int64
	// written belongs to writes that have ended since the last measurement began.
	written int64
}

// reading is the result of a measurement.
type reading struct {
	total int64
	// uploads is the part of the total that is in native uploads which await completion.
	uploads int64
}

func (g *gauge) init(book *Book, read func(context.Context) (reading, error)) {
	g.refresher.book = book
	g.refresher.measure = func(ctx context.Context) error {
		g.mu.Lock()
		seen := g.written
		g.mu.Unlock()
		measured, err := read(ctx)
		if err != nil {
			return err
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		g.measured = measured
		g.written -= seen
		return nil
	}
}

// claim asks a gauge for room.
type claim struct {
	amount int64
	// held is what the same write has been given already.
	held int64
	// limit is 0 for none.
	limit  int64
	growth *admission.Growth
}

// reserve adds a claim's amount to what is pending, if it fits.
func (g *gauge) reserve(ctx context.Context, c claim) (fits bool, err error) {
	mayBeRefused := c.limit > 0 && !c.growth.Owed
	if mayBeRefused {
		if err := g.refresh(ctx, c); err != nil {
			return false, err
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if mayBeRefused && g.totalWith(c) > c.limit {
		return false, nil
	}
	g.pending += c.amount
	return true, nil
}

// totalWith is what the tenant would hold with a claim. The caller holds mu.
func (g *gauge) totalWith(c claim) int64 {
	total := g.measured.total + g.pending + g.written + c.amount
	if c.growth.Uploaded {
		// The claim is for one of the uploads, which must not be counted twice.
		total -= g.measured.uploads
	}
	return total
}

// refresh measures as often as a claim calls for.
func (g *gauge) refresh(ctx context.Context, c claim) error {
	g.mu.Lock()
	total := g.totalWith(c)
	g.mu.Unlock()

	large := c.held+c.amount > c.limit/largeWrite
	maxAge := measureLater
	switch {
	case total > c.limit/2 || large:
		maxAge = measureSoon
	case c.growth.Unsized:
		maxAge = measureUnsized
	}
	return g.refresher.refresh(ctx, maxAge, urgencyOf(c.growth, large || total > c.limit))
}

func urgencyOf(growth *admission.Growth, doubtful bool) urgency {
	switch {
	case growth.InTransaction:
		return neverWait
	case doubtful:
		return waitIfStale
	}
	return waitIfUnknown
}

// release ends the pending amount of a write.
func (g *gauge) release(amount int64, stored bool) {
	if amount == 0 {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pending -= amount
	if stored {
		g.written += amount
	}
}

// assume stands in for the first measurement until that ends.
func (g *gauge) assume(total int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.measured.total == 0 {
		g.measured.total = total
	}
}
