package stream

import (
	"context"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
)

// The sample from which a stream's size is estimated.
const sampleRecords, sampleBytes = 100, 1 << 20

// ownStreams returns a tenant's streams, less those that are bound to somebody else's.
func (s *Service) ownStreams(ctx context.Context, tenant string) ([]driver.Stream, error) {
	const pageSize = 128
	var own []driver.Stream
	for from := (driver.Key{Tenant: tenant}); ; {
		page, err := s.env.Store.ListStreams(ctx, from, pageSize)
		if err != nil {
			return nil, err
		}
		for _, stream := range page {
			if stream.Tenant != tenant {
				return own, nil
			}
			if !stream.Bound {
				own = append(own, stream)
			}
			from.Name = stream.Name + "\x01"
		}
		if len(page) < pageSize {
			return own, nil
		}
	}
}

// Partitions counts those of the streams that a tenant has made. It is for Kiln's own host.
func (s *Service) Partitions(ctx context.Context, tenant string) (int64, error) {
	streams, err := s.ownStreams(ctx, tenant)
	var total int64
	for _, stream := range streams {
		total += int64(stream.Partitions)
	}
	return total, err
}

// RemoteBytes returns what a tenant's own streams take in Redis and Kafka. It is for Kiln's own host.
func (s *Service) RemoteBytes(ctx context.Context, tenant string) (int64, error) {
	if s.remotes.Redis == nil && s.remotes.Kafka == nil {
		return 0, nil
	}
	streams, err := s.ownStreams(ctx, tenant)
	if err != nil {
		return 0, err
	}
	var total int64
	for i := range streams {
		o, err := s.open(&streams[i])
		if err != nil || o.remote == nil {
			// It is in the store, or in a service that this host was started without and so cannot append to.
			continue
		}
		size, err := o.remote.Size(ctx, o.Stream)
		if err != nil {
			// A managed service may not let its clients ask.
			size, err = estimateSize(ctx, o)
		}
		if err != nil {
			return 0, err
		}
		total += size
	}
	return total, nil
}

// estimateSize multiplies the number of a stream's records by the mean size of a sample.
func estimateSize(ctx context.Context, o open) (int64, error) {
	if o.Acked {
		length, _, err := o.acks.Span(ctx, o.Stream)
		if err != nil {
			return 0, err
		}
		sample, err := o.acks.Range(ctx, o.Stream, driver.EntryID{}, sampleRecords, sampleBytes)
		return length * meanSize(sample), err
	}

	extents, err := o.log.Extents(ctx, o.Stream)
	if err != nil {
		return 0, err
	}
	var total int64
	for partition, extent := range extents {
		if extent.End == extent.First {
			continue
		}
		from := max(extent.First, extent.End-sampleRecords)
		sample, err := o.log.Fetch(ctx, o.Stream, driver.Fetch{Partition: partition, From: from, Max: sampleRecords, Bytes: sampleBytes})
		if err != nil {
			return 0, err
		}
		total += (extent.End - extent.First) * meanSize(sample.Records)
	}
	return total, nil
}

func meanSize(records []driver.StreamRecord) int64 {
	return admission.OfRecords(records).Bytes / int64(max(len(records), 1))
}
