package pubsub

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// SubscribeRequest names topics.
type SubscribeRequest struct {
	Topics []string `json:"topics" doc:"From 1 to 16 names. No character is special."`
}

// Subscription receives messages until it is closed. One goroutine at a time calls Next.
type Subscription struct {
	service *Service
	// arrived is called when the backlog has grown. Unless the subscription is followed, it puts a token in ready.
	arrived func()
	ready   chan struct{}
	closed  chan struct{}
	// counted is set if the subscription counts against its tenant's limit.
	counted bool
	// backlog is guarded by the service's lock.
	backlog *backlog
}

// audience is the subscriptions of one topic, which share a listener.
type audience struct {
	subscriptions map[*Subscription]bool
	stopListening func()
}

// Subscribe starts to listen. The first thing received is a resync for each topic. The context
// bounds only this call, which needs no store: in an outage a subscription is quiet, and it gets a
// resync when that ends.
func (h *Handle) Subscribe(ctx context.Context, request SubscribeRequest) (*Subscription, error) {
	return scope.Call(ctx, h.scope, "pubsub.subscribe", func(context.Context) (*Subscription, error) {
		if err := checkTopics(request.Topics); err != nil {
			return nil, err
		}
		return h.service.subscribe(h.scope.Tenant, request.Topics)
	})
}

func checkTopics(topics []string) error {
	if len(topics) == 0 {
		return fault.New(fault.Invalid, "topics is empty")
	}
	err := scope.Count("the number of topics", len(topics), MaxTopics)
	for _, topic := range topics {
		err = cmp.Or(err, CheckTopic(topic))
	}
	return err
}

// subscribe counts the subscription against the tenant's limit.
func (s *Service) subscribe(tenant string, topics []string) (*Subscription, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.subscribers[tenant] >= s.limits.Subscribers {
		full := fault.New(fault.Throttled, "the tenant has %d subscribers on this host, which is the limit", s.limits.Subscribers)
		full.RetryAfter = 5 * time.Second
		return nil, full
	}
	s.subscribers[tenant]++
	sub := &Subscription{counted: true, ready: make(chan struct{}, 1)}
	sub.arrived = func() {
		select {
		case sub.ready <- struct{}{}:
		default:
		}
	}
	s.listen(sub, tenant, topics)
	return sub, nil
}

// Follow subscribes for a plugin's handler, which browsers must not be able to crowd out. The caller takes
// messages with [Subscription.Poll]: a resync at first, and more after each call of arrived. That function
// must neither block nor use the subscription.
func (s *Service) Follow(tenant, topic string, arrived func()) *Subscription {
	s.mu.Lock()
	defer s.mu.Unlock()
	sub := &Subscription{arrived: arrived}
	s.listen(sub, tenant, []string{topic})
	return sub
}

// listen adds a subscription to the audience of each topic. The caller holds the lock.
func (s *Service) listen(sub *Subscription, tenant string, topics []string) {
	topics = slices.Compact(slices.Sorted(slices.Values(topics)))
	sub.service, sub.closed, sub.backlog = s, make(chan struct{}), newBacklog(tenant, topics)
	for _, topic := range topics {
		name := channel(tenant, topic)
		a := s.audiences[name]
		if a == nil {
			a = &audience{subscriptions: map[*Subscription]bool{}}
			hear := func(signal string) { s.hear(a, tenant, &heard{topic: topic, signal: signal}) }
			a.stopListening = s.env.Store.Listen(name, hear, func() { hear("") })
			s.audiences[name] = a
		}
		a.subscriptions[sub] = true
	}
}

func (s *Service) hear(a *audience, tenant string, message *heard) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for sub := range a.subscriptions {
		s.backlogs.add(sub.backlog, message)
		sub.arrived()
	}
	s.backlogs.shed(tenant)
}

// Next waits for a message. It fails with fault.Unavailable when ctx ends, after which it may be
// called again, and when the subscription or the backend is closed.
func (s *Subscription) Next(ctx context.Context) (Message, error) {
	for {
		select {
		case <-s.closed:
			return Message{}, fault.New(fault.Unavailable, "the subscription is closed")
		case <-s.service.closed:
			return Message{}, fault.New(fault.Unavailable, "the store is closed")
		case <-ctx.Done():
			return Message{}, fault.From(ctx.Err())
		default:
		}
		if message, ok := s.Poll(); ok {
			return message, nil
		}
		select {
		case <-s.ready:
		case <-s.closed:
		case <-s.service.closed:
		case <-ctx.Done():
		}
	}
}

// Poll is [Subscription.Next] without the wait. It reports false if there is no message.
func (s *Subscription) Poll() (Message, bool) {
	s.service.mu.Lock()
	topic, signal, ok := s.service.backlogs.take(s.backlog)
	s.service.mu.Unlock()
	if !ok {
		return Message{}, false
	}
	return decode(topic, signal), true
}

// Close stops listening. It may be called from any goroutine, and more than once.
func (s *Subscription) Close() {
	service, tenant := s.service, s.backlog.tenant
	service.mu.Lock()
	defer service.mu.Unlock()
	select {
	case <-s.closed:
		return
	default:
		close(s.closed)
	}
	service.backlogs.drop(s.backlog)
	s.backlog.resyncs = nil
	for _, topic := range s.backlog.topics {
		name := channel(tenant, topic)
		a := service.audiences[name]
		delete(a.subscriptions, s)
		if len(a.subscriptions) == 0 {
			a.stopListening()
			delete(service.audiences, name)
		}
	}
	if s.counted {
		service.subscribers[tenant]--
		if service.subscribers[tenant] == 0 {
			delete(service.subscribers, tenant)
		}
	}
}
