package stream

import (
	"context"
	"errors"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

const (
	// sendTimeout bounds one batch, and half of the turn that keeps other hosts from sending it too.
	sendTimeout = 15 * time.Second
	// quietSendWait is how long a host on which no stream changes waits to look for unsent records, which
	// reads a row of every stream. Only those of a host that died before it could tell of them wait so long.
	quietSendWait = 10 * time.Second
)

// keepSending passes on what atomic calls have appended to streams in Redis and Kafka.
func (s *Service) keepSending(ctx context.Context) {
	changed := make(chan struct{}, 1)
	hint := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	stopListening := s.env.Store.Listen(driver.StreamChannel, func(string) { hint() }, hint)
	defer stopListening()

	token := driver.NewToken()
	for failing := false; ctx.Err() == nil; {
		streams, err := s.env.Store.UnsentStreams(ctx)
		sent := false
		for i := range streams {
			some, failure := s.send(ctx, &streams[i], token)
			sent, err = sent || some, errors.Join(err, failure)
		}
		if err != nil && !failing && ctx.Err() == nil {
			s.env.Logger.WarnContext(ctx, "cannot send atomic calls' records on; they wait in the store", "error", err)
		}
		failing = err != nil
		if sent {
			continue
		}
		if failing || len(streams) > 0 {
			hint() // They are still there, or in another host's hands.
		}
		select {
		case <-time.After(s.pollInterval):
		case <-ctx.Done():
		}
		select {
		case <-changed:
		case <-time.After(quietSendWait):
		case <-ctx.Done():
		}
	}
}

// send passes on a stream's next batch. A crash before the trim repeats it, so each record gets an
// event id by which inboxes know it.
func (s *Service) send(ctx context.Context, stream *driver.Stream, token int64) (sent bool, err error) {
	o, err := s.open(stream)
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	store, turn := s.env.Store, driver.Key{Tenant: driver.HostSpace(stream.Tenant), Name: "send/" + stream.Incarnation()}
	if taken, err := store.TakeTurn(ctx, turn, token, 2*sendTimeout); !taken {
		return false, err
	}
	defer func() { err = errors.Join(err, store.EndTurns(ctx, []driver.Key{turn}, token)) }()
	batch, err := store.Fetch(ctx, stream, driver.Fetch{Partition: driver.OutboxPartition, Max: s.limits.BatchRecords, Bytes: s.limits.BatchBytes})
	if err != nil || len(batch.Records) == 0 {
		return false, err
	}
	for i := range batch.Records {
		batch.Records[i].EventID = stream.MessageID(&batch.Records[i])
	}
	if err := o.remote.Append(ctx, stream, batch.Records); err != nil {
		return false, err
	}
	s.announce(stream)
	_, err = store.TrimLog(ctx, stream, driver.OutboxPartition, batch.Next, len(batch.Records))
	return err == nil, err
}
