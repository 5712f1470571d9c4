package stream

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// NewRecord is a record to append.
type NewRecord struct {
	Key      wire.Bytes        `json:"key,omitempty" doc:"Records with one key go to one partition, and so keep their order."`
	Payload  wire.Bytes        `json:"payload,omitzero"`
	Metadata map[string]string `json:"metadata,omitempty"`
	EventID  string            `json:"event_id,omitempty" doc:"Records with one event id are all stored, but a consumer's inbox lets only the first through."`
}

// Place is where a record is.
type Place struct {
	Partition int    `json:"partition"`
	Offset    int64  `json:"offset" doc:"In a commit-stream."`
	ID        string `json:"id,omitempty" doc:"In an ack-stream: the entry's id."`
}

// Label returns the entry's id, or "PARTITION/OFFSET".
func (p Place) Label() string { return cmp.Or(p.ID, fmt.Sprint(p.Partition, "/", p.Offset)) }

func placeOf(s *driver.Stream, r *driver.StreamRecord) Place {
	if s.Acked {
		return Place{ID: r.Entry.String()}
	}
	return Place{Partition: r.Partition, Offset: r.Offset}
}

// Record is a record as it was read.
type Record struct {
	NewRecord
	Place
	Time       time.Time         `json:"time" doc:"When it was appended."`
	MessageID  string            `json:"message_id" doc:"What an inbox knows it by: its event id, or else its place in this incarnation of the stream."`
	Trace      map[string]string `json:"trace,omitempty" doc:"The W3C trace context of the append."`
	Deliveries int               `json:"deliveries,omitempty" doc:"In a group of an ack-stream: how often it has been delivered, this time included."`
	Receipt    string            `json:"receipt,omitempty" doc:"In a group of a commit-stream: commits this record and all before it on its partition."`
	Damage     string            `json:"damage,omitempty" doc:"Why a record from another producer cannot be decoded, if it cannot."`
}

// Context returns ctx with the trace of the record's append as its remote parent.
func (r *Record) Context(ctx context.Context) context.Context {
	return scope.Continue(ctx, r.Trace)
}

func (h *Handle) recordsOf(s *driver.Stream, stored []driver.StreamRecord) []Record {
	records := make([]Record, len(stored))
	for i, r := range stored {
		if err := scope.Text("its event id", r.EventID, MaxNameBytes); err != nil {
			r.Damage, r.EventID = err.Error(), ""
		} else if err := scope.Size("its payload", len(r.Payload), h.limits.PayloadBytes); err != nil {
			r.Damage = err.Error()
		}
		envelope := driver.Decode[driver.Envelope](r.Envelope)
		records[i] = Record{
			NewRecord: NewRecord{Key: r.Key, Payload: r.Payload, Metadata: envelope.Metadata, EventID: r.EventID},
			Place:     placeOf(s, &r), Time: r.Time, MessageID: s.MessageID(&r), Trace: envelope.Trace, Deliveries: r.Deliveries, Damage: r.Damage,
		}
		if r.Payload == nil {
			records[i].Payload = wire.Bytes{}
		}
	}
	return records
}

// AppendRequest adds records to a stream.
type AppendRequest struct {
	Stream  string      `json:"stream"`
	Records []NewRecord `json:"records"`
}

// AppendResult is the answer of [Handle.Append].
type AppendResult struct {
	Places []Place `json:"places" doc:"One for each record, in the same order. None in an atomic call, whose records get their places at its commit."`
}

