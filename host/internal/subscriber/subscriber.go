// Package subscriber hands published messages to the plugins that subscribe to them.
//
// Each topic of each plugin is a task on an agenda that is fair among tenants. It gets a turn when a
// message has arrived, and makes one call at a time. A quiet topic has no goroutine.
package subscriber

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/agenda"
	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// These bound the handlers that run at once on a host.
	handlers, handlersPerTenant = 256, 64
	// After a call is refused, all of its tenant's topics wait for a time that doubles between these.
	minPause, maxPause = 50 * time.Millisecond, 2 * time.Second
)

// Config is what a subscriber needs.
type Config struct {
	Backend *primitives.Backend
	Roster  *control.Roster
	Catalog *catalog.Catalog
	Calls   *call.Path
	// Drain is how long running calls may take to finish at shutdown, a second by default.
	Drain time.Duration
}

type pluginName struct{ tenant, name string }

type subscriber struct {
	Config
	// listening ends at shutdown, and calling after the drain.
	listening, calling context.Context
	turns              *agenda.Runner[*trigger]

	// mu guards plugins and pauses.
	mu      sync.Mutex
	plugins map[pluginName]map[string]*trigger
	// pauses has the last pause of each tenant whose last call was refused.
	pauses map[string]pause
}

// trigger is one topic of one plugin.
type trigger struct {
	plugin       pluginName
	topic        string
	subscription *pubsub.Subscription
	// refused is a message that there was no room for. It belongs to the trigger's turn.
	refused *pubsub.Message
}

// pause is a tenant's wait for room.
type pause struct {
	length time.Duration
	until  time.Time
}

// afterRefusal returns the pause that a refused call leads to. Calls that are refused together share one.
func (p pause) afterRefusal(now time.Time) pause {
	if now.Before(p.until) {
		return p
	}
	length := min(max(2*p.length, minPause), maxPause)
	return pause{length, now.Add(length)}
}

// Run works until ctx ends, and then lets running calls finish for the drain time.
func Run(ctx context.Context, config Config) {
	calling, stopCalls := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopCalls(nil)
	s := &subscriber{
		Config: config, listening: ctx, calling: calling,
		turns:   agenda.NewTenantRunner[*trigger](agenda.Limits{Total: handlers, PerTenant: handlersPerTenant}, config.Roster),
		plugins: map[pluginName]map[string]*trigger{}, pauses: map[string]pause{},
	}
	s.Catalog.OnSwitch(func(tenant, name string) { s.follow(pluginName{tenant, name}) })
	var running sync.WaitGroup
	running.Go(func() { s.turns.Run(ctx, s.turn) })

	<-ctx.Done()
	s.closeAll()
	drained := time.AfterFunc(cmp.Or(s.Drain, time.Second), func() { stopCalls(fault.New(fault.Unavailable, "the host shut down")) })
	defer drained.Stop()
	running.Wait()
}

// closeAll runs once listening has ended, after which follow subscribes to nothing.
func (s *subscriber) closeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, triggers := range s.plugins {
		for _, t := range triggers {
			t.subscription.Close()
		}
	}
}

// follow makes a plugin's subscriptions those of the version that serves. A topic that stays keeps
// its subscription, so a deploy loses no message.
func (s *subscriber) follow(plugin pluginName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listening.Err() != nil {
		return
	}
	old, kept := s.plugins[plugin], map[string]*trigger{}
	if version := s.Catalog.Plugin(plugin.tenant, plugin.name); version != nil {
		defer version.Release()
		for _, declared := range version.Manifest.Subscriptions {
			t := old[declared.Topic]
			if t == nil {
				t = s.subscribe(plugin, declared.Topic)
			}
			kept[declared.Topic] = t
			delete(old, declared.Topic)
		}
	}
	for _, t := range old {
		t.subscription.Close()
		s.turns.Remove(t)
		delete(s.pauses, plugin.tenant)
	}
	s.plugins[plugin] = kept
	if len(kept) == 0 {
		delete(s.plugins, plugin)
	}
}

// subscribe starts a trigger. The caller holds the lock, which the trigger's first turn waits for.
func (s *subscriber) subscribe(plugin pluginName, topic string) *trigger {
	t := &trigger{plugin: plugin, topic: topic}
	wake := func() { s.turns.Add(plugin.tenant, t, 0) }
	t.subscription = s.Backend.Services().PubSub.Follow(plugin.tenant, topic, wake)
	wake()
	return t
}

// isCurrent reports whether a trigger's plugin still subscribes to its topic. The caller holds the lock.
func (s *subscriber) isCurrent(t *trigger) bool { return s.plugins[t.plugin][t.topic] == t }

// turn delivers a trigger's messages until there are no more, or others need the room.
func (s *subscriber) turn(t *trigger) {
	tenant := t.plugin.tenant
	for s.listening.Err() == nil && s.Roster.Get(tenant).State != tenants.Deleted {
		message, ok := s.next(t)
		if !ok {
			return
		}
		admitted := s.deliver(t, message)
		s.noteAdmission(t, admitted)
		if !admitted {
			t.refused = &message
		}
		if !admitted || s.turns.Crowded(tenant) {
			s.turns.Add(tenant, t, 0)
			return
		}
	}
}

func (s *subscriber) next(t *trigger) (pubsub.Message, bool) {
	s.mu.Lock()
	current := s.isCurrent(t)
	s.mu.Unlock()
	refused := t.refused
	t.refused = nil
	switch {
	case !current:
		return pubsub.Message{}, false
	case refused != nil:
		return *refused, true
	}
	return t.subscription.Poll()
}

// deliver reports false if the message must wait.
func (s *subscriber) deliver(t *trigger, message pubsub.Message) bool {
	version := s.Catalog.Plugin(t.plugin.tenant, t.plugin.name)
	defer version.Release()
	// A deploy may have switched the version, and not yet told follow.
	if version == nil || !version.Manifest.Subscribes(t.topic) {
		return true
	}
	return s.Calls.Message(s.calling, version, message)
}

// noteAdmission pauses a tenant whose call was refused, and forgets the pauses of one whose call was not.
func (s *subscriber) noteAdmission(t *trigger, admitted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tenant := t.plugin.tenant
	if admitted || !s.isCurrent(t) {
		delete(s.pauses, tenant)
		return
	}
	s.pauses[tenant] = s.pauses[tenant].afterRefusal(time.Now())
	s.turns.Defer(tenant, time.Until(s.pauses[tenant].until))
}
