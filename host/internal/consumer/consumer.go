// Package consumer runs [[stream]] triggers. It uses the same stream calls as an outside consumer.
//
// Each trigger has a reader on every host. A record is acknowledged or committed only after its handler
// has succeeded and its inbox row has committed, or after it has been copied to the dead-letter stream.
package consumer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
)

// batchesPerTenant bounds the batches, and so the memory, that one tenant's partitions hold on a host.
const batchesPerTenant = 64

var errShutdown = errors.New("the host shut down or the trigger changed, so the call was stopped; its records come again")

// Config is what a consumer needs.
type Config struct {
	Backend *primitives.Backend
	Catalog *catalog.Catalog
	Calls   *call.Path
	// Drain is how long running calls may take to finish at shutdown.
	Drain  time.Duration
	Logger *slog.Logger
}

type pluginName struct{ tenant, plugin string }

type consumer struct {
	Config
	ctx     context.Context
	running sync.WaitGroup

	mu      sync.Mutex
	readers map[pluginName]map[plugins.Stream]context.CancelFunc
	slots   map[string]chan struct{}
}

// Run works until ctx ends, and then lets running calls finish for the drain time.
func Run(ctx context.Context, config Config) {
	c := &consumer{Config: config, ctx: ctx, readers: map[pluginName]map[plugins.Stream]context.CancelFunc{}, slots: map[string]chan struct{}{}}
	c.Catalog.OnSwitch(c.follow)
	<-ctx.Done()
	c.mu.Lock()
	c.readers = nil
	c.mu.Unlock()
	c.running.Wait()
}

// follow gives a plugin the readers that its manifest asks for. One whose trigger is unchanged goes on.
func (c *consumer) follow(tenant, plugin string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.readers == nil {
		return
	}
	name := pluginName{tenant, plugin}
	old, wanted := c.readers[name], map[plugins.Stream]context.CancelFunc{}
	if version := c.Catalog.Plugin(tenant, plugin); version != nil {
		defer version.Release()
		for _, trigger := range version.Manifest.Streams {
			if wanted[trigger] = old[trigger]; wanted[trigger] == nil {
				wanted[trigger] = c.start(name, trigger)
			}
			delete(old, trigger)
		}
	}
	for _, stop := range old {
		stop()
	}
	if c.readers[name] = wanted; len(wanted) == 0 {
		delete(c.readers, name)
	}
}

func (c *consumer) start(name pluginName, trigger plugins.Stream) context.CancelFunc {
	if c.slots[name.tenant] == nil {
		c.slots[name.tenant] = make(chan struct{}, batchesPerTenant)
	}
	machine, _ := os.Hostname()
	reading, stop := context.WithCancel(c.ctx)
	r := &reader{
		Config: c.Config, plugin: name.plugin, trigger: trigger, tenant: c.Backend.Tenant(name.tenant), slots: c.slots[name.tenant],
		name: fmt.Sprintf("%.100s-%.8s", machine, rand.Text()), reading: reading,
	}
	c.running.Go(func() {
		calls, stopCalls := context.WithCancelCause(context.WithoutCancel(reading))
		defer stopCalls(nil)
		defer context.AfterFunc(reading, func() { time.AfterFunc(c.Drain, func() { stopCalls(errShutdown) }) })()
		r.run(calls)
	})
	return stop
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
