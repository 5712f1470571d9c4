package models

import (
	"crypto/rand"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// What must last is given an hour, so that a model needs no clock.
const hour = wire.Duration(time.Hour)

// TestMain makes a plain run seeded and quick. Flags override both.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "20", "rapid.steps": "60", "rapid.nofailfile": "true"} {
		must(0, flag.Set(name, value))
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *rapid.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, and the model has %+v", what, got, want)
	}
}

func oneOf[T any](t *rapid.T, what string, choices ...T) T {
	if len(choices) == 0 {
		t.Skip("there is no ", what)
	}
	return rapid.SampledFrom(choices).Draw(t, what)
}

// hosts is two backends on one store, or one twice if the store cannot be shared.
type hosts [2]*primitives.Backend

func open(t *testing.T, store string, streams stream.Options) (h hosts) {
	for i := range h {
		if h[i] = h[0]; i == 0 || strings.HasPrefix(store, "postgres") {
			h[i] = must(primitives.Open(t.Context(), primitives.Config{Store: store, Streams: streams}))
			t.Cleanup(func() { must(0, h[i].Close()) })
		}
	}
	return h
}

// newTenant returns a function that gives a new tenant on each host in turn.
func (h hosts) newTenant() func() *primitives.Tenant {
	name, turn := strings.ToLower(rand.Text()), 0
	return func() *primitives.Tenant {
		turn++
		return h[turn%2].Tenant(name)
	}
}

// drive runs random actions of a model on SQLite and PostgreSQL and, if remote is set, with the streams that it names.
func drive(t *testing.T, remote func(*testing.T) stream.Options, model func(*rapid.T, func() *primitives.Tenant) rapid.StateMachine) {
	places := map[string]func(*testing.T) hosts{
		"sqlite":   func(t *testing.T) hosts { return open(t, "memory:", stream.Options{}) },
		"postgres": func(t *testing.T) hosts { return open(t, testenv.Postgres(t), stream.Options{}) },
	}
	if remote != nil {
		places["remote"] = func(t *testing.T) hosts { return open(t, "memory:", remote(t)) }
	}
	for name, place := range places {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := place(t)
			rapid.Check(t, func(t *rapid.T) { t.Repeat(rapid.StateMachineActions(model(t, h.newTenant()))) })
		})
	}
}
