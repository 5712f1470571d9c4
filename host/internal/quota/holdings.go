package quota

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// outsideTimeout bounds the measurement of each place outside the store.
const outsideTimeout = 5 * time.Second

// holdings is what one tenant has stored, as this host knows it.
type holdings struct {
	jobs, bytes, partitions gauge
	queues                  queueCounter

	// The tenant's bytes outside the store.
	database, streams, uploads outsideBytes
}

func (h *holdings) init(a *Account) {
	book, plane := a.book, a.book.control
	h.bytes.init(book, a.readStorage)
	h.bytes.refresher.guess = a.guessStorage
	h.jobs.init(book, func(ctx context.Context) (reading, error) {
		jobs, err := plane.QueueDepth(ctx, a.name)
		return reading{total: jobs}, err
	})
	h.partitions.init(book, func(ctx context.Context) (reading, error) {
		partitions, err := book.backend.Services().Stream.Partitions(ctx, a.name)
		return reading{total: partitions}, err
	})
	h.queues.init(book, func(ctx context.Context) ([]control.QueueUse, error) { return plane.QueuesInUse(ctx, a.name) })
}

func (h *holdings) release(held amounts, stored bool) {
	h.jobs.release(held.jobs, stored)
	h.bytes.release(held.bytes, stored)
	h.partitions.release(held.partitions, stored)
	h.queues.release(held.queues, stored)
}

// outsideBytes is what a tenant has in one place outside the store. While that place is away, its last
// measurement stands, so that its outage stops no other write.
type outsideBytes struct {
	// mu guards the fields below.
	mu      sync.Mutex
	bytes   int64
	failing bool
}

func (o *outsideBytes) read(ctx context.Context, a *Account, what string, measure func(context.Context) (int64, error)) int64 {
	ctx, cancel := context.WithTimeout(ctx, outsideTimeout)
	defer cancel()
	bytes, err := measure(ctx)

	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case err == nil:
		o.bytes = bytes
	case !o.failing && !errors.Is(ctx.Err(), context.Canceled):
		a.book.logger.Warn("a part of a tenant's data cannot be measured; its quota goes by the last measurement",
			"tenant", a.name, "part", what, "error", err, "cause", fault.From(err).Cause)
	}
	o.failing = err != nil
	return o.bytes
}

// readStorage measures all that the tenant stores, and records it as usage.
func (a *Account) readStorage(ctx context.Context) (reading, error) {
	total, err := a.book.control.StoredBytes(ctx, a.name)
	if err != nil {
		return reading{}, err
	}
	h, services := &a.holdings, a.book.backend.Services()
	total += h.database.read(ctx, a, "SQL database", func(ctx context.Context) (int64, error) {
		return services.SQL.Databases().Size(ctx, a.name)
	})
	total += h.streams.read(ctx, a, "streams in Redis or Kafka", func(ctx context.Context) (int64, error) {
		return services.Stream.RemoteBytes(ctx, a.name)
	})

	room := int64(math.MaxInt64)
	if limit := a.Tenant().Quota.StoredBytes; limit > 0 {
		room = limit - total
		// A delete frees its room at once, though its bytes are kept a while for readers. Those get a bound of their own.
		if err := a.book.backend.Store().CutGrace(ctx, a.name, limit); err != nil {
			return reading{}, err
		}
	}
	uploads := h.uploads.read(ctx, a, "native uploads", func(ctx context.Context) (int64, error) {
		return services.Blob.FitNativeUploads(ctx, a.name, room)
	})
	total += uploads
	a.Record(tenants.Usage{StoredBytes: total})
	return reading{total: total, uploads: uploads}, nil
}

// guessStorage spares a large tenant a long wait after a host has started. It goes by the usage that hosts have
// recorded in this hour and the last, if that is less than half the quota.
func (a *Account) guessStorage(ctx context.Context) bool {
	page, err := a.book.control.Usage(ctx, a.name, tenants.UsageQuery{From: time.Now().Add(-time.Hour)})
	var recorded int64
	for _, row := range page.Rows {
		recorded = max(recorded, row.StoredBytes)
	}
	if err != nil || page.Cursor != "" || recorded == 0 || recorded > a.Tenant().Quota.StoredBytes/2 {
		return false
	}
	a.holdings.bytes.assume(recorded)
	return true
}

// MeasureNativeUploads measures the tenants that have a native upload's URL, which deletes what was sent there past
// their quotas. Such a tenant can gain bytes without any write that a host sees.
func (b *Book) MeasureNativeUploads(ctx context.Context) error {
	names, err := b.backend.Services().Blob.TenantsWithNativeUploads(ctx)
	for _, name := range names {
		account := b.Of(name)
		if account.Tenant().Quota.StoredBytes > 0 {
			err = errors.Join(err, account.holdings.bytes.refresher.refresh(ctx, measureSoon, waitIfStale))
		}
	}
	return err
}
