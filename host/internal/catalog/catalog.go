// Package catalog knows which version of each plugin serves, and keeps that in step with the store.
package catalog

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/permits"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/runtime"
)

const (
	// pollInterval bounds how late a host hears of a deploy whose notification was lost.
	pollInterval = time.Second
	syncTimeout  = 10 * time.Second
)

// Ceilings are the most that a manifest may ask for.
type Ceilings struct {
	Memory  plugins.Size
	Timeout time.Duration
}

// Config is what a catalog needs.
type Config struct {
	Control *control.Plane
	Meters  quota.Meters
	// KeepVersions is how many of each plugin's newest versions are kept.
	KeepVersions int
	Ceilings     Ceilings
	// Prepare makes what a stored version needs of its tenant's data, just before it is activated.
	Prepare func(ctx context.Context, tenant string, version plugins.Version) error
	Logger  *slog.Logger
}

// Catalog is safe for concurrent use.
type Catalog struct {
	control *control.Plane
	book    *quota.Book
	meters  quota.Meters
	keep    int
	// compiling has a tenant's one permit taken during each of its preparations.
	compiling *permits.Pool
	engine    *runtime.Engine
	ceilings  Ceilings
	prepare   func(context.Context, string, plugins.Version) error
	logger    *slog.Logger

	// ctx ends the preparations that run in the background.
	ctx       context.Context
	stop      context.CancelFunc
	preparing sync.WaitGroup
	// syncing holds a token during a sync, which alone uses revision and lineage.
	syncing           chan struct{}
	revision, lineage int64

	// mu guards the fields below, and the entries.
	mu sync.RWMutex
	// plugins has those that serve or are about to. A deleted one has no entry.
	plugins map[name]*entry
	// consumers has the version that handles each queue, and readers the one that consumes each stream's group.
	consumers map[name]*Version
	readers   map[group]*Version
	onQueue   func(tenant, queue string)
	onSwitch  []func(tenant, plugin string)
}

// name is a tenant's plugin or queue.
type name struct{ tenant, name string }

// group is a group of a tenant's stream.
type group struct{ tenant, stream, name string }

type entry struct {
	plugin   name
	revision int64
	serving  *Version
	// next is the active version while it is being prepared, and switched closes when that ends.
	next     *Version
	switched chan struct{}
}

