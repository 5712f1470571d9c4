// Package stream appends to the tenant's streams and, for a plugin that wants to, reads them. It needs
// the grant "stream". To consume one, kiln.HandleStream is simpler.
//
// Errors match the codes of package kiln. A max of 0 is 100.
package stream

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Record is kiln.Record.
type Record = guest.Record

// Position is [Earliest], [Latest], the result of [At], an offset in decimal, or an entry's id.
type Position string

// The ends of a stream.
const (
	Earliest Position = "earliest"
	Latest   Position = "latest"
)

// At is the position of the first record that is no older than t.
func At(t time.Time) Position { return Position(t.UTC().Format(time.RFC3339Nano)) }

// Config describes a new stream. Its zero value is a commit-stream of 4 partitions that keeps 7 days.
type Config struct {
	// Ack makes an ack-stream.
	Ack        bool
	Partitions int
	MaxAge     time.Duration
}

// Create makes a stream, and returns false if it was there.
func Create(ctx context.Context, stream string, config Config) (created bool, err error) {
	model := raw.StreamsModelCommit
	if config.Ack {
		model = raw.StreamsModelAck
	}
	return guest.Ask(ctx, func() (bool, error) {
		return raw.StreamsCreate(stream, model, guest.Count(config.Partitions), config.MaxAge)
	})
}

// Place is where a record is: at an offset of a commit-stream's partition, or under an id in an ack-stream.
type Place struct {
	Partition int
	Offset    int64
	ID        string
}

// Append adds records in order, and returns their places. In an atomic call they are added at its
// commit, and have none yet.
func Append(ctx context.Context, stream string, records ...Record) ([]Place, error) {
	places, err := guest.Ask(ctx, func() ([]raw.StreamsPlace, error) {
		return raw.StreamsAppend(stream, raw.Map(records, func(r Record) raw.StreamsNewRecord {
			return raw.StreamsNewRecord{Key: r.Key, Payload: r.Payload, Metadata: raw.Pairs(r.Metadata), EventID: r.EventID}
		}))
	})
	return raw.Map(places, func(p raw.StreamsPlace) Place { return Place{int(p.Partition), p.Offset, p.ID} }), err
}

// AppendJSON adds one record whose payload is the JSON of value.
func AppendJSON(ctx context.Context, stream, key string, value any) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encoding the payload: %w", err)
	}
	_, err = Append(ctx, stream, Record{Key: []byte(key), Payload: payload})
	return err
}

// Read returns records without a group: from a cursor or, if that is empty, from a position. It waits
// for one if there is none.
func Read(ctx context.Context, stream string, from Position, cursor string, most int, wait time.Duration) (records []Record, next string, err error) {
	page, err := guest.Ask(ctx, func() (raw.StreamsPage, error) {
		return raw.StreamsRead(stream, string(from), cursor, guest.Count(most), wait)
	})
	return guest.Records(page.Records, ""), page.Cursor, err
}

// Depth returns how many records a stream holds.
func Depth(ctx context.Context, stream string) (int64, error) {
	return guest.Ask(ctx, func() (int64, error) { return raw.StreamsDepth(stream) })
}

func trim(ctx context.Context, stream string, cut raw.StreamsCut) (int64, error) {
	return guest.Ask(ctx, func() (int64, error) { return raw.StreamsTrim(stream, cut) })
}

// TrimAcked removes the entries of an ack-stream that every group has acknowledged, and counts them.
func TrimAcked(ctx context.Context, stream string) (int64, error) {
	return trim(ctx, stream, raw.StreamsCut{Case: raw.StreamsCutAcked})
}

// TrimTo removes all but an ack-stream's newest entries, handled or not.
func TrimTo(ctx context.Context, stream string, keep int64) (int64, error) {
	return trim(ctx, stream, raw.StreamsCut{Case: raw.StreamsCutKeep, Keep: keep})
}

// TrimBefore removes an ack-stream's entries before a position, handled or not.
func TrimBefore(ctx context.Context, stream string, position Position) (int64, error) {
	return trim(ctx, stream, raw.StreamsCut{Case: raw.StreamsCutBefore, Before: string(position)})
}
