package driver

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Commits stores sets of changes that take effect together or not at all.
type Commits interface {
	// Commit applies a set by rules.Commit. It takes the set over, bytes included.
	Commit(ctx context.Context, commit *Commit) (Committed, error)
	// TakeTurn gives token the turn on a key for a time, or extends it, and reports whether it did.
	// One who is refused is next, if nobody else is, for as long as it asks again every [TurnPatience].
	TakeTurn(ctx context.Context, key Key, token int64, lease time.Duration) (bool, error)
	// EndTurns ends those of the turns that token has.
	EndTurns(ctx context.Context, keys []Key, token int64) error
}

// TurnPatience is how long a place in line for a turn is kept.
const TurnPatience = 250 * time.Millisecond

// HostSpace stands in for a tenant's name in the keys and turns that Kiln keeps about that tenant.
// No tenant has such a name.
func HostSpace(tenant string) string { return tenant + "/host" }

// NewToken returns a positive number that no other host will draw.
func NewToken() int64 { return rand.Int64() | 1 }

// Commit is one tenant's set of changes. Most of its parts are usually empty.
type Commit struct {
	Tenant string
	// Settlements and Advances are fences too: unless each holds, nothing is stored.
	Settlements []Settlement
	Advances    []Advance
	// Reads must be unchanged.
	Reads []KeyRead
	// Writes have no conditions. One is held up while another token has the turn on its key.
	Writes  []KeyWrite
	Jobs    []NewJob
	Appends []Append
	// Turn is the token of the caller's turns, or zero. If the set is stored, they end.
	Turn int64
}

// Weight returns the rows and bytes of the set.
func (c *Commit) Weight() (rows, bytes int) {
	for i := range c.Writes {
		bytes += len(c.Writes[i].Value)
	}
	for i := range c.Jobs {
		bytes += c.Jobs[i].Size()
	}
	for i := range c.Appends {
		bytes += c.Appends[i].Size()
	}
	return len(c.Settlements) + len(c.Advances) + len(c.Reads) + len(c.Writes) + len(c.Jobs) + len(c.Appends), bytes
}

// KeyRead is a key as a call saw it.
type KeyRead struct {
	Key
	Version   int64 // zero if absent
	ExpiresAt time.Time
}

// Append is a record for a partition in the store, which gives it its offset and time.
type Append struct {
	Stream *Stream
	StreamRecord
}

// Advance moves a group's position on a partition forward, if the partition still has the epoch.
type Advance struct {
	Stream      *Stream
	Group       string
	Partition   int
	Epoch, Next int64
	// Lost is how many of the offsets passed had expired unread.
	Lost int64
}

// ErrFenced is in the chain of [PartitionLost].
var ErrFenced = errors.New("the partition has another epoch")

// PartitionLost is the error for an [Advance] that does not hold.
func PartitionLost() error {
	return fault.Wrap(fault.Precondition, ErrFenced, "the member no longer has the partition: its lease ran out, the partition moved, or the group was reset; poll again")
}

// Committed is what came of a [Commit]. It was stored if the first three fields are empty.
type Committed struct {
	Refusal error
	// Conflicts are the reads that have changed.
	Conflicts []Key
	// Busy are the written keys on which another has the turn.
	Busy []Key
	// Offsets has one for each append, and Time is when they were made.
	Offsets []int64
	Time    time.Time
}
