package pubsub

import (
	"cmp"
	"context"
	"slices"
	"sync"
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
	topics  []string
	// arrived holds a token when backlog may have grown.
	arrived chan struct{}
	closed  chan struct{}
	close   func()

	mu      sync.Mutex
	backlog []heard
}

// heard is a signal that waits. Subscribers share its bytes.
type heard struct{ topic, signal string }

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
	return s.listen(tenant, topics, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.subscribers[tenant]--; s.subscribers[tenant] == 0 {
			delete(s.subscribers, tenant)
		}
	}), nil
}

// Follow subscribes for a plugin's handler, which browsers must not be able to crowd out.
func (s *Service) Follow(tenant, topic string) *Subscription {
	return s.listen(tenant, []string{topic})
}

func (s *Service) listen(tenant string, topics []string, onClose ...func()) *Subscription {
	sub := &Subscription{
		service: s, topics: slices.Compact(slices.Sorted(slices.Values(topics))),
		arrived: make(chan struct{}, 1), closed: make(chan struct{}),
	}
	sub.startOver()
	for _, topic := range sub.topics {
		onClose = append(onClose, s.env.Store.Listen(channel(tenant, topic),
			func(signal string) { sub.hear(heard{topic, signal}) }, func() { sub.hear(heard{topic: topic}) }))
	}
	sub.close = sync.OnceFunc(func() {
		close(sub.closed)
		for _, undo := range onClose {
			undo()
		}
	})
	return sub
}

// startOver replaces the backlog with a resync for each topic.
func (s *Subscription) startOver() {
	s.backlog = nil
	for _, topic := range s.topics {
		s.backlog = append(s.backlog, heard{topic: topic})
	}
}

// hear drops the whole backlog when it is full, so that nothing older than a gap follows its resync.
func (s *Subscription) hear(h heard) {
	s.mu.Lock()
	if len(s.backlog) >= s.service.limits.Backlog+len(s.topics) {
		s.startOver()
	}
	s.backlog = append(s.backlog, h)
	s.mu.Unlock()
	select {
	case s.arrived <- struct{}{}:
	default:
	}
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
		if next, ok := s.take(); ok {
			return decode(next.topic, next.signal), nil
		}
		select {
		case <-s.arrived:
		case <-s.closed:
		case <-s.service.closed:
		case <-ctx.Done():
		}
	}
}

func (s *Subscription) take() (next heard, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.backlog) == 0 {
		return next, false
	}
	next, s.backlog[0] = s.backlog[0], heard{}
	s.backlog = s.backlog[1:]
	return next, true
}

// Close stops listening. It may be called from any goroutine, and more than once.
func (s *Subscription) Close() { s.close() }
