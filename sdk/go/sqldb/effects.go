package sqldb

import (
	"context"
	"database/sql"

	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// RecordMessage puts a message in the inbox as part of tx, and reports whether this is the first time for
// that consumer in 7 days. If it is not, skip the work. The id must be the same on every delivery, as a
// job's id and an event's id are. In a pub/sub handler it is kiln.ErrDenied.
func RecordMessage(ctx context.Context, tx *sql.Tx, consumer, id string) (first bool, err error) {
	_, err = tx.ExecContext(ctx, "", inTransaction(func(transaction uint32) (err error) {
		first, err = raw.SQLRecordMessage(transaction, consumer, id)
		return err
	}))
	return first, err
}

// Event is a job or a stream record that is to follow from a transaction. It has a Queue or a Stream.
type Event struct {
	Queue, Stream string
	// ID becomes the job's id, or the record's event id. It is generated if empty.
	ID string
	// Key, unless it is empty, keeps the event behind the earlier ones that have it. It is also a record's key.
	Key string
	// Kind is a job's.
	Kind     string
	Payload  []byte
	Metadata map[string]string
}

// AddEvent puts an event in the outbox as part of tx, and returns its id. It is relayed if tx commits.
func AddEvent(ctx context.Context, tx *sql.Tx, event Event) (id string, err error) {
	if (event.Queue == "") == (event.Stream == "") {
		return "", invalid("an event needs either a Queue or a Stream")
	}
	sent := raw.SQLEvent{
		ID: event.ID, Destination: event.Queue, Key: event.Key, Kind: event.Kind, Payload: event.Payload, Metadata: raw.Pairs(event.Metadata),
	}
	if event.Stream != "" {
		sent.Target, sent.Destination = raw.SQLTargetStream, event.Stream
	}
	_, err = tx.ExecContext(ctx, "", inTransaction(func(transaction uint32) (err error) {
		id, err = raw.SQLAddEvent(transaction, sent)
		return err
	}))
	return id, err
}
