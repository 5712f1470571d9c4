package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/script"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/tenants"
)

// Deploy stores an upload as a new version, once it has shown that it can serve its triggers. With
// activate, it returns when this host serves that version.
func (c *Catalog) Deploy(ctx context.Context, tenant string, upload *plugins.Upload, activate bool) (plugins.Version, error) {
	room := c.book.Reserve(tenant)
	defer room.End(true) // A deploy that fails may have stored its version.
	if err := c.admitUpload(ctx, tenant, upload, room); err != nil {
		return plugins.Version{}, err
	}
	manifest, module := upload.Manifest, upload.Files[upload.Manifest.Module]
	candidate := c.newVersion(tenant, plugins.Version{
		Plugin: manifest.Name, Manifest: manifest,
		Files: []plugins.File{{Name: manifest.Module, Digest: runtime.Digest(module)}},
	})
	// Holding the candidate to the end keeps its code loaded for the version that it becomes.
	defer candidate.Release()
	candidate.code = func(ctx context.Context) ([]byte, error) { return c.codeOf(ctx, upload, candidate.onCompile) }
	candidate.onCompile = func(took time.Duration) {
		c.book.Of(tenant).Record(tenants.Usage{Plugin: manifest.Name, Compile: wire.Duration(took)})
	}
	activation, err := c.check(ctx, candidate)
	if err != nil {
		return plugins.Version{}, err
	}
	version, err := c.control.AddVersion(ctx, tenant, upload)
	if err != nil {
		return version, err
	}
	if err := c.control.PruneVersions(ctx, tenant, manifest.Name, c.keep); err != nil || !activate {
		return version, err
	}
	if err := c.prepare(ctx, tenant, version); err != nil {
		return version, err
	}
	activation.Number, version.Active = version.Number, true
	return version, c.activate(ctx, activation)
}

// codeOf returns what an upload runs. If that is a bundle which the upload lacks, it makes and adds it.
func (c *Catalog) codeOf(ctx context.Context, upload *plugins.Upload, charge func(time.Duration)) (code []byte, err error) {
	if !upload.Manifest.IsScript() {
		return upload.Files[upload.Manifest.Module], nil
	}
	if code, ok := upload.Files[plugins.BundleName]; ok {
		return code, nil
	}
	err = c.engine.AsCompiler(ctx, func(config runtime.Config) error {
		began := time.Now()
		code, err = script.Bundle(ctx, config, upload)
		charge(time.Since(began))
		return err
	})
	if err == nil {
		upload.Files[plugins.BundleName] = code
	}
	return code, err
}

// Activate switches a plugin to a stored version, and returns when this host serves it.
func (c *Catalog) Activate(ctx context.Context, tenant, plugin string, number int) (plugins.Version, error) {
	candidate, err := c.Version(ctx, tenant, plugin, number)
	if err != nil {
		return plugins.Version{}, err
	}
	defer candidate.Release()
	activation, err := c.check(ctx, candidate)
	if err != nil {
		return plugins.Version{}, err
	}
	if err := c.prepare(ctx, tenant, candidate.Version); err != nil {
		return plugins.Version{}, err
	}
	candidate.Active, candidate.CanaryPercent = true, 0
	return candidate.Version, c.activate(ctx, activation)
}

// Delete removes a plugin with its versions. Calls that have begun finish.
func (c *Catalog) Delete(ctx context.Context, tenant, plugin string) error {
	return c.activate(ctx, control.Activation{Tenant: tenant, Plugin: plugin})
}

func (c *Catalog) activate(ctx context.Context, activation control.Activation) error {
	if err := c.control.Activate(ctx, activation); err != nil {
		return err
	}
	if err := c.settle(ctx, activation.Tenant, activation.Plugin); err != nil {
		return fault.Wrap(fault.Uncertain, err, "the switch is stored, but this host has not made it yet; `kiln plugin list` shows what is active")
	}
	return nil
}

func refuse(code fault.Code, format string, args ...any) error {
	return fault.New(code, plugins.ManifestName+": "+format, args...)
}

// check refuses a version that could not serve, the cheap reasons first, and returns what
// activating it would store.
func (c *Catalog) check(ctx context.Context, v *Version) (a control.Activation, err error) {
	a = control.Activation{Tenant: v.Tenant, Plugin: v.Plugin, Number: v.Number, Queues: map[string]driver.Policy{}}
	if err := cmp.Or(checkLimits(v.Manifest, c.ceilingsOf(v.Tenant)), c.checkGrants(v), c.checkGroups(v)); err != nil {
		return a, err
	}
	for _, job := range v.Manifest.Jobs {
		a.Queues[job.Queue], err = queue.StoredPolicy(queue.ConfigureRequest{Queue: job.Queue, Policy: queue.Policy{
			MaxAttempts: job.MaxAttempts, Concurrency: job.Concurrency, OnDead: job.OnDead, Backoff: queue.Backoff(job.Backoff),
		}})
		if f := fault.From(err); f != nil {
			return a, refuse(f.Code, "[[job]] %.80q: %s", job.Queue, f.Message)
		}
	}
	for _, declared := range v.Manifest.Schedules {
		stored, err := schedule.Stored(declared.Definition())
		if f := fault.From(err); f != nil {
			return a, refuse(f.Code, "[[schedule]] %.80q: %s", declared.Name, f.Message)
		}
		a.Schedules = append(a.Schedules, stored)
	}
	if err := c.inTurn(ctx, v); err != nil {
		return a, err
	}
	program, err := v.Program(ctx)
	if err != nil {
		return a, err
	}
	return a, checkHandlers(v.Manifest, program)
}

