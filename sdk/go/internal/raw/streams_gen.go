// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// StreamsModel is streams.model.
type StreamsModel uint8

const (
	// A group's members share the partitions, and commit a position on each.
	StreamsModelCommit StreamsModel = 0
	// A group's consumers share the entries, and acknowledge each.
	StreamsModelAck StreamsModel = 1
)

// StreamsModelNames holds the WIT name of each case.
var StreamsModelNames = []string{"commit", "ack"}

// StreamsNewRecord is streams.new-record.
type StreamsNewRecord struct {
	// Records with one key go to one partition, and so keep their order.
	Key      []byte
	Payload  []byte
	Metadata []TypesPair
	// A consumer's inbox lets only the first record with this id through. May be empty.
	EventID string
}

func (v *StreamsNewRecord) load(g *frame, at uint32) {
	v.Key = g.LiftBytes(g.Load(at, 4), g.Load(at+4, 4))
	v.Payload = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Metadata = LiftList(g, g.Load(at+16, 4), g.Load(at+20, 4), 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.load(g, at)
	})
	v.EventID = g.LiftString(g.Load(at+24, 4), g.Load(at+28, 4))
}

func (v *StreamsNewRecord) store(g *frame, at uint32) {
	g.Store(at, 8, Span(g.LowerBytes(v.Key)))
	g.Store(at+8, 8, Span(g.LowerBytes(v.Payload)))
	g.Store(at+16, 8, Span(LowerList(g, v.Metadata, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})))
	g.Store(at+24, 8, Span(g.LowerString(v.EventID)))
}

// StreamsPlace is streams.place.
type StreamsPlace struct {
	Partition int32
	Offset    int64
	// An ack-stream's entry has this in place of the two above.
	ID string
}

func (v *StreamsPlace) load(g *frame, at uint32) {
	v.Partition = int32(g.Load(at, 4))
	v.Offset = int64(g.Load(at+8, 8))
	v.ID = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
}

// StreamsStoredRecord is streams.stored-record.
type StreamsStoredRecord struct {
	Content StreamsNewRecord
	Place   StreamsPlace
	Time    time.Time
	// What an inbox knows it by: its event id, or else its place in this incarnation of the stream.
	MessageID string
	// In a group of an ack-stream, how often it has been delivered.
	Deliveries int32
	// From `poll`: commits this record and all before it on its partition.
	Receipt string
	// Why another producer's record cannot be decoded, or empty.
	Damage string
}

func (v *StreamsStoredRecord) load(g *frame, at uint32) {
	v.Content.load(g, at)
	v.Place.load(g, at+32)
	v.Time = time.UnixMicro(int64(g.Load(at+56, 8))).UTC()
	v.MessageID = g.LiftString(g.Load(at+64, 4), g.Load(at+68, 4))
	v.Deliveries = int32(g.Load(at+72, 4))
	v.Receipt = g.LiftString(g.Load(at+76, 4), g.Load(at+80, 4))
	v.Damage = g.LiftString(g.Load(at+84, 4), g.Load(at+88, 4))
}

// StreamsPage is streams.page.
type StreamsPage struct {
	Records []StreamsStoredRecord
	// Continues the read. It is there at the end too.
	Cursor string
}

func (v *StreamsPage) load(g *frame, at uint32) {
	v.Records = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 96, 8, func(g *frame, at uint32, v *StreamsStoredRecord) {
		v.load(g, at)
	})
	v.Cursor = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

// StreamsDelivery is streams.delivery.
type StreamsDelivery struct {
	Records []StreamsStoredRecord
	// The consumer's name under which to record them in an inbox.
	Inbox string
}

func (v *StreamsDelivery) load(g *frame, at uint32) {
	v.Records = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 96, 8, func(g *frame, at uint32, v *StreamsStoredRecord) {
		v.load(g, at)
	})
	v.Inbox = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

// StreamsPendingEntry is streams.pending-entry.
type StreamsPendingEntry struct {
	ID         string
	Consumer   string
	Idle       time.Duration
	Deliveries int32
}

func (v *StreamsPendingEntry) load(g *frame, at uint32) {
	v.ID = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Consumer = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Idle = time.Duration(g.Load(at+16, 8))
	v.Deliveries = int32(g.Load(at+24, 4))
}

// StreamsPendingPage is streams.pending-page.
type StreamsPendingPage struct {
	Entries []StreamsPendingEntry
	// Empty after the last page.
	Cursor string
}

