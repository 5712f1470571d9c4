package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/database"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// MaxNameBytes bounds an event's id, destination, key and kind.
const MaxNameBytes = 256

// Target is what an event becomes.
type Target string

// The targets. The empty one is Queue.
const (
	Queue  Target = "queue"
	Stream Target = "stream"
)

// Event is the content of a row.
type Event struct {
	// ID becomes the job's id, or the record's event id. It is generated if empty.
	ID     string
	Target Target
	// Destination names the queue or the stream.
	Destination string
	// Key, unless it is empty, keeps the event behind the earlier ones that have it. It is also a record's key.
	Key string
	// Kind is a job's.
	Kind     string
	Payload  []byte
	Metadata map[string]string
}

func (e Event) check() error {
	if e.Target != Queue && e.Target != Stream {
		return fault.New(fault.Invalid, "target is %.32q; use queue or stream", e.Target)
	}
	err := cmp.Or(scope.Name("event_id", e.ID, MaxNameBytes), scope.Name("destination", e.Destination, MaxNameBytes),
		scope.Text("ordering_key", e.Key, MaxNameBytes), scope.Text("kind", e.Kind, MaxNameBytes))
	for key, value := range e.Metadata {
		err = cmp.Or(err, scope.Name("a metadata key", key, MaxNameBytes), scope.Text("a metadata value", value, len(value)))
	}
	return err
}

// Add is for package sqldb. Use sqldb.Tx.AddEvent.
func Add(ctx context.Context, s *database.Session, event Event) (id string, err error) {
	event.Target = cmp.Or(event.Target, Queue)
	if event.ID == "" {
		event.ID = driver.NewJobID(time.Now())
	}
	if err := event.check(); err != nil {
		return "", err
	}
	if err := s.Ensure(ctx, table, s.Either(postgresSchema, sqliteSchema)); err != nil {
		return "", err
	}
	metadata, _ := json.Marshal(event.Metadata) // Strings always encode.
	trace := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, trace)
	_, err = s.Execute(ctx, `
		INSERT INTO kiln_outbox (version, event_id, target, destination, ordering_key, kind, payload, metadata, traceparent, tracestate)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		Version, event.ID, event.Target, event.Destination, event.Key, event.Kind, event.Payload, string(metadata), trace["traceparent"], trace["tracestate"])
	return event.ID, err
}
