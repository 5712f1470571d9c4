package catalog

import (
	"context"
	"math/rand/v2"
	"reflect"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

// pick returns the version for one call: the canary, for its percentage of them.
func (v *Version) pick() *Version {
	if v != nil && v.canary != nil && rand.N(100) < v.canary.CanaryPercent {
		return v.canary
	}
	return v
}

// Rollback switches a plugin to the version that served before this one or, if it has a canary, ends that.
func (c *Catalog) Rollback(ctx context.Context, tenant, plugin string) (plugins.Version, error) {
	state, err := c.control.Plugin(ctx, tenant, plugin)
	switch {
	case err != nil:
		return plugins.Version{}, err
	case state.CanaryVersion != 0:
		return c.Activate(ctx, tenant, plugin, state.ActiveVersion)
	case state.PreviousVersion == 0:
		return plugins.Version{}, fault.New(fault.Precondition, "no other version of plugin %q has served; `kiln plugin activate` switches to any that is stored", plugin)
	}
	return c.Activate(ctx, tenant, plugin, state.PreviousVersion)
}

// Canary gives a stored version a percentage of the plugin's calls, until the next switch. It shares the
// active version's queues, streams, topics and schedules, so it must declare the same.
func (c *Catalog) Canary(ctx context.Context, tenant, plugin string, number, percent int) (plugins.Version, error) {
	if percent < 1 || percent > 99 {
		return plugins.Version{}, fault.New(fault.Invalid, "percent is %d; it must be from 1 to 99. Activate the version to give it all calls, or roll back to give it none", percent)
	}
	state, err := c.control.Plugin(ctx, tenant, plugin)
	if err == nil && (state.ActiveVersion == 0 || state.ActiveVersion == number) {
		err = fault.New(fault.Precondition, "a canary runs beside another version that is active, and plugin %q has none", plugin)
	}
	if err != nil {
		return plugins.Version{}, err
	}
	active, err := c.control.Version(ctx, tenant, plugin, state.ActiveVersion)
	if err != nil {
		return plugins.Version{}, err
	}
	candidate, err := c.Version(ctx, tenant, plugin, number)
	if err != nil {
		return plugins.Version{}, err
	}
	defer candidate.Release()
	shared := func(m *plugins.Manifest) []any { return []any{m.Jobs, m.Streams, m.Subscriptions, m.Schedules} }
	if !reflect.DeepEqual(shared(active.Manifest), shared(candidate.Manifest)) {
		return plugins.Version{}, refuse(fault.Precondition, "a canary must have the same [[job]], [[stream]], [[subscribe]] and [[schedule]] as version %d; deploy a change to those in full", active.Number)
	}
	activation, err := c.check(ctx, candidate)
	if err == nil {
		err = c.prepare(ctx, tenant, candidate.Version)
	}
	if err != nil {
		return plugins.Version{}, err
	}
	activation.Number, activation.Canary = active.Number, control.Canary{Number: number, Percent: percent}
	candidate.CanaryPercent = percent
	return candidate.Version, c.activate(ctx, activation)
}
