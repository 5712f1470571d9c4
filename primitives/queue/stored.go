package queue

import (
	"cmp"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// StoredPolicy checks a request and returns what a store keeps of it. It is for Kiln's own host,
// which stores a policy in the same commit as a deploy, and is no part of the compatible API.
func StoredPolicy(request ConfigureRequest) (driver.Policy, error) {
	p := request.Policy
	err := cmp.Or(
		scope.Name("queue", request.Queue, MaxNameBytes),
		scope.Count("max_attempts", p.MaxAttempts, maxCount),
		scope.Count("concurrency", p.Concurrency, maxCount),
		scope.Duration("backoff.initial", p.Backoff.Initial, MaxDelay),
		scope.Duration("backoff.max", p.Backoff.Max, MaxDelay),
		scope.Text("on_dead", p.OnDead, MaxNameBytes))
	switch {
	case err != nil:
	case p.Backoff.Max != 0 && p.Backoff.Max < p.Backoff.Initial:
		err = fault.New(fault.Invalid, "backoff.max is %s; it cannot be less than backoff.initial, %s", p.Backoff.Max, p.Backoff.Initial)
	case p.OnDead == request.Queue:
		err = fault.New(fault.Invalid, "on_dead names the queue itself, where a notice that died would be followed by another for ever; name a different queue")
	}
	return driver.Policy{
		MaxAttempts: p.MaxAttempts, Concurrency: p.Concurrency, OnDead: p.OnDead,
		BackoffInitial: p.Backoff.Initial.Std(), BackoffMax: p.Backoff.Max.Std(),
	}, err
}