func (v *StreamsPendingPage) load(g *frame, at uint32) {
	v.Entries = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 32, 8, func(g *frame, at uint32, v *StreamsPendingEntry) {
		v.load(g, at)
	})
	v.Cursor = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

// StreamsCut is streams.cut.
//
// Which of an ack-stream's oldest entries go.
type StreamsCut struct {
	Case StreamsCutCase
	// All but the newest so many.
	Keep int64
	// All before a position.
	Before string
}

// StreamsCutCase says which field of a StreamsCut counts.
type StreamsCutCase uint8

const (
	// Those that every group has acknowledged.
	StreamsCutAcked StreamsCutCase = 0
	// All but the newest so many.
	StreamsCutKeep StreamsCutCase = 1
	// All before a position.
	StreamsCutBefore StreamsCutCase = 2
)

func (v *StreamsCut) lower(g *frame, flat []uint64) {
	flat[0] = uint64(v.Case)
	switch v.Case {
	case StreamsCutKeep:
		flat[1] = uint64(v.Keep)
	case StreamsCutBefore:
		flat[1], flat[2] = g.LowerString(v.Before)
	}
}

//go:wasmimport kiln:host/streams@1.0.0 create
func importStreamsCreate(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint64, p5 uint32)

// StreamsCreate calls streams.create.
//
// Makes a stream, and returns false if it was there. Zeros stand for 4 partitions and 7 days.
func StreamsCreate(name string, model StreamsModel, partitions int32, maxAge time.Duration) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2] = uint64(model)
	flat[3] = uint64(uint32(partitions))
	flat[4] = uint64(maxAge)
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importStreamsCreate(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), flat[4], uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 append
func importStreamsAppend(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// StreamsAppend calls streams.append.
//
// Adds records in order. In an atomic call they are staged, and no places are returned.
func StreamsAppend(name string, records []StreamsNewRecord) ([]StreamsPlace, error) {
	var result Result[[]StreamsPlace, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = LowerList(g, records, 32, 4, func(g *frame, at uint32, v *StreamsNewRecord) {
		v.store(g, at)
	})
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importStreamsAppend(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = LiftList(g, g.Load(at+8, 4), g.Load(at+12, 4), 24, 8, func(g *frame, at uint32, v *StreamsPlace) {
			v.load(g, at)
		})
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 read
func importStreamsRead(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint64, p8 uint32)

// StreamsRead calls streams.read.
//
// Reads without a group, from a cursor or, if that is empty, from a position.
func StreamsRead(name string, start string, cursor string, maxArg int32, wait time.Duration) (StreamsPage, error) {
	var result Result[StreamsPage, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [9]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(start)
	flat[4], flat[5] = g.LowerString(cursor)
	flat[6] = uint64(uint32(maxArg))
	flat[7] = uint64(wait)
	at = g.Alloc(32, 8)
	flat[8] = uint64(at)
	importStreamsRead(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), flat[7], uint32(flat[8]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 depth
func importStreamsDepth(p0 uint32, p1 uint32, p2 uint32)

// StreamsDepth calls streams.depth.
//
// Returns how many records a stream holds.
func StreamsDepth(name string) (int64, error) {
	var result Result[int64, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importStreamsDepth(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = int64(g.Load(at+8, 8))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 lag
func importStreamsLag(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// StreamsLag calls streams.lag.
//
// Returns how many records a group has yet to acknowledge or commit.
func StreamsLag(name string, group string) (int64, error) {
	var result Result[int64, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importStreamsLag(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = int64(g.Load(at+8, 8))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 create-group
func importStreamsCreateGroup(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32)

// StreamsCreateGroup calls streams.create-group.
//
// Makes a group at a position, and returns false if it was there.
func StreamsCreateGroup(name string, group string, start string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	flat[4], flat[5] = g.LowerString(start)
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importStreamsCreateGroup(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 read-group
func importStreamsReadGroup(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint64, p8 uint32)

// StreamsReadGroup calls streams.read-group.
//
// Makes entries of an ack-stream that the group has never had pending for a consumer.
func StreamsReadGroup(name string, group string, consumer string, maxArg int32, wait time.Duration) (StreamsDelivery, error) {
	var result Result[StreamsDelivery, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [9]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	flat[4], flat[5] = g.LowerString(consumer)
	flat[6] = uint64(uint32(maxArg))
	flat[7] = uint64(wait)
	at = g.Alloc(32, 8)
	flat[8] = uint64(at)
	importStreamsReadGroup(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), flat[7], uint32(flat[8]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 claim
func importStreamsClaim(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint64, p7 uint32, p8 uint32)

// StreamsClaim calls streams.claim.
//
// Takes over pending entries that have been idle.
func StreamsClaim(name string, group string, consumer string, minIdle time.Duration, maxArg int32) (StreamsDelivery, error) {
	var result Result[StreamsDelivery, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [9]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	flat[4], flat[5] = g.LowerString(consumer)
	flat[6] = uint64(minIdle)
	flat[7] = uint64(uint32(maxArg))
	at = g.Alloc(32, 8)
	flat[8] = uint64(at)
	importStreamsClaim(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), flat[6], uint32(flat[7]), uint32(flat[8]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 touch
func importStreamsTouch(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32, p8 uint32)

// StreamsTouch calls streams.touch.
//
// Restarts the idle time of those entries that the consumer still has, and counts them.
func StreamsTouch(name string, group string, consumer string, ids []string) (int64, error) {
	var result Result[int64, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [9]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	flat[4], flat[5] = g.LowerString(consumer)
	flat[6], flat[7] = LowerList(g, ids, 8, 4, func(g *frame, at uint32, v *string) {
		g.Store(at, 8, Span(g.LowerString(*v)))
	})
	at = g.Alloc(32, 8)
	flat[8] = uint64(at)
	importStreamsTouch(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]), uint32(flat[8]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = int64(g.Load(at+8, 8))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 ack
func importStreamsAck(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32)

// StreamsAck calls streams.ack.
//
// Acknowledges entries, and counts those that were pending.
func StreamsAck(name string, group string, ids []string) (int64, error) {
	var result Result[int64, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	flat[4], flat[5] = LowerList(g, ids, 8, 4, func(g *frame, at uint32, v *string) {
		g.Store(at, 8, Span(g.LowerString(*v)))
	})
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importStreamsAck(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = int64(g.Load(at+8, 8))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 pending
func importStreamsPending(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32)

// StreamsPending calls streams.pending.
func StreamsPending(name string, group string, cursor string, limit int32) (StreamsPendingPage, error) {
	var result Result[StreamsPendingPage, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [8]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	flat[4], flat[5] = g.LowerString(cursor)
	flat[6] = uint64(uint32(limit))
	at = g.Alloc(32, 8)
	flat[7] = uint64(at)
	importStreamsPending(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 trim
func importStreamsTrim(p0 uint32, p1 uint32, p2 uint32, p3 uint64, p4 uint32, p5 uint32)

// StreamsTrim calls streams.trim.
//
// Removes entries of an ack-stream, and counts them.
func StreamsTrim(name string, cut StreamsCut) (int64, error) {
	var result Result[int64, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	cut.lower(g, flat[2:])
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importStreamsTrim(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), flat[3], uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = int64(g.Load(at+8, 8))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 poll
func importStreamsPoll(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint64, p7 uint32, p8 uint64, p9 uint32)

// StreamsPoll calls streams.poll.
//
// Joins a commit-stream's group for `lease` (30 s if 0), and returns the first uncommitted records of
// the member's partitions.
func StreamsPoll(name string, group string, member string, lease time.Duration, maxArg int32, wait time.Duration) (StreamsDelivery, error) {
	var result Result[StreamsDelivery, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [10]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	flat[4], flat[5] = g.LowerString(member)
	flat[6] = uint64(lease)
	flat[7] = uint64(uint32(maxArg))
	flat[8] = uint64(wait)
	at = g.Alloc(32, 8)
	flat[9] = uint64(at)
	importStreamsPoll(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), flat[6], uint32(flat[7]), flat[8], uint32(flat[9]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 commit
func importStreamsCommit(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32)

// StreamsCommit calls streams.commit.
//
// Moves the group past records. It is `precondition` if the member has lost one of their partitions.
func StreamsCommit(name string, group string, receipts []string) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	flat[4], flat[5] = LowerList(g, receipts, 8, 4, func(g *frame, at uint32, v *string) {
		g.Store(at, 8, Span(g.LowerString(*v)))
	})
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importStreamsCommit(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/streams@1.0.0 leave
func importStreamsLeave(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32)

// StreamsLeave calls streams.leave.
//
// Gives a member's partitions up at once.
func StreamsLeave(name string, group string, member string) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(group)
	flat[4], flat[5] = g.LowerString(member)
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importStreamsLeave(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}
