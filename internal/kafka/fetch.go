package kafka

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// bytesPerRecord sizes a fetch. A broker sends at least one whole batch whatever is asked.
const bytesPerRecord = 2048

// Fetch implements [driver.Log]. It leaves out the records of aborted transactions.
func (c *Client) Fetch(ctx context.Context, stream *driver.Stream, f driver.Fetch) (driver.Fetched, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	fetched, err := c.fetch(ctx, stream, f)
	if !errors.Is(err, kerr.OffsetOutOfRange) {
		return fetched, classify(stream, err)
	}
	extents, err := c.Extents(ctx, stream)
	if err != nil {
		return fetched, err
	}
	if f.Partition >= len(extents) || f.From >= extents[f.Partition].First {
		return fetched, fault.New(fault.Invalid, "offset %d is past the end of partition %d, as after a topic was made anew; reset the group", f.From, f.Partition)
	}
	expired := extents[f.Partition].First - f.From
	f.From += expired
	fetched, err = c.fetch(ctx, stream, f)
	fetched.Expired = expired
	return fetched, classify(stream, err)
}

// fetch asks the partition's leader once. It keeps no session, since the store says where to read.
func (c *Client) fetch(ctx context.Context, stream *driver.Stream, f driver.Fetch) (fetched driver.Fetched, err error) {
	topic, err := c.topic(ctx, stream)
	if err != nil {
		return fetched, err
	}
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition, partition.FetchOffset, partition.PartitionMaxBytes = int32(f.Partition), f.From, int32(min(f.Bytes, f.Max*bytesPerRecord))
	request := kmsg.NewPtrFetchRequest()
	request.MaxBytes, request.IsolationLevel = int32(f.Bytes), 1
	request.Topics = []kmsg.FetchRequestTopic{{Topic: stream.Remote, TopicID: topic.ID, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	response, err := request.RequestWith(ctx, c.client.Broker(int(topic.Partitions[int32(f.Partition)].Leader)))
	if err != nil {
		return fetched, err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return driver.Fetched{Next: f.From}, kerr.ErrorForCode(response.ErrorCode)
	}
	decoded, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{
		Offset: f.From, IsolationLevel: kgo.ReadCommitted(), Topic: stream.Remote, Partition: int32(f.Partition),
	}, &response.Topics[0].Partitions[0], kgo.DefaultDecompressor(), nil)
	if decoded.Err != nil && len(decoded.Records) == 0 {
		return fetched, decoded.Err
	}
	fetched.Next = max(next, f.From)
	for _, message := range decoded.Records {
		if len(fetched.Records) == f.Max || f.Bytes <= 0 {
			fetched.Next = message.Offset
			break
		}
		record := recordOf(message)
		fetched.Records, f.Bytes = append(fetched.Records, record), f.Bytes-record.Size()
	}
	return fetched, nil
}
