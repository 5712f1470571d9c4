// Package admission is how the primitives ask a tenant's quotas for room before they write.
//
// The primitives describe each write as a [Growth], and package quota of the host decides. A program that uses the
// primitives as a library has no quotas, and nothing is refused.
package admission

import (
	"context"
	"errors"

	"github.com/kilnhost/kiln/primitives/fault"
)

// RowBytes is what each stored row is charged beyond its contents, for its header and its entries in indexes.
// It also bounds the number of empty things that a tenant can store.
const RowBytes = 128

// Growth is what a write adds to a tenant's holdings. The zero Growth is always admitted.
type Growth struct {
	// Bytes includes [RowBytes] for each row.
	Bytes int64
	// Jobs counts jobs that become unfinished.
	Jobs int64
	// Partitions counts those of new streams.
	Partitions int64
	// Queues names the queues that the write puts to use, whether or not they are new. Names may repeat.
	Queues []string

	// Unsized says that the write may add far more than Bytes, as a SQL statement may. The tenant is measured soon after.
	Unsized bool
	// Uploaded says that Bytes come from a native upload, and so may have been measured already.
	Uploaded bool
	// Owed says that the write follows from one that was admitted. It is counted, and never refused.
	Owed bool
	// InTransaction says that the caller is in a transaction of the store, and must not wait for a measurement.
	InTransaction bool
}

// IsZero reports whether the write adds nothing.
func (g Growth) IsZero() bool {
	return g.Bytes == 0 && g.Jobs == 0 && g.Partitions == 0 && len(g.Queues) == 0 && !g.Unsized
}

// Rows returns the growth of so many rows that hold so many bytes together.
func Rows(rows, bytes int) Growth {
	return Growth{Bytes: int64(rows)*RowBytes + int64(bytes)}
}

// Reservation is the room that one write holds while it is under way. It is not safe for concurrent use.
type Reservation interface {
	// Add reserves more room, or refuses and reserves none of it. It may wait for the tenant to be measured.
	Add(ctx context.Context, growth Growth) error
	// Prepare waits for the tenant's first measurement, which a growth that is InTransaction cannot do. If that
	// fails, Add says so.
	Prepare(ctx context.Context)
	// End gives up the reservation. If the write may have been stored, its room stays taken until a measurement
	// has seen it. Calling End again does nothing.
	End(stored bool)
}

// Quotas returns an empty reservation for a tenant.
type Quotas func(tenant string) Reservation

// Reserve returns an empty reservation. That of nil Quotas refuses nothing.
func (q Quotas) Reserve(tenant string) Reservation {
	if q == nil {
		return unlimited{}
	}
	return q(tenant)
}

type unlimited struct{}

func (unlimited) Add(context.Context, Growth) error { return nil }
func (unlimited) Prepare(context.Context)           {}
func (unlimited) End(bool)                          {}

// MayBeStored reports whether a write that ended with err may have taken effect.
func MayBeStored(err error) bool { return err == nil || errors.Is(err, fault.Uncertain) }

// ErrNoRoom is the cause of a fault.Limit that is a quota's, and so may pass, as one about a request's own size will not.
var ErrNoRoom = errors.New("the tenant is at a quota")

// IsRefusal reports whether an error of [Reservation.Add] means that there is no room, and not that the room is unknown.
func IsRefusal(err error) bool { return errors.Is(err, fault.Limit) || errors.Is(err, fault.Throttled) }
