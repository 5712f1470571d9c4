// Package config is a tenant's settings: config entries, feature flags and secrets. Get a [Handle]
// from primitives.Tenant.Config.
//
// A write commits, then tells the other hosts; the last commit wins. Reads come from a cache whose
// TTL covers a missed announcement, and which rides out a short outage.
package config

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	// MaxNameBytes bounds a config key, and the name of a flag, a variant or a secret.
	MaxNameBytes = 256
	// MaxBatch bounds the items of one call.
	MaxBatch = 1000
	// maxBatchBytes bounds the values of one call.
	maxBatchBytes = 16 << 20
)

// Options are the operator's settings.
type Options struct {
	// SecretKeys are keys from [NewSecretKey], apart by commas or white space. The first seals secrets,
	// and all of them open.
	SecretKeys string
	// SecretKeyFile holds the same. With neither, a SQLite store gets a key in PATH.key, a memory store
	// one for its lifetime, and secrets on PostgreSQL are fault.NotConfigured.
	SecretKeyFile string
	// Environment has overrides, in the form of [os.Environ]: KILN_CONFIG_TENANT__KEY=VALUE and
	// KILN_FLAG_TENANT__NAME=on, off or a variant. Other variables are passed over.
	Environment []string
}

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// ValueBytes bounds a config value, a secret, and a flag as JSON. It defaults to 64 KiB.
	ValueBytes int
	// Entries bounds a tenant's config entries, and its secrets. It defaults to 10,000.
	Entries int
	// Flags bounds a tenant's flags. It defaults to 1,000.
	Flags int
	// CacheBytes bounds the cache of all tenants together. It defaults to 64 MiB.
	CacheBytes int
	// CacheTTL is how long a read is trusted without an announcement. It defaults to 30 seconds.
	CacheTTL time.Duration
	// MaxStale is how long after it was read a value may be served in an outage. It defaults to 5 minutes.
	MaxStale time.Duration
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	l.ValueBytes = cmp.Or(l.ValueBytes, 64<<10)
	l.Entries = cmp.Or(l.Entries, 10_000)
	l.Flags = cmp.Or(l.Flags, 1000)
	l.CacheBytes = cmp.Or(l.CacheBytes, 64<<20)
	l.CacheTTL = cmp.Or(l.CacheTTL, 30*time.Second)
	l.MaxStale = cmp.Or(l.MaxStale, 5*time.Minute)
	return l
}

// Service is what the handles of one backend share. It is for package primitives.
type Service struct {
	env       scope.Env
	limits    Limits
	cache     *cache
	overrides map[driver.SettingGroup]map[string]string
	keys      keyring
}

// Open checks the limits, which have their defaults, and starts a service.
func Open(ctx context.Context, env scope.Env, limits Limits, options Options) (s *Service, err error) {
	if err := cmp.Or(
		scope.Count("Limits.Config.ValueBytes", limits.ValueBytes, 1<<20),
		scope.Count("Limits.Config.Entries", limits.Entries, 1_000_000),
		scope.Count("Limits.Config.Flags", limits.Flags, 100_000),
		scope.Count("Limits.Config.CacheBytes", limits.CacheBytes, 1<<31-1),
		scope.Duration("Limits.Config.CacheTTL", wire.Duration(limits.CacheTTL), 24*time.Hour),
		scope.Duration("Limits.Config.MaxStale", wire.Duration(limits.MaxStale), 30*24*time.Hour),
	); err != nil {
		return nil, err
	}
	s = &Service{env: env, limits: limits}
	if s.overrides, err = readOverrides(options.Environment); err != nil {
		return nil, err
	}
	if s.keys, err = openKeyring(ctx, env, options); err != nil {
		return nil, err
	}
	s.cache = newCache(env, limits)
	return s, nil
}

// Sweeps is empty, since no setting expires.
func (s *Service) Sweeps() []driver.Sweep { return nil }

// Capability describes config, flags and secrets as they are configured.
func (s *Service) Capability() []capability.Report {
	cached := fmt.Sprintf("Reads are cached: a missed announcement shows within %s, and in an outage a value is served for up to %s.",
		s.limits.CacheTTL, s.limits.MaxStale)
	secrets := s.env.Profile.Of("secrets", cached)
	if len(s.keys) == 0 {
		secrets = s.env.Profile.Of("secrets", "Not configured: this host has no key for secrets.")
	}
	return []capability.Report{s.env.Profile.Of("config", cached), s.env.Profile.Of("flags", cached), secrets}
}

// Close stops listening for announcements.
func (s *Service) Close() error {
	s.cache.stop()
	return nil
}

// Handle returns one tenant's settings.
func (s *Service) Handle(tenant scope.Scope) *Handle { return &Handle{scope: tenant, service: s} }

// Handle is one tenant's config, flags and secrets. It is safe for concurrent use, and its errors
// are *fault.Error.
type Handle struct {
	scope   scope.Scope
	service *Service
}