// Append adds records in order, and returns once they are stored. If one is malformed, none is added.
// The context's trace travels with them.
func (h *Handle) Append(ctx context.Context, r AppendRequest) (AppendResult, error) {
	refusal, size := scope.Count("the number of records", len(r.Records), h.limits.BatchRecords), 0
	for i := 0; i < len(r.Records) && refusal == nil; i++ {
		record := &r.Records[i]
		size += len(record.Payload) + len(record.Key)
		refusal = cmp.Or(scope.Size("payload", len(record.Payload), h.limits.PayloadBytes), scope.Size("key", len(record.Key), MaxKeyBytes),
			scope.Text("event_id", record.EventID, MaxNameBytes), scope.Metadata(record.Metadata, h.limits.MetadataBytes), scope.Size("the batch", size, h.limits.BatchBytes))
	}
	return scope.Send(ctx, h.scope, "stream.append", r.Stream, len(r.Records), opening(h, "append", r.Stream, "", refusal, func(ctx context.Context, o open) (AppendResult, error) {
		return h.append(ctx, o, r.Records)
	}))
}

func (h *Handle) append(ctx context.Context, o open, given []NewRecord) (result AppendResult, err error) {
	result.Places = []Place{}
	if len(given) == 0 {
		return result, scope.Admit(ctx, admission.Growth{})
	}
	trace, keyless := scope.Trace(ctx), rand.N(o.Partitions)
	records := make([]driver.StreamRecord, len(given))
	for i, r := range given {
		records[i] = driver.StreamRecord{
			Partition: keyless, EventID: r.EventID, Key: bytes.Clone(r.Key), Payload: bytes.Clone(r.Payload),
			Envelope: driver.Envelope{Metadata: r.Metadata, Trace: trace}.Encode(),
		}
		if o.remote != nil {
			records[i].Partition = driver.OutboxPartition
		} else if len(r.Key) > 0 {
			records[i].Partition = int(crc32.ChecksumIEEE(r.Key) % uint32(o.Partitions))
		}
	}
	if err := scope.Admit(ctx, admission.OfRecords(records)); err != nil {
		return result, err
	}
	if o.remote != nil && !h.staged {
		defer h.service.announce(o.Stream)
		err = o.remote.Append(ctx, o.Stream, records)
	} else {
		err = h.commitRecords(ctx, o, records)
	}
	for i := 0; i < len(records) && err == nil && !h.staged; i++ {
		result.Places = append(result.Places, placeOf(o.Stream, &records[i]))
	}
	return result, err
}

func (h *Handle) commitRecords(ctx context.Context, o open, records []driver.StreamRecord) error {
	set := &driver.Commit{Tenant: o.Tenant, Appends: make([]driver.Append, len(records))}
	for i, record := range records {
		set.Appends[i] = driver.Append{Stream: o.Stream, StreamRecord: record}
	}
	committed, err := h.store.Commit(ctx, set)
	for i, offset := range committed.Offsets {
		records[i].Offset, records[i].Entry = offset, rules.EntryAt(offset)
	}
	return cmp.Or(err, committed.Refusal)
}

// DeadLetterRequest sets a record aside.
type DeadLetterRequest struct {
	// To is the stream that gets the copy.
	To string
	// Stream, Group and Inbox say where the record was read.
	Stream, Group, Inbox string
	Record               Record
	Reason               string
}

// DeadLetter appends a copy of a record, whatever its size, under an event id that follows from its
// origin. The metadata keys that begin "kiln-origin-" say where it was, and "kiln-error" why it is here.
func (h *Handle) DeadLetter(ctx context.Context, r DeadLetterRequest) error {
	return act(ctx, h, "dead_letter", r.To, "", nil, func(ctx context.Context, o open) error {
		copied := r.Record.NewRecord
		copied.EventID = "dead:" + scope.Digest(r.Inbox, r.Record.MessageID)
		copied.Metadata = map[string]string{}
		maps.Copy(copied.Metadata, r.Record.Metadata)
		maps.Copy(copied.Metadata, map[string]string{
			"kiln-origin-stream": r.Stream, "kiln-origin-group": r.Group, "kiln-origin-place": r.Record.Label(),
			"kiln-origin-id": r.Record.MessageID, "kiln-error": scope.Printable(r.Reason, maxReasonBytes),
		})
		_, err := h.append(r.Record.Context(ctx), o, []NewRecord{copied})
		return err
	})
}
