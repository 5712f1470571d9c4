// Package schedule enqueues jobs at set times. It needs the grant "schedule". For times that are known
// at deploy, a [[schedule]] in kiln.toml is simpler.
//
// Each occurrence becomes one job, however many hosts there are. Errors match the codes of package kiln.
package schedule

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
	"github.com/kilnhost/kiln/sdk/go/queue"
)

// Policy says what becomes of occurrences that an outage has made over a minute late.
type Policy uint8

// The policies.
const (
	// RunOnce runs the latest.
	RunOnce = Policy(raw.ScheduleOutagePolicyRunOnce)
	// Skip drops them.
	Skip = Policy(raw.ScheduleOutagePolicySkip)
	// CatchUp runs the newest 100 at most, oldest first.
	CatchUp = Policy(raw.ScheduleOutagePolicyCatchUp)
)

// Definition says when a schedule fires, and what job that makes. It needs Name, Queue, and either Cron
// or At.
type Definition struct {
	Name string
	// Cron has five fields, or six with seconds first, or is a shorthand such as "@daily" or "@every 90s".
	Cron string
	// Zone is the IANA time zone of Cron, or empty for UTC.
	Zone string
	// At is the instant of a one-off.
	At       time.Time
	OnOutage Policy

	Queue string
	// Payload is up to 64 KiB.
	Payload     []byte
	Kind        string
	Metadata    map[string]string
	Priority    queue.Priority
	MaxAttempts int
}

// Info is a schedule with its state.
type Info struct {
	Definition
	// Plugin is the one whose manifest declares the schedule, or empty.
	Plugin string
	Paused bool
	// NextAt is zero after the last occurrence.
	NextAt time.Time
	// LastAt is the newest occurrence that became a job, and LastJob that job's id.
	LastAt  time.Time
	LastJob string
	// Failures is how often in a row the next occurrence could not be enqueued, and Error why.
	Failures int
	Error    string
}

// priorities runs from queue.Low to queue.High.
var priorities = []raw.QueuePriority{raw.QueuePriorityLow, raw.QueuePriorityNormal, raw.QueuePriorityHigh}

func infoOf(i raw.ScheduleInfo) Info {
	d := i.Definition
	return Info{
		Definition: Definition{
			Name: d.Name, Cron: d.Cron, Zone: d.Zone, At: d.At.Value, OnOutage: Policy(d.OnOutage), Queue: d.Queue, Payload: d.Payload,
			Kind: d.Kind, Metadata: raw.Metadata(d.Metadata), MaxAttempts: int(d.MaxAttempts),
			Priority: queue.Low + queue.Priority(slices.Index(priorities, d.Priority)),
		},
		Plugin: i.Plugin, Paused: i.Paused, NextAt: i.NextAt.Value, LastAt: i.LastAt.Value, LastJob: i.LastJob,
		Failures: int(i.Failures), Error: i.Error,
	}
}

func ask[T any](ctx context.Context, request func(T) (raw.ScheduleInfo, error), argument T) (Info, error) {
	info, err := guest.Ask(ctx, func() (raw.ScheduleInfo, error) { return request(argument) })
	return infoOf(info), err
}

// Set makes or replaces a schedule. Unless its times change it keeps its place, so a repeated Set neither
// repeats an occurrence nor loses one. One that a manifest declares is kiln.ErrPrecondition.
func Set(ctx context.Context, d Definition) (Info, error) {
	return ask(ctx, raw.ScheduleSet, raw.ScheduleDefinition{
		Name: d.Name, Cron: d.Cron, Zone: d.Zone, At: raw.Option[time.Time]{Value: d.At, Some: !d.At.IsZero()},
		OnOutage: raw.ScheduleOutagePolicy(d.OnOutage), Queue: d.Queue, Payload: d.Payload, Kind: d.Kind, Metadata: raw.Pairs(d.Metadata),
		Priority: priorities[1+cmp.Compare(d.Priority, queue.Normal)], MaxAttempts: guest.Count(d.MaxAttempts),
	})
}

// Status inspects a schedule. One that does not exist is kiln.ErrNotFound.
func Status(ctx context.Context, name string) (Info, error) {
	return ask(ctx, raw.ScheduleStatus, name)
}

// Pause keeps a schedule from firing.
func Pause(ctx context.Context, name string) (Info, error) { return ask(ctx, raw.SchedulePause, name) }

// Resume goes on with the next occurrence after now.
func Resume(ctx context.Context, name string) (Info, error) {
	return ask(ctx, raw.ScheduleResume, name)
}

// Run enqueues a schedule's job now, and returns its id.
func Run(ctx context.Context, name string) (id string, err error) {
	return guest.Ask(ctx, func() (string, error) { return raw.ScheduleRun(name) })
}

// Delete removes a schedule. One that a manifest declares is kiln.ErrPrecondition.
func Delete(ctx context.Context, name string) (found bool, err error) {
	return guest.Ask(ctx, func() (bool, error) { return raw.ScheduleDelete(name) })
}

// List yields every schedule, without its payload. An error is the last thing yielded.
func List(ctx context.Context) iter.Seq2[Info, error] {
	return guest.Pages(func(cursor string) ([]Info, string, error) {
		page, err := guest.Ask(ctx, func() (raw.SchedulePage, error) { return raw.ScheduleList(cursor, 0) })
		return raw.Map(page.Schedules, infoOf), page.Cursor, err
	})
}

// Occurrence returns the schedule and the instant that a job is for, given its metadata. A job may run
// long after that instant. It reports false for a job that no schedule made.
func Occurrence(metadata map[string]string) (name string, at time.Time, ok bool) {
	at, err := time.Parse(time.RFC3339Nano, metadata["kiln.scheduled_at"])
	return metadata["kiln.schedule"], at, err == nil
}
