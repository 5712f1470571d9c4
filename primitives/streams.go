package primitives

import (
	"errors"

	"github.com/kilnhost/kiln/internal/kafka"
	"github.com/kilnhost/kiln/internal/redis"
	"github.com/kilnhost/kiln/primitives/stream"
)

// openStreams makes no connection, so a host starts while Redis or Kafka is down. The clients are made
// here to keep them out of programs that import package stream only for its types.
func (b *Backend) openStreams(c Config) (*stream.Service, error) {
	var remotes stream.Remotes
	if c.Streams.Redis != "" {
		client, err := redis.Open(c.Streams.Redis, c.Logger)
		if err != nil {
			return nil, err
		}
		remotes.Redis = client
	}
	if k := c.Streams.Kafka; len(k.Brokers) > 0 {
		client, err := kafka.Open(kafka.Config(k), c.Limits.Stream.PayloadBytes)
		if err != nil {
			return nil, errors.Join(err, remotes.Close())
		}
		remotes.Kafka = client
	}
	return stream.Open(b.env, c.Limits.Stream, remotes, c.PollInterval), nil
}