func checkLimits(m *plugins.Manifest, ceilings Ceilings) error {
	if m.Limits.Memory > ceilings.Memory && m.Limits.Memory != plugins.DefaultMemory {
		return refuse(fault.Limit, "limits.memory is %s, and this host and the tenant's quota allow %s at most", m.Limits.Memory, ceilings.Memory)
	}
	longest := m.Limits.Timeout
	for _, job := range m.Jobs {
		longest = max(longest, job.Timeout)
		if job.Lease.Std() > queue.MaxLease {
			return refuse(fault.Limit, "[[job]] %.80q: lease is %s; the longest is %s, and the host extends it while the job runs", job.Queue, job.Lease, queue.MaxLease)
		}
	}
	for _, trigger := range m.Streams {
		longest = max(longest, trigger.Timeout)
	}
	if longest.Std() > ceilings.Timeout && longest.Std() != plugins.DefaultTimeout {
		return refuse(fault.Limit, "a timeout is %s, and this host and the tenant's quota allow %s at most", longest, ceilings.Timeout)
	}
	return nil
}

// checkGroups refuses a group that another plugin consumes, since each would get only some records.
func (c *Catalog) checkGroups(v *Version) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, trigger := range v.Manifest.Streams {
		other := c.readers[group{v.Tenant, trigger.Name, trigger.Group}]
		if other != nil && other.Plugin != v.Plugin {
			return refuse(fault.Precondition, "group %q of stream %q is consumed by plugin %q; use another group",
				trigger.Group, trigger.Name, other.Plugin)
		}
	}
	return nil
}

// checkHandlers refuses a trigger that nothing would answer. A plain command answers any.
func checkHandlers(m *plugins.Manifest, program *runtime.Program) error {
	if program.IsCommand() {
		// Its empty main would run in place of its handlers, and every job and record would succeed unhandled.
		if bindings.UsesSDK(program) {
			return refuse(fault.Invalid, "%s uses a Kiln SDK but is built as a WASI command, so its handlers would never run; "+
				"build it with -buildmode=c-shared in Go, as a cdylib in Rust, or with -mexec-model=reactor in C", m.Module)
		}
		return nil
	}
	registered, err := handlers(program)
	if err != nil {
		return err
	}
	if m.IsScript() {
		return checkScriptHandlers(m, registered)
	}
	if m.NeedsHTTPHandler() && !registered.HTTP {
		return refuse(fault.Invalid, "there is an [[http]] route, but %s has no HTTP handler; "+
			"register one during initialisation (kiln.HandleHTTP in Go's init, plugin! in Rust, kiln_setup in C), or remove the route", m.Module)
	}
	var queues, topics, streams []string
	for _, job := range m.Jobs {
		queues = append(queues, job.Queue)
	}
	for _, trigger := range m.Subscriptions {
		topics = append(topics, trigger.Topic)
	}
	for _, trigger := range m.Streams {
		streams = append(streams, trigger.Name)
	}
	need := func(noun string, names, handled []string, register, table string) error {
		sorted := slices.Sorted(slices.Values(handled))
		for _, name := range names {
			if _, found := slices.BinarySearch(sorted, name); !found {
				return refuse(fault.Invalid, "%s %q has no handler: %s handles [%.500s]; register one during initialisation "+
					"(kiln.%s(%[2]q, …) in Go's init, plugin! in Rust, kiln_setup in C), or correct the [[%[6]s]]",
					noun, name, m.Module, strings.Join(handled, ", "), register, table)
			}
		}
		return nil
	}
	return cmp.Or(
		need("queue", queues, registered.Queues, "HandleJob", "job"),
		need("topic", topics, registered.Topics, "HandleMessage", "subscribe"),
		need("stream", streams, registered.Streams, "HandleStream", "stream"))
}

// checkScriptHandlers is checkHandlers for a script, whose one handler of a kind takes every name.
func checkScriptHandlers(m *plugins.Manifest, registered bindings.Handlers) error {
	need := func(wanted, present bool, table, handler string) error {
		if !wanted || present {
			return nil
		}
		return refuse(fault.Invalid, "[[%s]] has no handler; add a function named %s to the default export of %s, or remove the trigger", table, handler, m.Module)
	}
	return cmp.Or(
		need(m.NeedsHTTPHandler(), registered.HTTP, "http", "fetch"),
		need(len(m.Jobs) > 0, len(registered.Queues) > 0, "job", "job"),
		need(len(m.Subscriptions) > 0, len(registered.Topics) > 0, "subscribe", "message"),
		need(len(m.Streams) > 0, len(registered.Streams) > 0, "stream", "stream"))
}
