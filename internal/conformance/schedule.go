package conformance

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Schedule checks the promises of package schedule. A tick acts on every tenant, so a case that must
// see a schedule before it fires has a store of its own.
func Schedule(t *testing.T, store Store) { store.run(t, scheduleFiring(), scheduleKeeping()) }

func (t *trial) storeTime() time.Time { return must(t.hosts[0].Store().Now(t.ctx)) }

// tick ticks until nothing is due, in this case or another.
func (t *trial) tick(host int) {
	for must(t.hosts[host%2].Services().Schedule.Tick(t.ctx)) == 0 {
	}
}

// rewrite changes a stored schedule, as time or damage would.
func (t *trial) rewrite(name string, change func(*driver.ScheduleRow)) {
	check(t.hosts[0].Store().ChangeSchedules(t.ctx, t.tenant, func(tx driver.ScheduleTx) error {
		rows := must(tx.Named(t.ctx, name))
		change(&rows[0])
		return tx.Put(t.ctx, rows...)
	}))
}

// overdue sets an hourly schedule, on a queue of its name, whose newest missed occurrence was a
// while ago. It returns the ids of the missed ones, oldest first.
func (t *trial) overdue(name string, policy schedule.Policy, missed int, ago time.Duration) (ids []string) {
	must(t.on(0).Schedule().Set(t.ctx, schedule.Definition{Name: name, Cron: "@every 1h", OnOutage: policy, Queue: name}))
	first := t.storeTime().Truncate(time.Second).Add(-ago - time.Duration(missed-1)*time.Hour)
	t.rewrite(name, func(row *driver.ScheduleRow) { row.NextAt = first })
	for i := range missed {
		ids = append(ids, schedule.JobID(name, first.Add(time.Duration(i)*time.Hour)))
	}
	return ids
}

// fired leases a queue's jobs and returns their ids, in the order of delivery.
func (t *trial) fired(name string) (ids []string) {
	for _, job := range must(t.on(0).Queue().Dequeue(t.ctx, queue.DequeueRequest{Queue: name, Max: 1000, Lease: hour})).Jobs {
		ids = append(ids, job.ID)
	}
	return ids
}

