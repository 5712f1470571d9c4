package config

import (
	"context"
	"errors"
	"hash/maphash"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/memo"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const (
	// announcements carries "TENANT KIND NAME" for each setting that has changed.
	announcements = "settings"
	// A read that has a stale value to fall back on waits for the store for patience. After a failure,
	// such reads leave the store alone for respite.
	patience, respite = 2 * time.Second, 500 * time.Millisecond
	// entryBytes is about what an entry costs beside its name and value.
	entryBytes = 256
)

type cacheKey struct {
	driver.SettingGroup
	name string
}

// cached is what the store said of a setting, or that there is none.
type cached struct {
	driver.Setting
	found bool
	// flag decodes a flag's value, once.
	flag   func() (*Flag, error)
	readAt time.Time
	// connection is the cache's count of resyncs when the read began.
	connection uint64
}

type cache struct {
	env     scope.Env
	limits  Limits
	entries memo.Cache[cacheKey, *cached]
	stop    func()
	// connection counts resyncs. What was read before the last one is good only for an outage.
	connection atomic.Uint64
	failedAt   atomic.Pointer[time.Time]

	seed maphash.Seed
	// A group's stripe counts its changes, so that a read which a write overtook is not kept.
	stripes [256]stripe
}

type stripe struct {
	sync.Mutex
	changes atomic.Uint64
}

func newCache(env scope.Env, limits Limits) *cache {
	c := &cache{env: env, limits: limits, seed: maphash.MakeSeed(), entries: otter.Must(&otter.Options[cacheKey, *cached]{
		MaximumWeight: uint64(limits.CacheBytes),
		Weigher:       func(key cacheKey, entry *cached) uint32 { return uint32(entryBytes + len(key.name) + len(entry.Value)) },
	})}
	c.stop = env.Store.Listen(announcements, c.hear, func() { c.connection.Add(1) })
	return c
}

func (c *cache) stripe(group driver.SettingGroup) *stripe {
	return &c.stripes[maphash.Comparable(c.seed, group)%uint64(len(c.stripes))]
}

// announce has dropped this host's entry by the time it returns.
func (c *cache) announce(group driver.SettingGroup, name string) {
	c.env.Store.Notify(announcements, group.Tenant+" "+string(group.Kind)+" "+name)
}

func (c *cache) hear(announcement string) {
	parts := strings.SplitN(announcement, " ", 3)
	if len(parts) != 3 {
		return
	}
	group := driver.SettingGroup{Tenant: parts[0], Kind: driver.SettingKind(parts[1])}
	stripe := c.stripe(group)
	stripe.Lock()
	defer stripe.Unlock()
	stripe.changes.Add(1)
	c.entries.Invalidate(cacheKey{group, parts[2]})
}

// read returns an entry for each name, which nobody may change. Stale says that the store did not
// answer, and that some are past their TTL.
func (c *cache) read(ctx context.Context, group driver.SettingGroup, names ...string) (entries map[string]*cached, stale bool, err error) {
	now, connection := c.env.Clock(), c.connection.Load()
	entries = make(map[string]*cached, len(names))
	var wanted []string
	canFallBack := true
	for _, name := range names {
		if _, seen := entries[name]; seen {
			continue
		}
		entry, ok := c.entries.GetIfPresent(cacheKey{group, name})
		if entries[name] = entry; !ok || entry.connection != connection || now.Sub(entry.readAt) >= c.limits.CacheTTL {
			wanted = append(wanted, name)
			canFallBack = canFallBack && ok && now.Sub(entry.readAt) < c.limits.MaxStale
		}
	}
	if len(wanted) == 0 {
		return entries, false, nil
	}
	if !canFallBack {
		return entries, false, c.load(ctx, group, wanted, entries)
	}
	if failedAt := c.failedAt.Load(); failedAt != nil && time.Since(*failedAt) < respite {
		return entries, true, nil
	}
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err = c.load(brief, group, wanted, entries); errors.Is(err, fault.Unavailable) && ctx.Err() == nil {
		c.failedAt.Store(new(time.Now()))
		return entries, true, nil
	}
	return entries, false, err
}

// load reads settings from the store into entries and the cache.
func (c *cache) load(ctx context.Context, group driver.SettingGroup, names []string, entries map[string]*cached) error {
	stripe := c.stripe(group)
	absent := cached{readAt: c.env.Clock(), connection: c.connection.Load()}
	changes := stripe.changes.Load()
	found, err := c.env.Store.ReadSettings(ctx, group, names)
	if err != nil {
		return err
	}
	for _, name := range names {
		entries[name] = &absent
	}
	for _, setting := range found {
		entry := absent
		entry.Setting, entry.found = setting, true
		entry.flag = sync.OnceValues(func() (*Flag, error) { return decodeFlag(setting) })
		entries[setting.Name] = &entry
	}
	stripe.Lock()
	defer stripe.Unlock()
	if stripe.changes.Load() == changes {
		for _, name := range names {
			c.entries.Set(cacheKey{group, name}, entries[name])
		}
	}
	return nil
}
