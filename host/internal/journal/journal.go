// Package journal takes guests' log entries to the store, in batches and within bounds.
package journal

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kilnhost/kiln/plugins"
)

const (
	// gather is how long entries wait for company before they are stored.
	gather = 100 * time.Millisecond
	// maxPendingBytes bounds what one tenant may have waiting. Past it, entries are counted and dropped.
	maxPendingBytes = 4 << 20
	// Once all tenants together have crowdedBytes waiting, each may have only crowdedPendingBytes.
	crowdedBytes, crowdedPendingBytes = 64 << 20, 16 << 10
	// writers is how many tenants' entries are stored at once, which lets them share the store's commits.
	writers = 8
	// entryOverhead is charged for each entry, so that empty ones count.
	entryOverhead = 200
	// burst is how many seconds of its quota a tenant may log at once.
	burst        = 5 * time.Second
	writeTimeout = 10 * time.Second
)

// Store keeps entries.
type Store interface {
	AppendLogs(ctx context.Context, tenant string, entries []plugins.LogEntry) error
}

// Journal buffers entries. Logging never waits for the store.
type Journal struct {
	store  Store
	logger *slog.Logger
	wake   chan struct{}
	// writing holds a token while batches are being stored, which keeps them in order.
	writing chan struct{}

	// mu guards pending, bytes and drainedAt.
	mu      sync.Mutex
	pending map[string]*batch
	// bytes is the size of the entries that are pending or being stored.
	bytes int
	// drainedAt has, for each tenant that has logged lately, when its volume so far will be within its quota.
	drainedAt map[string]time.Time
	// Quota returns how many bytes a tenant may log each second, or 0 for no limit. It is set before use.
	Quota func(tenant string) int64
	// Observe may be nil. It is set before use.
	Observe func(tenant string, entry plugins.LogEntry)
	// Export hears of each entry that is within its tenant's quota, and Dropped of those that are not kept.
	// Neither may wait. They are set before use.
	Export  func(ctx context.Context, tenant string, entry plugins.LogEntry)
	Dropped func(tenant string, entries int)
}

type batch struct {
	entries []plugins.LogEntry
	bytes   int
	dropped int
}

// New returns a journal, which stores entries while [Journal.Run] runs.
func New(store Store, logger *slog.Logger) *Journal {
	return &Journal{
		store: store, logger: logger,
		wake: make(chan struct{}, 1), writing: make(chan struct{}, 1),
		pending: map[string]*batch{}, drainedAt: map[string]time.Time{}, Quota: func(string) int64 { return 0 },
		Export: func(context.Context, string, plugins.LogEntry) {}, Dropped: func(string, int) {},
	}
}

func (j *Journal) add(ctx context.Context, tenant string, entry plugins.LogEntry) {
	if j.Observe != nil {
		j.Observe(tenant, entry)
	}
	j.mu.Lock()
	b := j.pending[tenant]
	if b == nil {
		b = &batch{}
		j.pending[tenant] = b
	}
	admitted := j.admit(tenant, size(&entry))
	if !admitted || !j.keep(b, entry) {
		b.dropped++
		j.Dropped(tenant, 1)
	}
	j.mu.Unlock()
	j.signal()
	if admitted {
		j.Export(ctx, tenant, entry)
	}
}

// admit lets a tenant run ahead of its quota by the burst.
func (j *Journal) admit(tenant string, bytes int) bool {
	perSecond := j.Quota(tenant)
	if perSecond == 0 {
		return true
	}
	backlog := max(time.Until(j.drainedAt[tenant]), 0)
	if backlog < burst {
		j.drainedAt[tenant] = time.Now().Add(backlog + time.Duration(bytes)*time.Second/time.Duration(perSecond))
	}
	return backlog < burst
}

func (j *Journal) signal() {
	select {
	case j.wake <- struct{}{}:
	default:
	}
}

// keep adds an entry to a batch, and reports whether there was room. The caller holds the lock.
func (j *Journal) keep(b *batch, entry plugins.LogEntry) bool {
	if b.bytes >= maxPendingBytes || j.bytes >= crowdedBytes && b.bytes >= crowdedPendingBytes {
		return false
	}
	b.bytes += size(&entry)
	j.bytes += size(&entry)
	b.entries = append(b.entries, entry)
	return true
}

func size(entry *plugins.LogEntry) int {
	n := entryOverhead + len(entry.Message)
	for _, attr := range entry.Attrs {
		n += len(attr.Key) + len(attr.Value) + 32
	}
	return n
}

// Run stores entries until ctx ends, and then stores the rest.
func (j *Journal) Run(ctx context.Context) {
	defer func() { _ = j.Flush(context.WithoutCancel(ctx)) }()
	failing := false
	for {
		select {
		case <-j.wake:
		case <-ctx.Done():
			return
		}
		wait := gather
		if failing {
			wait = time.Second
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		err := j.Flush(context.WithoutCancel(ctx))
		if err != nil && !failing {
			j.logger.Warn("guest logs cannot be stored; holding them in memory", "error", err)
		}
		failing = err != nil
	}
}

// Flush stores what is waiting. What cannot be stored stays for the next flush.
func (j *Journal) Flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	select {
	case j.writing <- struct{}{}:
		defer func() { <-j.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	j.mu.Lock()
	batches := j.pending
	j.pending = map[string]*batch{}
	now := time.Now()
	maps.DeleteFunc(j.drainedAt, func(_ string, at time.Time) bool { return at.Before(now) })
	j.mu.Unlock()

	var writes errgroup.Group
	writes.SetLimit(writers)
	for tenant, b := range batches {
		writes.Go(func() error { return j.write(ctx, tenant, b) })
	}
	return writes.Wait()
}

func (j *Journal) write(ctx context.Context, tenant string, b *batch) error {
	entries := b.entries
	if b.dropped > 0 {
		const notice = "%d log entries were dropped: they came faster than the store took them, or than the tenant's quota allows"
		entries = append(entries, plugins.LogEntry{Time: time.Now(), Level: "warn", Message: fmt.Sprintf(notice, b.dropped)})
	}
	if err := j.store.AppendLogs(ctx, tenant, entries); err != nil {
		j.putBack(tenant, b)
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.bytes -= b.bytes
	return nil
}

func (j *Journal) putBack(tenant string, b *batch) {
	j.mu.Lock()
	if newer := j.pending[tenant]; newer != nil {
		b.dropped += newer.dropped
		j.bytes -= newer.bytes
		for _, entry := range newer.entries {
			if !j.keep(b, entry) {
				b.dropped++
				j.Dropped(tenant, 1)
			}
		}
	}
	j.pending[tenant] = b
	j.mu.Unlock()
	j.signal()
}
