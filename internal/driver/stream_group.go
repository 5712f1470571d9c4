package driver

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Group is a consumer group. Its JSON is a stored format.
type Group struct {
	Name string `json:"-"`
	// Generation names the group's inbox. It is random, and zero in a group that does not exist.
	Generation int64 `json:"generation"`
	// Start is the entry of an ack-stream after which the group began.
	Start  EntryID `json:"start,omitzero"`
	Places []Place `json:"places"`
	// Members has the end of each member's lease.
	Members map[string]time.Time `json:"members,omitempty"`
}

// Exists reports whether the group has been made.
func (g *Group) Exists() bool { return g.Generation != 0 }

// Place is a group's state on one partition.
type Place struct {
	// Next is the first offset that is not committed or, in an ack-stream, not delivered.
	Next  int64  `json:"next"`
	Owner string `json:"owner,omitempty"`
	// Epoch is random, and changes with the owner and with every reset.
	Epoch int64 `json:"epoch,omitempty"`
	// Paused is the reason, if the partition is paused.
	Paused string `json:"paused,omitempty"`
	// Lost counts the records that were removed before the group had finished with them.
	Lost int64 `json:"lost,omitempty"`
}

// NoGroup is the error for a group that does not exist.
func NoGroup(stream, group string) error {
	return fault.New(fault.NotFound, "stream %q has no group %q; `kiln stream groups` shows them, and `kiln stream create-group` makes one", stream, group)
}

// GroupTx is a transaction that holds one group's lock.
type GroupTx interface {
	// Now is the store's clock after the lock was taken.
	Now() time.Time
	Fetch(ctx context.Context, fetch Fetch) (Fetched, error)
	// ListPending returns the group's pending entries that match, in order, without Idle.
	ListPending(ctx context.Context, filter PendingFilter) ([]Pending, error)
	// PutPending adds or replaces entries, as delivered now.
	PutPending(ctx context.Context, entries []Pending) error
	// DropPending removes the entries with the numbers, or all if that is nil, and returns how many.
	DropPending(ctx context.Context, numbers []int64) (int, error)
	CountPending(ctx context.Context) (int64, error)
}

// Pending is an entry that was delivered and is not yet acknowledged.
type Pending struct {
	Entry       EntryID
	Consumer    string
	Deliveries  int
	DeliveredAt time.Time // in the store only
	Idle        time.Duration
}

// PendingFilter selects at most Limit entries past After that have been idle for at least Idle.
type PendingFilter struct {
	After    EntryID
	Consumer string // empty for any
	Idle     time.Duration
	Limit    int
}

// EntryID is a place in an ack-stream. In the store Major is the offset plus one. The zero id comes
// before every entry.
type EntryID struct{ Major, Minor uint64 }

// ParseEntryID reads what [EntryID.String] wrote.
func ParseEntryID(text string) (id EntryID, ok bool) {
	major, minor, _ := strings.Cut(text, "-")
	var majorErr, minorErr error
	id.Major, majorErr = strconv.ParseUint(major, 10, 63)
	id.Minor, minorErr = strconv.ParseUint(minor, 10, 64)
	return id, majorErr == nil && minorErr == nil
}

func (id EntryID) String() string { return fmt.Sprintf("%d-%d", id.Major, id.Minor) }

// Compare orders ids.
func (id EntryID) Compare(other EntryID) int {
	return cmp.Or(cmp.Compare(id.Major, other.Major), cmp.Compare(id.Minor, other.Minor))
}

// Previous returns the greatest id below this one, or the zero id.
func (id EntryID) Previous() EntryID {
	switch {
	case id.Minor > 0:
		return EntryID{id.Major, id.Minor - 1}
	case id.Major > 0:
		return EntryID{id.Major - 1, math.MaxUint64}
	}
	return id
}

// AckLog is the entries of ack-streams, with what each group has pending. The group's definition is
// the store's in any case, and the caller has read it.
type AckLog interface {
	// Range returns at most limit entries past an id, ending with the one whose size reaches bytes.
	Range(ctx context.Context, stream *Stream, after EntryID, limit, bytes int) ([]StreamRecord, error)
	// Span returns how many entries there are, and the id of the last that was ever added.
	Span(ctx context.Context, stream *Stream) (length int64, last EntryID, err error)
	// Before returns an id that only the entries no older than the instant are past.
	Before(ctx context.Context, stream *Stream, at time.Time) (EntryID, error)
	// TrimEntries removes the entries up to and including an id or, with a keep, all but the newest so many.
	TrimEntries(ctx context.Context, stream *Stream, through EntryID, keep int64) (int64, error)

	// Open prepares for a new group, which begins past its Start.
	Open(ctx context.Context, stream *Stream, group *Group) error
	// Position makes a group's next delivery the first entry past an id, and forgets what is pending.
	Position(ctx context.Context, stream *Stream, group *Group, after EntryID) error
	// Forget removes what the log keeps of a group.
	Forget(ctx context.Context, stream *Stream, group *Group) error
	// Deliver makes entries that the group has never had pending for a consumer.
	Deliver(ctx context.Context, stream *Stream, group *Group, ask Delivery) (Delivered, error)
	// Claim is Deliver for pending entries that have been idle for ask.Idle. It drops those that
	// have been trimmed.
	Claim(ctx context.Context, stream *Stream, group *Group, ask Delivery) (Delivered, error)
	// Touch restarts the idle time of those entries that the consumer still has, and returns how many.
	Touch(ctx context.Context, stream *Stream, group *Group, consumer string, ids []EntryID) (int, error)
	// Ack returns how many of the entries were pending.
	Ack(ctx context.Context, stream *Stream, group *Group, ids []EntryID) (int, error)
	Pending(ctx context.Context, stream *Stream, group *Group, filter PendingFilter) ([]Pending, error)
	Backlog(ctx context.Context, stream *Stream, group *Group) (Backlog, error)
}

// Delivery asks for at most Max entries. It may end with the one whose size reaches Bytes.
type Delivery struct {
	Consumer   string
	Idle       time.Duration
	Max, Bytes int
}

// Delivered is what came of a [Delivery].
type Delivered struct {
	Records []StreamRecord
	// Lost counts the entries that were found to have been trimmed before they were acknowledged.
	Lost int64
}

// Backlog is what a group has yet to do.
type Backlog struct {
	Undelivered, Pending int64
	// Acked is an id up to which the group has acknowledged every entry that is not trimmed.
	Acked EntryID
}

// Remote is a service that holds streams' records in place of the store.
type Remote interface {
	// Make creates the stream's topic or key. For a bound stream it finds it, and sets Partitions.
	Make(ctx context.Context, stream *Stream) error
	// Remove deletes the topic or key.
	Remove(ctx context.Context, stream *Stream) error
	// Append adds records in order, and sets the place of each.
	Append(ctx context.Context, stream *Stream, records []StreamRecord) error
	// Size returns the bytes that the topic or key takes on the server.
	Size(ctx context.Context, stream *Stream) (int64, error)
	Close() error
}
