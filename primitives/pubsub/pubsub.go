// Package pubsub carries a tenant's messages to whoever listens now. Get a [Handle] from
// primitives.Tenant.PubSub.
//
// Delivery is at most once, with no replay, and no order across publishers or reconnects. A
// subscriber that may have missed something is told to resync.
package pubsub

import (
	"cmp"
	"context"
	"sync"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// Fixed bounds. A topic and a message together must fit one PostgreSQL notification.
const (
	// MaxTopicBytes bounds a topic's name.
	MaxTopicBytes = 256
	// MaxTopics bounds the topics of one subscription or signed URL.
	MaxTopics = 16

	maxMessageBytes = 5 << 10
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// MessageBytes bounds a payload, or the JSON of an invalidation. It is 5 KiB by default and at most.
	MessageBytes int
	// Backlog is how many messages may wait for one subscriber. It defaults to 1,000.
	Backlog int
	// Subscribers bounds a tenant's subscriptions on one host. It defaults to 10,000.
	Subscribers int
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	l.MessageBytes = cmp.Or(l.MessageBytes, maxMessageBytes)
	l.Backlog = cmp.Or(l.Backlog, 1000)
	l.Subscribers = cmp.Or(l.Subscribers, 10_000)
	return l
}

// Service is what the handles of one backend share. It is for package primitives.
type Service struct {
	env    scope.Env
	limits Limits
	closed chan struct{}

	// mu guards the fields below, and every subscription's backlog.
	mu          sync.Mutex
	subscribers map[string]int       // by tenant
	audiences   map[string]*audience // by channel
	backlogs    backlogs
}

// Open checks the limits, which have their defaults, and starts a service.
func Open(_ context.Context, env scope.Env, limits Limits) (*Service, error) {
	s := &Service{
		env: env, limits: limits, closed: make(chan struct{}), subscribers: map[string]int{}, audiences: map[string]*audience{},
		backlogs: backlogs{
			length: limits.Backlog, tenantBytes: tenantBacklogBytes, hostBytes: hostBacklogBytes, tenants: map[string]*holding{},
		},
	}
	return s, cmp.Or(
		scope.Count("Limits.PubSub.MessageBytes", limits.MessageBytes, maxMessageBytes),
		scope.Count("Limits.PubSub.Backlog", limits.Backlog, 1_000_000),
		scope.Count("Limits.PubSub.Subscribers", limits.Subscribers, 1_000_000),
	)
}

// Sweeps is empty, since nothing is stored.
func (s *Service) Sweeps() []driver.Sweep { return nil }

// Capability describes the primitive as it is configured.
func (s *Service) Capability() []capability.Report {
	profile := s.env.Profile
	report := capability.Report{
		Primitive: "pubsub", Backend: profile.Backend, Shared: profile.Shared && profile.Notifications, Notifications: profile.Notifications,
		Limitations: []string{"Delivery is at most once, to subscribers that are connected now."},
	}
	if !report.Shared {
		report.Limitations = append(report.Limitations, "This host's subscribers hear only what is published on this host.")
	}
	return []capability.Report{report}
}

// Close ends every subscription.
func (s *Service) Close() error {
	close(s.closed)
	return nil
}

// Handle returns one tenant's topics.
func (s *Service) Handle(tenant scope.Scope) *Handle { return &Handle{scope: tenant, service: s} }

// Handle is one tenant's topics. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	scope   scope.Scope
	service *Service
}

// CheckTopic refuses what cannot be a topic's name.
func CheckTopic(topic string) error { return scope.Name("topic", topic, MaxTopicBytes) }

// channel is unambiguous because a tenant's name has no space.
func channel(tenant, topic string) string { return "topic " + tenant + " " + topic }