func scheduleFiring() map[string]func(*trial) {
	return map[string]func(*trial){
		"an occurrence is one job, however many hosts tick": func(t *trial) {
			want := t.overdue("s", schedule.CatchUp, 3, time.Minute)
			t.race(16, func(racer int) bool {
				t.tick(racer)
				return true
			})
			equal(t, "jobs", t.fired("s"), want)
			status := must(t.on(1).Schedule().Status(t.ctx, "s"))
			equal(t, "last job", status.LastJob, want[2])
			equal(t, "next", status.NextAt, status.LastAt.Add(time.Hour))
		},
		"after an outage each policy runs what it promises": func(t *trial) {
			t.overdue("skip", schedule.Skip, 250, 10*time.Minute)
			once, all := t.overdue("once", "", 250, 10*time.Minute), t.overdue("all", schedule.CatchUp, 250, 10*time.Minute)
			t.tick(1)
			equal(t, "skip", t.fired("skip"), nil)
			equal(t, "run_once", t.fired("once"), once[249:])
			equal(t, "catch_up", t.fired("all"), all[150:])
			equal(t, "due", must(t.on(0).Schedule().Diagnostics(t.ctx)).Due, 0)
		},
		"a tick that is a moment late drops nothing": func(t *trial) {
			t.alone(primitives.Limits{})
			first := t.storeTime().Truncate(time.Second).Add(-3 * time.Second)
			for _, name := range []string{"skip", "run_once"} {
				must(t.on(0).Schedule().Set(t.ctx, schedule.Definition{Name: name, Cron: "* * * * * *", OnOutage: schedule.Policy(name), Queue: name}))
				t.rewrite(name, func(row *driver.ScheduleRow) { row.NextAt = first })
				must(t.hosts[0].Services().Schedule.Tick(t.ctx))
				equal(t, name, t.fired(name)[:2], []string{schedule.JobID(name, first), schedule.JobID(name, first.Add(time.Second))})
			}
		},
		"a one-off fires once, with its job's settings": func(t *trial) {
			schedules := t.on(0).Schedule()
			d := schedule.Definition{
				Name: "once", At: t.storeTime().Add(moment.Std()), OnOutage: schedule.CatchUp, Queue: "q", Payload: []byte("\x00\xff"), Kind: "k",
				Metadata: map[string]string{"a": "b"}, Priority: queue.High, MaxAttempts: 3,
			}
			equal(t, "definition", must(schedules.Set(t.ctx, d)).Definition, d)
			t.outlast(moment)
			t.tick(0)
			job := must(t.on(0).Queue().Status(t.ctx, "q", schedule.JobID("once", d.At)))
			equal(t, "job", []any{job.Payload, job.Kind, job.Priority, job.MaxAttempts, job.Metadata}, []any{d.Payload, "k", queue.High, 3,
				map[string]string{"a": "b", schedule.NameKey: "once", schedule.InstantKey: d.At.Format(time.RFC3339Nano)}})
			d.Queue = "other"
			equal(t, "set again", must(schedules.Set(t.ctx, d)).NextAt, time.Time{})
			t.tick(1)
			equal(t, "again", t.fired("other"), nil)
		},
		"a finished one-off expires, and is swept": func(t *trial) {
			t.alone(primitives.Limits{Schedule: schedule.Limits{Retention: moment.Std()}})
			must(t.on(0).Schedule().Set(t.ctx, schedule.Definition{Name: "once", At: t.storeTime(), Queue: "q"}))
			t.tick(0)
			t.outlast(moment)
			t.refused(failure(t.on(0).Schedule().Status(t.ctx, "once")), fault.NotFound, "once")
			equal(t, "swept", t.sweep(), map[string]int{"schedule.finished": 1})
		},
		"a broken schedule stays due, is reported, and stops no other": func(t *trial) {
			t.alone(primitives.Limits{})
			owed, good := t.overdue("broken", "", 1, 30*time.Minute), t.overdue("good", "", 1, time.Minute)
			var sound []byte
			t.rewrite("broken", func(row *driver.ScheduleRow) {
				sound, row.Spec = row.Spec, []byte(`{"cron":"@daily","zone":"Gone/Away","queue":"broken"}`)
			})
			t.tick(0)
			equal(t, "the other", t.fired("good"), good)
			report := must(t.on(1).Schedule().Diagnostics(t.ctx))
			if report.Due != 1 || report.Lag < hour/2 || report.LastTick.IsZero() || len(report.Failing) != 1 || !strings.Contains(report.Failing[0].Error, "Gone/Away") {
				t.Errorf("got %+v", report)
			}
			t.rewrite("broken", func(row *driver.ScheduleRow) { row.Spec, row.RetryAt = sound, row.NextAt })
			t.tick(1)
			equal(t, "once mended", t.fired("broken"), owed)
			equal(t, "failing", must(t.on(0).Schedule().Diagnostics(t.ctx)).Failing, []schedule.Status{})
		},
		"a paused schedule is kept, counts for nothing, and resumes from now": func(t *trial) {
			t.alone(primitives.Limits{})
			schedules := t.on(0).Schedule()
			t.overdue("s", schedule.CatchUp, 3, time.Minute)
			equal(t, "before any tick", must(schedules.Diagnostics(t.ctx)).LastTick, time.Time{})
			equal(t, "due", must(schedules.Diagnostics(t.ctx)).Due, 1)
			must(schedules.Pause(t.ctx, "s"))
			equal(t, "set again", must(schedules.Set(t.ctx, schedule.Definition{Name: "s", Cron: "@every 1h", Queue: "s"})).Paused, true)
			t.tick(1)
			report := must(schedules.Diagnostics(t.ctx))
			equal(t, "due and lag", []any{report.Due, report.Lag}, []any{0, wire.Duration(0)})
			equal(t, "next is to come", must(schedules.Resume(t.ctx, "s")).NextAt.After(t.storeTime()), true)
			t.tick(1)
			equal(t, "jobs", t.fired("s"), nil)
		},
		"running now adds a job and moves nothing": func(t *trial) {
			schedules := t.on(0).Schedule()
			must(schedules.Set(t.ctx, schedule.Definition{Name: "s", Cron: "@every 24h", Queue: "q"}))
			before := must(schedules.Pause(t.ctx, "s"))
			ids := []string{must(schedules.Run(t.ctx, "s")).ID, must(schedules.Run(t.ctx, "s")).ID}
			equal(t, "jobs", t.fired("q"), ids)
			equal(t, "status", must(schedules.Status(t.ctx, "s")), before)
		},
	}
}

