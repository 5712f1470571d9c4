package redis

import (
	"encoding/json"
	"time"
	"unicode/utf8"

	goredis "github.com/redis/go-redis/v9"

	"github.com/kilnhost/kiln/internal/driver"
)

// The fields of an entry. They are a stored format, which other producers may write too.
const (
	payloadField  = "payload"
	keyField      = "kiln-key"
	eventIDField  = "kiln-event-id"
	envelopeField = "kiln-envelope"
)

func fieldsOf(r *driver.StreamRecord) []any {
	fields := []any{payloadField, r.Payload}
	for name, value := range map[string][]byte{keyField: r.Key, eventIDField: []byte(r.EventID), envelopeField: r.Envelope} {
		if len(value) > 0 {
			fields = append(fields, name, value)
		}
	}
	return fields
}

// recordOf reads any producer's entry. Fields that are not Kiln's become metadata or, if there is no
// payload field, a payload that is a JSON object.
func recordOf(message goredis.XMessage) (r driver.StreamRecord) {
	r.Entry, _ = driver.ParseEntryID(message.ID)
	r.Time = time.UnixMilli(int64(r.Entry.Major)).UTC()
	var envelope driver.Envelope
	others := map[string]string{}
	for name, field := range message.Values {
		switch value, _ := field.(string); name {
		case payloadField:
			r.Payload = []byte(value)
		case keyField:
			r.Key = []byte(value)
		case eventIDField:
			r.EventID = value
		case envelopeField:
			if json.Unmarshal([]byte(value), &envelope) != nil {
				r.Damage = "its field " + envelopeField + " is not the JSON that Kiln writes"
				driver.AddHeader(others, name, []byte(value))
			}
		default:
			if driver.AddHeader(others, name, []byte(value)); !utf8.ValidString(name) {
				r.Damage = "the name of one of its fields is not UTF-8"
			}
		}
	}
	if r.Payload == nil {
		r.Payload = driver.Document{Value: others}.Bytes()
	} else if len(others) > 0 {
		for key, value := range envelope.Metadata {
			others[key] = value
		}
		envelope.Metadata = others
	}
	r.Envelope = envelope.Encode()
	return r
}