// Open reads the active versions. Their code is prepared when it is first needed.
func Open(ctx context.Context, config Config) (*Catalog, error) {
	c := &Catalog{
		control: config.Control, book: config.Meters.Book, meters: config.Meters, keep: config.KeepVersions, engine: config.Meters.Engine,
		ceilings: config.Ceilings, prepare: config.Prepare, logger: config.Logger,
		syncing: make(chan struct{}, 1), plugins: map[name]*entry{}, consumers: map[name]*Version{},
		readers: map[group]*Version{}, compiling: permits.New(1), onQueue: func(string, string) {},
	}
	c.ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err := c.sync(ctx, false); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close releases every version. Nothing else may use the catalog any more.
func (c *Catalog) Close() error {
	c.stop()
	c.preparing.Wait()
	for _, e := range c.plugins {
		e.serving.Release()
	}
	return nil
}

// OnQueue sets a callback for each queue that gains a consumer or a new version of it.
func (c *Catalog) OnQueue(callback func(tenant, queue string)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onQueue = callback
}

// OnSwitch adds a callback for each plugin that there is now, and from then on for each whose serving
// version changes or goes. Calls may overlap and come out of order, so it must ask [Catalog.Plugin] what
// serves. A deploy waits for it.
func (c *Catalog) OnSwitch(callback func(tenant, plugin string)) {
	c.mu.Lock()
	c.onSwitch = append(c.onSwitch, callback)
	known := slices.Collect(maps.Keys(c.plugins))
	c.mu.Unlock()
	for _, plugin := range known {
		callback(plugin.tenant, plugin.name)
	}
}

// Plugin returns the version for one call, or nil.
func (c *Catalog) Plugin(tenant, plugin string) *Version {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if e := c.plugins[name{tenant, plugin}]; e != nil {
		return e.serving.pick().hold()
	}
	return nil
}

// Consumer returns the version that handles a queue, or nil.
func (c *Catalog) Consumer(tenant, queue string) *Version {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.consumers[name{tenant, queue}].pick().hold()
}

// Version returns any stored version, active or not.
func (c *Catalog) Version(ctx context.Context, tenant, plugin string, number int) (*Version, error) {
	stored, err := c.control.Version(ctx, tenant, plugin, number)
	if err != nil {
		return nil, err
	}
	return c.newVersion(tenant, stored), nil
}

// Run follows other hosts' deploys until ctx ends.
func (c *Catalog) Run(ctx context.Context) {
	c.control.FollowChanges(ctx, pollInterval, func(ctx context.Context) error { return c.sync(ctx, true) }, func(err error) {
		c.logger.Warn("cannot check for deploys; serving the versions that this host knows", "error", err)
	})
}

// Sync returns once this host knows every version that the store has active.
func (c *Catalog) Sync(ctx context.Context) error { return c.sync(ctx, true) }

// sync applies what has changed in the store. With prepare, new code is prepared at once.
func (c *Catalog) sync(ctx context.Context, prepare bool) error {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	select {
	case c.syncing <- struct{}{}:
		defer func() { <-c.syncing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	lineage, err := c.control.Lineage(ctx)
	if err != nil {
		return err
	}
	if lineage == c.lineage {
		return c.readChanges(ctx, func(change control.Change) { c.apply(change, prepare) })
	}
	if err = c.reload(ctx, prepare); err == nil {
		c.lineage = lineage
	}
	return err
}

func (c *Catalog) readChanges(ctx context.Context, apply func(control.Change)) error {
	for {
		changes, err := c.control.Changes(ctx, c.revision)
		if err != nil || len(changes) == 0 {
			return err
		}
		for _, change := range changes {
			apply(change)
			c.revision = change.Revision
		}
	}
}

// reload reads every plugin. It switches those that the store has at another revision, and stops those that it lacks.
func (c *Catalog) reload(ctx context.Context, prepare bool) error {
	unseen := map[name]int64{}
	c.mu.RLock()
	for plugin, e := range c.plugins {
		unseen[plugin] = e.revision
	}
	c.mu.RUnlock()
	c.revision = 0
	err := c.readChanges(ctx, func(change control.Change) {
		plugin := name{change.Tenant, change.Plugin}
		if unseen[plugin] != change.Revision {
			c.apply(change, prepare)
		}
		delete(unseen, plugin)
	})
	if err != nil {
		return err
	}
	for plugin := range unseen {
		c.apply(control.Change{Tenant: plugin.tenant, Plugin: plugin.name}, prepare)
	}
	return nil
}

// apply switches a plugin. A version that is replaced goes on serving until the new one is
// prepared, which keeps the compile off the request path.
func (c *Catalog) apply(change control.Change, prepare bool) {
	key := name{change.Tenant, change.Plugin}
	var next *Version
	if change.Version != nil {
		next = c.newVersion(change.Tenant, *change.Version)
	}
	if change.Canary != nil {
		next.canary = c.newVersion(change.Tenant, *change.Canary)
	}
	c.mu.Lock()
	e := c.plugins[key]
	if e == nil {
		e = &entry{plugin: key}
		c.plugins[key] = e
	}
	e.next, e.revision = next, change.Revision
	wait := prepare && next != nil && e.serving != nil && e.serving.program.Load() != nil
	switched := make(chan struct{})
	e.switched = switched
	c.mu.Unlock()

	if !wait {
		c.promote(e, next)
	}
	if !prepare || next == nil {
		close(switched)
		next.Release()
		return
	}
	c.preparing.Go(func() {
		defer close(switched)
		defer next.Release()
		if err := c.inTurn(c.ctx, next); err != nil && c.ctx.Err() == nil {
			c.logger.Error("cannot prepare a deployed version; its calls will try again",
				"tenant", change.Tenant, "plugin", change.Plugin, "version", next.Number, "error", err)
		}
		if wait {
			c.promote(e, next)
		}
	})
}

// promote makes next serve, unless a later change has overtaken it.
func (c *Catalog) promote(e *entry, next *Version) {
	c.mu.Lock()
	if e.next != next {
		c.mu.Unlock()
		return
	}
	old, onQueue, onSwitch := e.serving, c.onQueue, c.onSwitch
	for _, queue := range queues(old) {
		if c.consumers[queue] == old {
			delete(c.consumers, queue)
		}
	}
	for _, group := range groups(old) {
		if c.readers[group] == old {
			delete(c.readers, group)
		}
	}
	e.serving = next.hold()
	if next == nil {
		delete(c.plugins, e.plugin)
	}
	for _, group := range groups(next) {
		c.readers[group] = next
	}
	for _, queue := range queues(next) {
		c.consumers[queue] = next
	}
	c.mu.Unlock()
	old.Release()
	for _, queue := range queues(next) {
		onQueue(queue.tenant, queue.name)
	}
	for _, callback := range onSwitch {
		callback(e.plugin.tenant, e.plugin.name)
	}
}

func queues(v *Version) (names []name) {
	if v != nil {
		for _, job := range v.Manifest.Jobs {
			names = append(names, name{v.Tenant, job.Queue})
		}
	}
	return names
}

func groups(v *Version) (all []group) {
	if v != nil {
		for _, trigger := range v.Manifest.Streams {
			all = append(all, group{v.Tenant, trigger.Name, trigger.Group})
		}
	}
	return all
}

// settle returns once this host serves what the store says of a plugin.
func (c *Catalog) settle(ctx context.Context, tenant, plugin string) error {
	if err := c.sync(ctx, true); err != nil {
		return err
	}
	c.mu.RLock()
	e := c.plugins[name{tenant, plugin}]
	if e == nil { // The plugin is deleted, and the sync has stopped it from serving.
		c.mu.RUnlock()
		return nil
	}
	switched := e.switched
	c.mu.RUnlock()
	select {
	case <-switched:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
