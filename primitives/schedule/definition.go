package schedule

import (
	"cmp"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/cron"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Policy says what becomes of occurrences that an outage has made over a minute late.
type Policy string

// The policies. The empty one is RunOnce.
const (
	// RunOnce runs the latest of the occurrences that are due.
	RunOnce Policy = "run_once"
	// Skip drops those that are over a minute late.
	Skip Policy = "skip"
	// CatchUp runs the newest 100 at most, oldest first.
	CatchUp Policy = "catch_up"
)

var priorities = [...]queue.Priority{driver.High: queue.High, driver.Normal: queue.Normal, driver.Low: queue.Low}

// Definition says when a schedule fires, and what job that makes. It has either Cron or At.
type Definition struct {
	Name        string            `json:"name"`
	Cron        string            `json:"cron,omitempty" doc:"Five fields, or six with seconds first, or a shorthand such as @daily or @every 90s."`
	Zone        string            `json:"zone,omitempty" doc:"The IANA time zone of cron. UTC unless given."`
	At          time.Time         `json:"at,omitzero" doc:"The instant of a one-off. One in the past is due at once."`
	OnOutage    Policy            `json:"on_outage,omitempty" enum:"run_once,skip,catch_up" doc:"What becomes of occurrences that are over a minute late. run_once unless given."`
	Queue       string            `json:"queue"`
	Payload     wire.Bytes        `json:"payload,omitzero"`
	Kind        string            `json:"kind,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
	Priority    queue.Priority    `json:"priority,omitempty" enum:"high,normal,low"`
	MaxAttempts int               `json:"max_attempts,omitempty" doc:"Replaces the queue's setting for these jobs."`
}

// Stored checks a definition, but for the size of its payload, and returns the form in which a
// deploy stores it. It is for Kiln's own host, and no part of the compatible API.
func Stored(d Definition) (driver.NewSchedule, error) {
	spec := driver.ScheduleSpec{
		Cron: d.Cron, Zone: d.Zone, At: d.At.UTC().Truncate(time.Microsecond), OnOutage: string(cmp.Or(d.OnOutage, RunOnce)),
		Queue: d.Queue, Kind: d.Kind, Metadata: d.Metadata, MaxAttempts: d.MaxAttempts,
		Priority: slices.Index(priorities[:], cmp.Or(d.Priority, queue.Normal)),
	}
	err := cmp.Or(
		checkName(d.Name), d.checkTimes(),
		scope.Name("queue", d.Queue, queue.MaxNameBytes),
		scope.Text("kind", d.Kind, queue.MaxNameBytes),
		scope.Count("max_attempts", d.MaxAttempts, 1_000_000),
		d.checkMetadata())
	switch {
	case err != nil:
	case spec.Priority < 0:
		err = fault.New(fault.Invalid, "priority is %.32q; use high, normal or low", d.Priority)
	case !slices.Contains([]Policy{"", RunOnce, Skip, CatchUp}, d.OnOutage):
		err = fault.New(fault.Invalid, "on_outage is %.32q; use run_once, skip or catch_up", d.OnOutage)
	}
	return driver.NewSchedule{Name: d.Name, Spec: spec, Payload: slices.Clone(d.Payload)}, err
}

func (d *Definition) checkTimes() error {
	switch year := d.At.UTC().Year(); {
	case (d.Cron == "") == d.At.IsZero():
		return fault.New(fault.Invalid, "give either cron or at")
	case d.Cron != "":
		_, err := cron.Parse(d.Cron, d.Zone)
		return err
	case d.Zone != "":
		return fault.New(fault.Invalid, "zone is for cron; write at with its offset, as in 2030-01-31T09:00:00+01:00")
	case year < 1970 || year > 9999:
		return fault.New(fault.Invalid, "at is in the year %d; use 1970 to 9999", year)
	}
	return nil
}

func (d *Definition) checkMetadata() error {
	size := 0
	for key, value := range d.Metadata {
		if key == NameKey || key == InstantKey {
			return fault.New(fault.Invalid, "the metadata key %q is set by Kiln; use another", key)
		}
		size += len(key) + len(value)
		if err := cmp.Or(scope.Size("metadata", size, maxMetadataBytes),
			scope.Name("a metadata key", key, queue.MaxNameBytes), scope.Text("a metadata value", value, maxMetadataBytes)); err != nil {
			return err
		}
	}
	return nil
}

// maxPreview bounds the count of a preview.
const maxPreview = 10_000

// PreviewRequest asks when an expression would fire.
type PreviewRequest struct {
	Cron  string    `json:"cron"`
	Zone  string    `json:"zone,omitempty" doc:"UTC unless given."`
	From  time.Time `json:"from,omitzero" doc:"Only occurrences after this. Now unless given."`
	Count int       `json:"count,omitempty" doc:"5 unless given, 10,000 at most."`
}

// PreviewResult is the answer of [Preview].
type PreviewResult struct {
	Occurrences []time.Time `json:"occurrences" doc:"In UTC."`
}

// Preview returns the occurrences of a schedule that was set at an instant. It needs no store.
func Preview(request PreviewRequest) (PreviewResult, error) {
	expression, err := cron.Parse(request.Cron, request.Zone)
	if err = cmp.Or(err, scope.Count("count", request.Count, maxPreview)); err != nil {
		return PreviewResult{}, err
	}
	if request.From.IsZero() {
		request.From = time.Now()
	}
	result := PreviewResult{Occurrences: []time.Time{}}
	for at := request.From; len(result.Occurrences) < cmp.Or(request.Count, 5); {
		if at = expression.Next(request.From, at); at.IsZero() {
			break
		}
		result.Occurrences = append(result.Occurrences, at)
	}
	return result, nil
}
