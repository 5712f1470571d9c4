package driver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Streams keeps every stream's definition and groups, wherever its records are, and the records of
// those that live in the store. Records are appended by [Commits].
type Streams interface {
	Log
	StreamScans
	// CreateStream stores a definition with empty partitions, unless its name is taken.
	CreateStream(ctx context.Context, stream *Stream) (created bool, err error)
	// DeleteStream removes a definition and its groups, and leaves its records to a sweep.
	DeleteStream(ctx context.Context, stream *Stream) error
	// ListStreams returns the first definitions from a name on, of any tenant, by tenant and name.
	ListStreams(ctx context.Context, from Key, limit int) ([]Stream, error)
	// UnsentStreams returns the streams whose [OutboxPartition] has records.
	UnsentStreams(ctx context.Context) ([]Stream, error)
	// TrimLog deletes at most limit of a partition's first records, and returns how many. It takes
	// those below the offset, and those that put the partition past the stream's retention.
	TrimLog(ctx context.Context, stream *Stream, partition int, below int64, limit int) (int, error)

	// ListGroups returns the first groups from a name on, in order, and the store's clock.
	ListGroups(ctx context.Context, stream *Stream, from string, limit int) ([]Group, time.Time, error)
	// ChangeGroup locks a group, absent or not, and stores what change makes of it. Change may run
	// again. If the stream has been deleted it fails with [NoStream].
	ChangeGroup(ctx context.Context, stream *Stream, name string, change func(GroupTx, *Group) error) error
}

// Log is partitions of records at rising offsets. A record past its stream's age is absent.
type Log interface {
	// Extents returns each partition's, in order.
	Extents(ctx context.Context, stream *Stream) ([]Extent, error)
	// OffsetsAt returns, for each partition, the offset of the first record that is no older than
	// the instant, or the partition's end.
	OffsetsAt(ctx context.Context, stream *Stream, at time.Time) ([]int64, error)
	// Fetch returns a partition's first records from an offset on.
	Fetch(ctx context.Context, stream *Stream, fetch Fetch) (Fetched, error)
}

// The places where a stream's records can be.
const (
	InStore = "store"
	InRedis = "redis"
	InKafka = "kafka"
)

// OutboxPartition is the one partition that the store has for a stream whose records are elsewhere.
// Atomic calls append to it, and what has been sent on is trimmed.
const OutboxPartition = -1

// Stream is a definition, which never changes. Its JSON is a stored format.
type Stream struct {
	Tenant string `json:"tenant"`
	Name   string `json:"name"`
	// ID is random, and tells this stream from an earlier one of the same name.
	ID         int64  `json:"id"`
	Acked      bool   `json:"acked,omitempty"`
	Partitions int    `json:"partitions"`
	Backend    string `json:"backend"`
	// Remote is the Redis key or the Kafka topic. Bound says that it is somebody else's.
	Remote    string        `json:"remote,omitempty"`
	Bound     bool          `json:"bound,omitempty"`
	MaxAge    time.Duration `json:"max_age,omitempty"`
	MaxBytes  int64         `json:"max_bytes,omitempty"`
	CreatedAt time.Time     `json:"created_at"`
}

// Incarnation is the ID as text.
func (s *Stream) Incarnation() string { return strconv.FormatInt(s.ID, 36) }

// MessageID is what an inbox knows a record by: its event id, or else its place in this incarnation.
func (s *Stream) MessageID(r *StreamRecord) string {
	return cmp.Or(r.EventID, "kiln:"+s.Incarnation()+":"+r.Entry.String()+":"+strconv.Itoa(r.Partition)+":"+strconv.FormatInt(r.Offset, 10))
}

// StoredPartitions returns the first and last of the partitions that the store has for the stream.
func (s *Stream) StoredPartitions() (first, last int) {
	if s.Backend != InStore {
		return OutboxPartition, OutboxPartition
	}
	return 0, s.Partitions - 1
}

// Retention returns how old a stored record, and how large a stored partition, may be. Nothing that
// is still to be sent ever expires.
func (s *Stream) Retention() (age time.Duration, bytes int64) {
	age, bytes = 200*365*24*time.Hour, 1<<62
	if s.Backend == InStore && s.MaxAge > 0 {
		age = s.MaxAge
	}
	if s.Backend == InStore && s.MaxBytes > 0 {
		bytes = s.MaxBytes / int64(s.Partitions)
	}
	return age, bytes
}

// NoStream is the error for a stream that does not exist.
func NoStream(name string) error {
	return fault.New(fault.NotFound, "there is no stream %q; `kiln stream list` shows them, and `kiln stream create` or a [[stream]] in kiln.toml makes one", name)
}

// StreamChannel is the channel of [Signals] that carries the incarnation of a stream that has changed.
const StreamChannel = "stream"

// Extent is the offsets that a partition holds: from First up to, but not including, End.
type Extent struct{ First, End int64 }

// Fetch asks for at most Max records. It ends with the one whose size reaches Bytes.
type Fetch struct {
	Partition  int
	From       int64
	Max, Bytes int
}

// Fetched is what came of a [Fetch].
type Fetched struct {
	Records []StreamRecord
	// Next is where to go on. It can be past the last record, over offsets that hold none.
	Next int64
	// Expired counts the offsets from the one asked for on that retention had already removed.
	Expired int64
}

// Of returns the result of a fetch from a log in which every offset below the end once held a record.
func (f Fetch) Of(records []StreamRecord, end int64) Fetched {
	if len(records) == 0 {
		return Fetched{Next: max(f.From, end), Expired: max(end-f.From, 0)}
	}
	return Fetched{Records: records, Next: records[len(records)-1].Offset + 1, Expired: records[0].Offset - f.From}
}

// StreamRecord is a record with its place.
type StreamRecord struct {
	Partition int
	Offset    int64
	// Entry is set in an ack-stream only.
	Entry        EntryID
	Time         time.Time
	EventID      string
	Key, Payload []byte
	Envelope     []byte // an encoded [Envelope]
	// Damage says why the record cannot be decoded, if it cannot.
	Damage string
	// Deliveries counts this one, for an entry that was read as a group.
	Deliveries int
}

// Size is what the record counts against bounds in bytes.
func (r *StreamRecord) Size() int {
	return len(r.EventID) + len(r.Key) + len(r.Payload) + len(r.Envelope)
}

// Document is a column that holds a value as JSON.
type Document struct{ Value any }

// Scan implements sql.Scanner. NULL leaves the value alone.
func (d Document) Scan(stored any) error {
	if text, ok := stored.([]byte); ok && len(text) > 0 {
		return json.Unmarshal(text, d.Value)
	}
	return nil
}

// Bytes returns the stored form.
func (d Document) Bytes() []byte {
	encoded, _ := json.Marshal(d.Value) // Kiln's own structs always encode.
	return encoded
}

// AddHeader puts another producer's header into metadata. One that is not text goes in as base64,
// under its name and "-bin".
func AddHeader(metadata map[string]string, name string, value []byte) {
	if utf8.Valid(value) && !bytes.Contains(value, []byte{0}) {
		metadata[name] = string(value)
	} else {
		metadata[name+"-bin"] = base64.StdEncoding.EncodeToString(value)
	}
}
