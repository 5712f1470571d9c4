package kafka

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/kilnhost/kiln/internal/driver"
)

// Size implements [driver.Remote]. It is what one replica of each partition takes on disk. Asking needs the right to
// describe the cluster.
func (c *Client) Size(ctx context.Context, stream *driver.Stream) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	topic, err := c.topic(ctx, stream)
	if err != nil {
		return 0, classify(stream, err)
	}
	var partitions kadm.TopicsSet
	partitions.Add(stream.Remote, topic.Partitions.Numbers()...)
	brokers, err := c.admin.DescribeAllLogDirs(ctx, partitions)
	if err != nil {
		return 0, classify(stream, err)
	}

	largest := map[int32]int64{}
	for _, folders := range brokers {
		folders.EachPartition(func(replica kadm.DescribedLogDirPartition) {
			if replica.Topic == stream.Remote {
				largest[replica.Partition] = max(largest[replica.Partition], replica.Size)
			}
		})
	}
	if len(largest) < len(topic.Partitions) {
		return 0, classify(stream, errors.New("the brokers did not report the size of every partition"))
	}
	var total int64
	for _, size := range largest {
		total += size
	}
	return total, nil
}
