package outbox

import (
	"context"
	"encoding/json"
	"fmt"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/kilnhost/kiln/primitives/fault"
)

// row is a pending row, which anyone may have written.
type row struct {
	id int64
	Event
	trace trace.SpanContext
	// done and failure are both unset for as long as it stays pending.
	done    bool
	failure error
}

// text reads a value of whatever type SQLite was given.
func text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []byte:
		return string(value)
	}
	return fmt.Sprint(value)
}

// decode reads a row of pending.sql. One that cannot be relayed has its failure.
func decode(values []any, mostBytes int) (r row) {
	r.id, _ = values[0].(int64)
	r.Event = Event{
		Key: text(values[2]), ID: text(values[4]), Target: Target(text(values[5])), Destination: text(values[6]),
		Kind: text(values[7]), Payload: []byte(text(values[8])),
	}
	version, metadata, parent := text(values[1]), text(values[9]), text(values[10])
	r.trace = trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(),
		propagation.MapCarrier{"traceparent": parent, "tracestate": text(values[11])}))
	switch size, _ := values[3].(int64); {
	case version != fmt.Sprint(Version):
		r.failure = fault.New(fault.Invalid, "the row has version %s, and this Kiln relays version %d; correct the row or upgrade Kiln", version, Version)
	case size > int64(mostBytes):
		r.failure = fault.New(fault.Limit, "the row is %d bytes; the limit is %d", size, mostBytes)
	case parent != "" && !r.trace.IsValid():
		r.failure = fault.New(fault.Invalid, "traceparent %.80q is not a W3C trace header; correct it, or set it to NULL", parent)
	case metadata != "" && json.Unmarshal([]byte(metadata), &r.Metadata) != nil:
		r.failure = fault.New(fault.Invalid, "metadata must be a JSON object whose values are strings")
	default:
		r.failure = r.check()
	}
	return r
}
