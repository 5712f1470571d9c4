// Package subscriber hands published messages to the plugins that subscribe to them.
package subscriber

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/call"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
)

// admissionPause is how long a message waits when the host has no room for its call.
const admissionPause = 50 * time.Millisecond

// Config is what a subscriber needs.
type Config struct {
	Backend *primitives.Backend
	Catalog *catalog.Catalog
	Calls   *call.Path
	// Drain is how long running calls may take to finish at shutdown, a second by default.
	Drain  time.Duration
	Logger *slog.Logger
}

type plugin struct{ tenant, name string }

// subscriber has a goroutine for each topic of each plugin, which makes one call at a time.
type subscriber struct {
	Config
	// listening ends at shutdown, and calling after the drain.
	listening, calling context.Context
	running            sync.WaitGroup

	mu     sync.Mutex
	topics map[plugin]map[string]*pubsub.Subscription
}

// Run works until ctx ends.
func Run(ctx context.Context, config Config) {
	calling, stopCalls := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopCalls(nil)
	s := &subscriber{Config: config, listening: ctx, calling: calling, topics: map[plugin]map[string]*pubsub.Subscription{}}
	s.Catalog.OnSwitch(func(tenant, name string) { s.follow(plugin{tenant, name}) })
	<-ctx.Done()
	defer time.AfterFunc(cmp.Or(s.Drain, time.Second), func() { stopCalls(fault.New(fault.Unavailable, "the host shut down")) }).Stop()
	// Whoever takes the lock after this starts nothing.
	s.mu.Lock()
	clear(s.topics)
	s.mu.Unlock()
	s.running.Wait()
}

// follow makes a plugin's subscriptions those of the version that serves. A topic that stays keeps
// its subscription, so a deploy loses no message.
func (s *subscriber) follow(p plugin) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listening.Err() != nil {
		return
	}
	old, kept := s.topics[p], map[string]*pubsub.Subscription{}
	if version := s.Catalog.Plugin(p.tenant, p.name); version != nil {
		defer version.Release()
		for _, trigger := range version.Manifest.Subscriptions {
			subscription := old[trigger.Topic]
			if subscription == nil {
				subscription = s.Backend.Services().PubSub.Follow(p.tenant, trigger.Topic)
				s.running.Go(func() { s.work(p, subscription) })
			}
			kept[trigger.Topic] = subscription
			delete(old, trigger.Topic)
		}
	}
	for _, subscription := range old {
		subscription.Close()
	}
	if s.topics[p] = kept; len(kept) == 0 {
		delete(s.topics, p)
	}
}

func (s *subscriber) work(p plugin, subscription *pubsub.Subscription) {
	defer subscription.Close()
	for {
		message, err := subscription.Next(s.listening)
		if err != nil {
			return
		}
		for !s.deliver(p, message) && s.listening.Err() == nil {
			time.Sleep(admissionPause)
		}
	}
}

// deliver reports false if the message must wait.
func (s *subscriber) deliver(p plugin, message pubsub.Message) bool {
	version := s.Catalog.Plugin(p.tenant, p.name)
	defer version.Release()
	wanted := version != nil &&
		slices.ContainsFunc(version.Manifest.Subscriptions, func(t plugins.Subscription) bool { return t.Topic == message.Topic })
	return !wanted || s.Calls.Message(s.calling, version, message)
}
