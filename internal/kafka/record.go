package kafka

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/requestid"
)

// eventIDHeader is a stored format, which other producers may write too. Metadata and the W3C trace
// context are headers under their own names.
const eventIDHeader = "kiln-event-id"

func messageOf(topic string, r *driver.StreamRecord) *kgo.Record {
	message := &kgo.Record{Topic: topic, Value: append([]byte{}, r.Payload...)} // A nil value would be a tombstone.
	if len(r.Key) > 0 {
		message.Key = r.Key
	}
	envelope, headers := driver.Decode[driver.Envelope](r.Envelope), map[string]string{}
	maps.Copy(headers, envelope.Metadata)
	maps.Copy(headers, envelope.Trace)
	if delete(headers, eventIDHeader); r.EventID != "" {
		headers[eventIDHeader] = r.EventID
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		message.Headers = append(message.Headers, kgo.RecordHeader{Key: name, Value: []byte(headers[name])})
	}
	return message
}

// recordOf reads any producer's record. Of headers that repeat, the last counts.
func recordOf(message *kgo.Record) driver.StreamRecord {
	r := driver.StreamRecord{Partition: int(message.Partition), Offset: message.Offset, Time: message.Timestamp.UTC(), Key: message.Key, Payload: message.Value}
	envelope := driver.Envelope{Metadata: map[string]string{}, Trace: map[string]string{}}
	for _, header := range message.Headers {
		switch header.Key {
		case eventIDHeader:
			r.EventID = string(header.Value)
		case "traceparent", "tracestate", requestid.Key:
			driver.AddHeader(envelope.Trace, header.Key, header.Value)
		default:
			if driver.AddHeader(envelope.Metadata, header.Key, header.Value); !utf8.ValidString(header.Key) {
				r.Damage = "the name of one of its headers is not UTF-8"
			}
		}
	}
	r.Envelope = envelope.Encode()
	return r
}
