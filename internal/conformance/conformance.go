// Package conformance holds one test suite for each primitive, which every store runs unchanged.
//
// The suites use the public handles and the real clock. They never require that something happens
// within a time: what must last is given an hour, and what must end is waited for.
package conformance

import (
	"context"
	"crypto/rand"
	"errors"
	"reflect"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	hour   = wire.Duration(time.Hour)
	moment = wire.Duration(20 * time.Millisecond)
	// racers is how many callers a race has.
	racers = 64
)

// Store is what a driver gives the suites.
type Store struct {
	// NewURL returns the URL of an empty store.
	NewURL func(testing.TB) string
	// Shared says that several hosts can open one URL. Races are then run across two.
	Shared bool
	// Streams names a Redis or Kafka for the stream suites.
	Streams stream.Options
}

// trial is one case, with a tenant of its own.
type trial struct {
	*testing.T
	ctx    context.Context
	store  Store
	hosts  [2]*primitives.Backend
	tenant string
}

func (s Store) open(t *testing.T, config primitives.Config) (hosts [2]*primitives.Backend) {
	config.Store, config.PollInterval = s.NewURL(t), 50*time.Millisecond
	config.Streams = s.Streams
	for i := range hosts {
		if i > 0 && !s.Shared {
			hosts[i] = hosts[0]
			continue
		}
		backend, err := primitives.Open(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := backend.Close(); err != nil {
				t.Error(err)
			}
		})
		hosts[i] = backend
	}
	return hosts
}

func (s Store) run(t *testing.T, groups ...map[string]func(*trial)) {
	hosts := s.open(t, primitives.Config{})
	for _, cases := range groups {
		for name, test := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
				defer cancel()
				trial := &trial{T: t, ctx: ctx, store: s, hosts: hosts, tenant: strings.ToLower(rand.Text())}
				defer trial.catch()
				test(trial)
			})
		}
	}
}

// alone moves the case to a store of its own.
func (t *trial) alone(limits primitives.Limits) {
	t.hosts = t.store.open(t.T, primitives.Config{Limits: limits})
}

// on returns the case's tenant, on one host or the other.
func (t *trial) on(host int) *primitives.Tenant { return t.hosts[host%2].Tenant(t.tenant) }

// stranger returns another tenant.
func (t *trial) stranger() *primitives.Tenant { return t.hosts[0].Tenant(t.tenant + "-2") }

// must and check end the case, or one of its racers, at an error.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (t *trial) catch() {
	if failure := recover(); failure != nil {
		t.Errorf("%v\n%s", failure, debug.Stack())
	}
}

func failure[T any](_ T, err error) error { return err }

func equal[T any](t *trial, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+.200v, want %+.200v", what, got, want)
	}
}

// refused checks an error's code, and that its message has the words.
func (t *trial) refused(err error, code fault.Code, words string) {
	t.Helper()
	if known, ok := errors.AsType[*fault.Error](err); !ok || known.Code != code || !strings.Contains(known.Message, words) {
		t.Errorf("got error %v, want %s with %q", err, code, words)
	}
}

// race runs fn in many goroutines that start together, and returns how many reported true.
func (t *trial) race(count int, fn func(racer int) bool) (winners int) {
	var running sync.WaitGroup
	won, start := make([]bool, count), make(chan struct{})
	for racer := range count {
		running.Go(func() {
			defer t.catch()
			<-start
			won[racer] = fn(racer)
		})
	}
	close(start)
	running.Wait()
	for _, w := range won {
		if w {
			winners++
		}
	}
	return winners
}

// outlast returns once the store's clock has moved on by more than d.
func (t *trial) outlast(d wire.Duration) {
	store := t.hosts[0].Store()
	for end := must(store.Now(t.ctx)).Add(d.Std()); !must(store.Now(t.ctx)).After(end); {
		time.Sleep(d.Std() / 4)
	}
}

// sweep runs maintenance and returns how much each sweep reclaimed, if it was anything.
func (t *trial) sweep() map[string]int {
	reclaimed := map[string]int{}
	for _, sweep := range must(t.hosts[1].Maintain(t.ctx)).Sweeps {
		if sweep.Reclaimed > 0 {
			reclaimed[sweep.Name] = sweep.Reclaimed
		}
	}
	return reclaimed
}

// awkwardNames are in the order of their bytes, and each means only itself.
func awkwardNames() []string {
	return []string{" ", "\"", "%", "'", "..", "/", "A", "NULL", "\\", "_", "a", "a%", "a/b", "a_", "ab", "a\U0010FFFF", "b", "{a,b}", "é", "\uFFFD", "😀", "\U0010FFFF"}
}