func scheduleKeeping() map[string]func(*trial) {
	daily := func(name string) schedule.Definition {
		return schedule.Definition{Name: name, Cron: "@daily", Queue: "q"}
	}
	return map[string]func(*trial){
		"setting keeps the place unless the times change": func(t *trial) {
			t.alone(primitives.Limits{})
			owed := t.overdue("s", "", 1, time.Minute)
			d := schedule.Definition{Name: "s", Cron: "@every 1h", Queue: "moved"}
			must(t.on(1).Schedule().Set(t.ctx, d))
			t.tick(0)
			equal(t, "jobs", t.fired("moved"), owed)
			d.Cron, d.Zone = "30 2 1 1 *", "Asia/Tokyo"
			equal(t, "next", must(t.on(1).Schedule().Set(t.ctx, d)).NextAt.Format("01-02 15:04 MST"), "12-31 17:30 UTC")
		},
		"lists are ordered by bytes, paged, and one tenant's": func(t *trial) {
			schedules := t.on(0).Schedule()
			for _, name := range slices.Backward(awkwardNames()) {
				must(schedules.Set(t.ctx, daily(name)))
			}
			var names []string
			for request, more := (schedule.ListRequest{Limit: 5}), true; more; more = request.Cursor != "" {
				page := must(schedules.List(t.ctx, request))
				for _, s := range page.Schedules {
					names = append(names, s.Name)
				}
				request.Cursor = page.Cursor
			}
			equal(t, "names", names, awkwardNames())
			stranger := t.stranger().Schedule()
			equal(t, "a stranger's", must(stranger.List(t.ctx, schedule.ListRequest{})).Schedules, []schedule.Status{})
			t.refused(failure(stranger.Pause(t.ctx, "a")), fault.NotFound, `"a"`)
			t.refused(failure(stranger.Run(t.ctx, "a")), fault.NotFound, `"a"`)
			equal(t, "a stranger deletes", must(stranger.Delete(t.ctx, "a")).Deleted, false)
			equal(t, "deleted", must(schedules.Delete(t.ctx, "a")).Deleted, true)
			t.refused(failure(schedules.Status(t.ctx, "a")), fault.NotFound, `"a"`)
		},
		"racing callers cannot pass the tenant's limit": func(t *trial) {
			t.alone(primitives.Limits{Schedule: schedule.Limits{Schedules: 5}})
			equal(t, "set", t.race(len(awkwardNames()), func(racer int) bool {
				_, err := t.on(racer).Schedule().Set(t.ctx, daily(awkwardNames()[racer]))
				if err != nil {
					t.refused(err, fault.Limit, "the limit is 5")
				}
				return err == nil
			}), 5)
		},
		"bad input names the cause, and stores nothing": func(t *trial) {
			type d = schedule.Definition
			at := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
			for _, c := range []struct {
				change func(*d)
				code   fault.Code
				words  string
			}{
				{func(d *d) { d.Cron = "0 0 30 2 *" }, fault.Invalid, "never matches"},
				{func(d *d) { d.Cron = "" }, fault.Invalid, "either cron or at"},
				{func(d *d) { d.At = at }, fault.Invalid, "either cron or at"},
				{func(d *d) { d.Cron, d.At, d.Zone = "", at, "UTC" }, fault.Invalid, "zone is for cron"},
				{func(d *d) { d.Cron, d.At = "", at.AddDate(9000, 0, 0) }, fault.Invalid, "9999"},
				{func(d *d) { d.Zone = "Berlin" }, fault.Invalid, "IANA"},
				{func(d *d) { d.Name = strings.Repeat("x", 129) }, fault.Limit, "name is 129 bytes; the limit is 128"},
				{func(d *d) { d.Queue = "" }, fault.Invalid, "queue is empty"},
				{func(d *d) { d.OnOutage = "never" }, fault.Invalid, "catch_up"},
				{func(d *d) { d.Priority = "urgent" }, fault.Invalid, "priority"},
				{func(d *d) { d.Payload = make([]byte, 64<<10+1) }, fault.Limit, "payload"},
				{func(d *d) { d.Metadata = map[string]string{schedule.NameKey: "x"} }, fault.Invalid, "set by Kiln"},
			} {
				definition := daily("s")
				c.change(&definition)
				t.refused(failure(t.on(0).Schedule().Set(t.ctx, definition)), c.code, c.words)
			}
			equal(t, "stored", len(must(t.on(0).Schedule().List(t.ctx, schedule.ListRequest{})).Schedules), 0)
		},
	}
}
