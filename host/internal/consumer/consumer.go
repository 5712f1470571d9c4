// Package consumer runs [[stream]] triggers.
//
// Each trigger has a reader on every host, which sleeps until a signal from the store, or the scan that
// backs those up, says that its stream or group has changed. It then gets a turn from an agenda that is fair
// among tenants, and is a member of its group only during that turn.
//
// A record is acknowledged or committed only after its handler has succeeded and its inbox row has
// committed, or after it has been copied to the dead-letter stream.
package consumer

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/kilnhost/kiln/host/internal/agenda"
	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/permits"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
)

const (
	// These bound the readers that are at work on a host, and so the leases that it extends.
	readersAtWork, readersAtWorkPerTenant = 256, 64
	// batchesPerTenant bounds the batches, and so the memory, that one tenant's readers hold on a host.
	batchesPerTenant = 64
	// warningBurst is how many readers may warn at once. After that, one may each second.
	warningBurst = 100
)

// Config is what a consumer needs.
type Config struct {
	Backend *primitives.Backend
	Roster  *control.Roster
	Catalog *catalog.Catalog
	Calls   *call.Path
	// Drain is how long running calls may take to finish at shutdown.
	Drain  time.Duration
	Logger *slog.Logger
}

type pluginName struct{ tenant, plugin string }

type consumer struct {
	Config
	// running ends at shutdown.
	running  context.Context
	machine  string
	turns    *agenda.Runner[*reader]
	batches  *permits.Pool
	warnings *rate.Limiter

	// mu guards plugins and directory.
	mu        sync.Mutex
	plugins   map[pluginName]map[plugins.Stream]*reader
	directory *directory
}

// Run works until ctx ends, and then lets running calls finish for the drain time.
func Run(ctx context.Context, config Config) {
	limits := agenda.Limits{Total: readersAtWork, PerTenant: readersAtWorkPerTenant}
	c := &consumer{
		Config: config, running: ctx,
		turns: agenda.NewTenantRunner[*reader](limits, config.Roster), batches: permits.New(batchesPerTenant),
		warnings: rate.NewLimiter(1, warningBurst), plugins: map[pluginName]map[plugins.Stream]*reader{}, directory: newDirectory(),
	}
	c.machine, _ = os.Hostname() // It only makes members' names easier to read.
	stopListening := c.Backend.Services().Stream.Listen(c.listener())
	defer stopListening()
	c.Catalog.OnSwitch(c.follow)

	var scanning sync.WaitGroup
	defer scanning.Wait()
	scanning.Go(func() { c.keepScanning(ctx) })
	c.turns.Run(ctx, (*reader).turn)
}

func (c *consumer) listener() stream.Listener {
	return stream.Listener{
		Changed: func(incarnation string) {
			c.wakeAll(func(d *directory) []*reader { return d.incarnations[incarnation].all() })
		},
		Defined: func(tenant, name string) {
			c.wakeAll(func(d *directory) []*reader { return d.streams[streamName{tenant, name}].all() })
		},
		Resync: func() {
			c.wakeAll(func(d *directory) (readers []*reader) {
				for _, s := range d.streams {
					readers = append(readers, s.all()...)
				}
				return readers
			})
		},
	}
}

// wakeAll wakes the readers that pick finds in the directory.
func (c *consumer) wakeAll(pick func(*directory) []*reader) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range pick(c.directory) {
		r.wake()
	}
}

// learn is [directory.learn] under the lock.
func (c *consumer) learn(r *reader, progress stream.Progress) (news bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.directory.learn(r, source{incarnation: progress.Incarnation, remote: progress.Remote, bound: progress.Bound})
}

func (c *consumer) retryPause(failures int) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return retryPause(failures, c.directory.readers)
}

func (c *consumer) remotePollWait(emptyPolls int, bound bool) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return remotePollWait(emptyPolls, bound, c.directory.polled[bound])
}

// follow gives a plugin the readers that its manifest asks for. One whose trigger is unchanged goes on.
func (c *consumer) follow(tenant, plugin string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := pluginName{tenant, plugin}
	old, wanted := c.plugins[name], map[plugins.Stream]*reader{}
	if version := c.Catalog.Plugin(tenant, plugin); version != nil {
		defer version.Release()
		for _, trigger := range version.Manifest.Streams {
			r := old[trigger]
			if r == nil {
				r = c.newReader(name, trigger)
				c.directory.add(r)
				r.wake()
			}
			wanted[trigger] = r
			delete(old, trigger)
		}
	}
	for _, r := range old {
		r.stop()
		c.directory.remove(r)
		c.turns.Remove(r)
	}
	c.plugins[name] = wanted
	if len(wanted) == 0 {
		delete(c.plugins, name)
	}
}

func (c *consumer) newReader(name pluginName, trigger plugins.Stream) *reader {
	r := &reader{
		consumer: c, plugin: name.plugin, trigger: trigger,
		stream: streamName{name.tenant, trigger.Name}, tenant: c.Backend.Tenant(name.tenant),
		name: fmt.Sprintf("%.100s-%.8s", c.machine, rand.Text()), changed: make(chan struct{}, 1),
	}
	r.reading, r.stop = context.WithCancel(c.running)
	return r
}

// Prepare makes the streams and groups that a manifest's triggers name, before its version serves.
func Prepare(ctx context.Context, tenant *primitives.Tenant, manifest *plugins.Manifest) error {
	streams := tenant.Stream()
	for _, trigger := range manifest.Streams {
		_, err := streams.Create(ctx, stream.CreateRequest{Stream: trigger.Name, Model: trigger.Model, Partitions: trigger.Partitions})
		if err == nil {
			_, err = streams.CreateGroup(ctx, stream.CreateGroupRequest{GroupName: trigger.GroupName(), Start: trigger.Start})
		}
		if err == nil && trigger.DeadLetter != "" {
			_, err = streams.Create(ctx, stream.CreateRequest{Stream: trigger.DeadLetter, InStore: true})
		}
		if f := fault.From(err); f != nil {
			return fault.Wrap(f.Code, f.Cause, "%s: [[stream]] %.80q: %s", plugins.ManifestName, trigger.Name, f.Message)
		}
	}
	return nil
}
