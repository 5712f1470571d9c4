package plugins

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// Primitives returns the names that a manifest's grants may hold.
func Primitives() []string {
	return []string{"kv", "queue", "blob", "auth", "ratelimit", "schedule", "pubsub", "config", "flags", "secrets", "stream", "inbox", "sql", "extension"}
}

func invalid(format string, args ...any) error {
	return fault.New(fault.Invalid, ManifestName+": "+format, args...)
}

func (m *Manifest) check() error {
	if m.Name == "" {
		return invalid(`name is missing; add a line such as name = "orders"`)
	}
	if err := tenants.CheckName("plugin", m.Name); err != nil {
		return invalid("%s", fault.From(err).Message)
	}
	if m.Module == "" {
		return invalid(`module is missing; add a line such as module = "%s.wasm"`, m.Name)
	}
	m.Module = path.Clean(strings.ReplaceAll(m.Module, `\`, "/"))
	if !fs.ValidPath(m.Module) {
		return invalid("module %q must be a relative path inside the plugin's folder", m.Module)
	}
	for _, grant := range m.Grants {
		if !slices.Contains(Primitives(), grant) {
			return invalid("grants names %q, which is not one of %s", grant, strings.Join(Primitives(), ", "))
		}
	}
	if err := tenants.CheckAllowHosts("allow_hosts", m.AllowHosts); err != nil {
		return invalid("%s", fault.From(err).Message)
	}
	if m.Limits.Memory < 64<<10 {
		return invalid(`limits.memory is %s, less than one 64KiB page; write a unit, as in "64MiB"`, m.Limits.Memory)
	}
	if err := checkDuration("limits.timeout", m.Limits.Timeout, time.Millisecond); err != nil {
		return err
	}
	return cmp.Or(m.checkRoutes(), m.checkJobs(), m.checkStreams(), m.checkSchedules(), m.checkSubscriptions())
}

// checkJobs leaves names and the bounds of a queue's policy to the queue, which knows the operator's
// limits.
func (m *Manifest) checkJobs() error {
	for i := range m.Jobs {
		job := &m.Jobs[i]
		switch {
		case job.Queue == "":
			return invalid(`a [[job]] has no queue; add a line such as queue = "receipts"`)
		case job.Rate != 0 && !(job.Rate >= 0.001 && job.Rate <= 1e6):
			return invalid("job.rate is %v; it is jobs a second, from 0.001 to 1000000", job.Rate)
		case m.Job(job.Queue) != job:
			return invalid("[[job]] queue %q is listed twice; remove one", job.Queue)
		}
		if err := checkDuration("job.lease", job.Lease, time.Second); err != nil {
			return err
		}
		if err := checkDuration("job.timeout", job.Timeout, time.Millisecond); err != nil {
			return err
		}
		// A bare number is read as nanoseconds.
		for key, wait := range map[string]wire.Duration{"initial": job.Backoff.Initial, "max": job.Backoff.Max} {
			if err := checkDuration("job.backoff."+key, wait, time.Millisecond); wait != 0 && err != nil {
				return err
			}
		}
	}
	return nil
}

func checkDuration(key string, d wire.Duration, least time.Duration) error {
	if d.Std() < least {
		return invalid(`%s is %s, less than %s; write a unit, as in "30s"`, key, d, least)
	}
	return nil
}
