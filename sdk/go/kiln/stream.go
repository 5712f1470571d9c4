package kiln

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Record is a stream's record. A producer sets the first four fields:
//
//	Key, Payload     []byte            // records with one key keep their order
//	Metadata         map[string]string
//	EventID          string            // a [[stream]] handler gets only the first record with this id
//	Partition        int
//	Offset           int64             // in a commit-stream
//	ID               string            // in an ack-stream
//	Time             time.Time
//	Inbox, MessageID string            // the consumer and the message, as an inbox knows them
//	Deliveries       int               // in an ack-stream, this one included
//	Receipt          string            // from stream.Group.Poll
//	Damage           string            // why it cannot be decoded; a handler never gets such a record
type Record = guest.Record

// streamHandlers set at to the index of the record that is in hand, if they go by records.
var streamHandlers = map[string]func(ctx context.Context, records []Record, at *raw.Option[uint32]) error{}

// HandleStream makes handler work the records of a stream that a [[stream]] trigger names, one at a
// time and in order within a partition. Call it in func init.
//
// An error or a panic spends one of the record's attempts, and [Permanent] all of them. The record then
// goes to the dead-letter stream, or its partition pauses.
func HandleStream(stream string, handler func(context.Context, *Record) error) {
	handleStream(stream, func(ctx context.Context, records []Record, at *raw.Option[uint32]) error {
		for i := range records {
			*at = raw.Some(uint32(i))
			if err := handler(ctx, &records[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// HandleStreamJSON is [HandleStream] for payloads that are JSON. One that does not decode into In is a
// permanent failure.
func HandleStreamJSON[In any](stream string, handler func(context.Context, *Record, In) error) {
	guest.Warm(func() { warmType(reflect.TypeFor[In]()) })
	HandleStream(stream, func(ctx context.Context, record *Record) error {
		var in In
		if err := json.Unmarshal(record.Payload, &in); err != nil {
			return Permanent(fmt.Errorf("the payload is not the JSON of a %v: %w", reflect.TypeFor[In](), err))
		}
		return handler(ctx, record, in)
	})
}

// HandleBatch is [HandleStream] for a handler that takes a partition's records together. After a failure
// the host delivers them one to a call, to find the record that is at fault.
func HandleBatch(stream string, handler func(context.Context, []Record) error) {
	handleStream(stream, func(ctx context.Context, records []Record, _ *raw.Option[uint32]) error { return handler(ctx, records) })
}

func handleStream(stream string, handler func(context.Context, []Record, *raw.Option[uint32]) error) {
	if !guest.Register("stream", stream, warmJSON) {
		panic(fmt.Sprintf("kiln: stream %q has two handlers; remove one", stream))
	}
	streamHandlers[stream], raw.StreamHandlerHandle = handler, consume
}

func consume(batch raw.StreamHandlerBatch, timeout time.Duration) (result raw.Result[struct{}, raw.StreamHandlerSetback]) {
	err := guest.Call(timeout, func(ctx context.Context) error {
		return streamHandlers[batch.Name](ctx, guest.Records(batch.Records, batch.Inbox), &result.Err.At)
	})
	if result.Failed = err != nil; result.Failed {
		v := (*verdict)(nil)
		result.Err.Failure, result.Err.Permanent = guest.FailureOf(err), errors.As(err, &v) && v.outcome == raw.JobHandlerOutcomePermanent
	}
	return result
}
