package guest

import (
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Record is documented as kiln.Record.
type Record struct {
	Key, Payload []byte
	Metadata     map[string]string
	EventID      string

	Partition int
	Offset    int64
	ID        string
	Time      time.Time

	Inbox, MessageID string
	Deliveries       int
	Receipt, Damage  string
}

// Records converts what the host delivered to one consumer of an inbox.
func Records(records []raw.StreamsStoredRecord, inbox string) []Record {
	return raw.Map(records, func(r raw.StreamsStoredRecord) Record {
		return Record{
			Key: r.Content.Key, Payload: r.Content.Payload, Metadata: raw.Metadata(r.Content.Metadata), EventID: r.Content.EventID,
			Partition: int(r.Place.Partition), Offset: r.Place.Offset, ID: r.Place.ID, Time: r.Time,
			Inbox: inbox, MessageID: r.MessageID, Deliveries: int(r.Deliveries), Receipt: r.Receipt, Damage: r.Damage,
		}
	})
}
