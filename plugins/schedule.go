package plugins

import (
	"slices"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/schedule"
)

// maxSchedules bounds a manifest's schedules.
const maxSchedules = 100

// Schedule enqueues a job at set times, for as long as its version serves.
type Schedule struct {
	// Name is unique among the tenant's schedules.
	Name string `toml:"name" json:"name"`
	Cron string `toml:"cron" json:"cron"`
	// Zone is UTC unless given.
	Zone string `toml:"zone" json:"zone,omitempty"`
	// OnOutage is run_once unless given.
	OnOutage    schedule.Policy `toml:"on_outage" json:"on_outage,omitempty"`
	Queue       string          `toml:"queue" json:"queue"`
	Payload     string          `toml:"payload" json:"payload,omitempty"`
	Kind        string          `toml:"kind" json:"kind,omitempty"`
	Priority    queue.Priority  `toml:"priority" json:"priority,omitempty"`
	MaxAttempts int             `toml:"max_attempts" json:"max_attempts,omitempty"`
}

// Definition returns the schedule as the primitive describes it.
func (s Schedule) Definition() schedule.Definition {
	return schedule.Definition{
		Name: s.Name, Cron: s.Cron, Zone: s.Zone, OnOutage: s.OnOutage,
		Queue: s.Queue, Payload: []byte(s.Payload), Kind: s.Kind, Priority: s.Priority, MaxAttempts: s.MaxAttempts,
	}
}

func (m *Manifest) checkSchedules() error {
	if len(m.Schedules) > maxSchedules {
		return fault.New(fault.Limit, "%s has %d schedules; the limit is %d", ManifestName, len(m.Schedules), maxSchedules)
	}
	for i, s := range m.Schedules {
		switch {
		case s.Name == "":
			return invalid(`a [[schedule]] has no name; add a line such as name = "nightly"`)
		case s.Cron == "":
			return invalid(`[[schedule]] %.80q has no cron; add a line such as cron = "0 2 * * *"`, s.Name)
		case slices.ContainsFunc(m.Schedules[:i], func(earlier Schedule) bool { return earlier.Name == s.Name }):
			return invalid("[[schedule]] name %q is listed twice; rename one", s.Name)
		}
		if _, err := schedule.Stored(s.Definition()); err != nil {
			f := fault.From(err)
			return fault.New(f.Code, "%s: [[schedule]] %.80q: %s", ManifestName, s.Name, f.Message)
		}
	}
	return nil
}
