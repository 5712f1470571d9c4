// Package kafka keeps commit-streams' records in Kafka topics.
//
// Kafka is only the log. Members and positions stay in the store, where one transaction can check a
// partition's epoch, move its position and apply a handler's writes.
package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	timeout = 10 * time.Second
	// headroom is what a batch holds besides the largest payload.
	headroom = 1 << 20
)

// Config describes a cluster.
type Config struct {
	Brokers                   []string
	TLS                       *tls.Config
	Mechanism, User, Password string
}

// Client implements [driver.Remote] and [driver.Log].
type Client struct {
	client     *kgo.Client
	admin      *kadm.Client
	batchBytes int
}

// Open checks a config. It connects on first use.
func Open(config Config, payloadBytes int) (*Client, error) {
	c := &Client{batchBytes: payloadBytes + headroom}
	options := []kgo.Opt{
		kgo.SeedBrokers(config.Brokers...), kgo.ClientID("kiln"), kgo.RetryTimeout(timeout / 2), kgo.MetadataMinAge(time.Second),
		kgo.ProducerLinger(0), kgo.ProducerBatchMaxBytes(int32(c.batchBytes)), kgo.RecordDeliveryTimeout(timeout), kgo.AllowIdempotentProduceCancellation(),
	}
	if config.TLS != nil {
		options = append(options, kgo.DialTLSConfig(config.TLS))
	}
	switch secret := (scram.Auth{User: config.User, Pass: config.Password}); config.Mechanism {
	case "":
	case "plain":
		options = append(options, kgo.SASL(plain.Auth{User: config.User, Pass: config.Password}.AsMechanism()))
	case "scram-sha-256":
		options = append(options, kgo.SASL(secret.AsSha256Mechanism()))
	case "scram-sha-512":
		options = append(options, kgo.SASL(secret.AsSha512Mechanism()))
	default:
		return nil, fault.New(fault.Invalid, "Kafka's SASL mechanism is %q; use plain, scram-sha-256 or scram-sha-512", config.Mechanism)
	}
	var err error
	if c.client, err = kgo.NewClient(options...); err != nil {
		return nil, fault.Wrap(fault.Invalid, err, "the Kafka settings are wrong: %v", err)
	}
	c.admin = kadm.NewClient(c.client)
	return c, nil
}

// Close implements [driver.Remote].
func (c *Client) Close() error {
	c.client.Close()
	return nil
}

// classify gives its code to the error of a request that is safe to repeat.
func classify(stream *driver.Stream, err error) error {
	refusal, refused := errors.AsType[*kerr.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return fault.Wrap(fault.NotFound, err, "Kafka has no topic %q", stream.Remote)
	case errors.Is(err, kerr.MessageTooLarge):
		return fault.Wrap(fault.Limit, err, "a record is larger than the topic's max.message.bytes")
	case untrusted:
		return fault.Wrap(fault.NotConfigured, err, "this host does not trust Kafka's certificate; the operator must correct --kafka-ca")
	case refused && !refusal.Retriable:
		return fault.Wrap(fault.NotConfigured, err, "Kafka refused with %s; the operator must check its settings", refusal.Message)
	}
	return fault.Wrap(fault.Unavailable, err, "Kafka cannot be reached or cannot serve; try again later")
}

// Make implements [driver.Remote]. A topic has the brokers' default number of replicas.
func (c *Client) Make(ctx context.Context, stream *driver.Stream) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if !stream.Bound {
		number := func(n int64) *string { return new(strconv.FormatInt(n, 10)) }
		settings := map[string]*string{"retention.ms": number(stream.MaxAge.Milliseconds()), "max.message.bytes": number(int64(c.batchBytes))}
		if stream.MaxBytes > 0 {
			settings["retention.bytes"] = number(stream.MaxBytes / int64(stream.Partitions))
		}
		_, err := c.admin.CreateTopic(ctx, int32(stream.Partitions), -1, settings, stream.Remote)
		return classify(stream, err)
	}
	topic, err := c.topic(ctx, stream)
	stream.Partitions = len(topic.Partitions)
	return classify(stream, err)
}

// Remove implements [driver.Remote].
func (c *Client) Remove(ctx context.Context, stream *driver.Stream) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	c.client.PurgeTopicsFromClient(stream.Remote)
	if _, err := c.admin.DeleteTopic(ctx, stream.Remote); !errors.Is(err, kerr.UnknownTopicOrPartition) {
		return classify(stream, err)
	}
	return nil
}

// topic returns metadata that may be a second old. Asking never creates a topic.
func (c *Client) topic(ctx context.Context, stream *driver.Stream) (kadm.TopicDetail, error) {
	metadata, err := c.admin.Metadata(ctx, stream.Remote)
	topic := metadata.Topics[stream.Remote]
	return topic, errors.Join(err, topic.Err)
}

// Append implements [driver.Remote]. Keys pick partitions as they do for Kafka's own producer.
func (c *Client) Append(ctx context.Context, stream *driver.Stream, records []driver.StreamRecord) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if _, err := c.topic(ctx, stream); err != nil {
		return classify(stream, err)
	}
	messages := make([]*kgo.Record, len(records))
	for i := range records {
		messages[i] = messageOf(stream.Remote, &records[i])
	}
	err := c.client.ProduceSync(ctx, messages...).FirstErr()
	if refusal := classify(stream, err); err != nil && len(records) == 1 && !errors.Is(refusal, fault.Unavailable) {
		return refusal
	} else if err != nil {
		return fault.Wrap(fault.Uncertain, err, "Kafka did not confirm every record (%s); repeat the append only if they have event ids", fault.From(refusal).Message)
	}
	for i, message := range messages {
		records[i].Partition, records[i].Offset = int(message.Partition), message.Offset
	}
	return nil
}

func (c *Client) offsets(ctx context.Context, stream *driver.Stream, list func(context.Context, ...string) (kadm.ListedOffsets, error)) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	listed, err := list(ctx, stream.Remote)
	if err = errors.Join(err, listed.Error()); err != nil {
		return nil, classify(stream, err)
	}
	offsets := make([]int64, len(listed[stream.Remote]))
	for partition := range offsets {
		offsets[partition] = listed[stream.Remote][int32(partition)].Offset
	}
	return offsets, nil
}

// Extents implements [driver.Log]. The end is before any transaction that is still open.
func (c *Client) Extents(ctx context.Context, stream *driver.Stream) ([]driver.Extent, error) {
	firsts, err := c.offsets(ctx, stream, c.admin.ListStartOffsets)
	if err != nil {
		return nil, err
	}
	ends, err := c.offsets(ctx, stream, c.admin.ListCommittedOffsets)
	extents := make([]driver.Extent, min(len(firsts), len(ends)))
	for i := range extents {
		extents[i] = driver.Extent{First: firsts[i], End: ends[i]}
	}
	return extents, err
}

// OffsetsAt implements [driver.Log].
func (c *Client) OffsetsAt(ctx context.Context, stream *driver.Stream, at time.Time) ([]int64, error) {
	return c.offsets(ctx, stream, func(ctx context.Context, topics ...string) (kadm.ListedOffsets, error) {
		return c.admin.ListOffsetsAfterMilli(ctx, at.UnixMilli(), topics...)
	})
}
