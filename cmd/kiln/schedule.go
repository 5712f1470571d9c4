package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/schedule"
)

func (c *cli) scheduleCommands() []*cobra.Command {
	shows := func(call func(client.Schedule, context.Context, string) (schedule.Status, error)) func(*invocation) error {
		return func(in *invocation) error { return in.showSchedule(call(in.tenant.Schedule(), in.ctx, in.args[0])) }
	}
	return []*cobra.Command{noun("schedule", "Enqueue jobs at set times",
		c.scheduleSet(), c.scheduleList(), c.schedulePreview(),
		c.verb("show NAME", "Show a schedule", shows(client.Schedule.Status)),
		c.verb("pause NAME", "Keep a schedule from firing", shows(client.Schedule.Pause)),
		c.verb("resume NAME", "Go on with the next occurrence after now", shows(client.Schedule.Resume)),
		c.verb("run NAME", "Enqueue a schedule's job now, and print its id", func(in *invocation) error {
			job, err := in.tenant.Schedule().Run(in.ctx, in.args[0])
			if err != nil {
				return err
			}
			return in.say(job, "%s", job.ID)
		}),
		c.verb("delete NAME", "Remove a schedule", func(in *invocation) error {
			result, err := in.tenant.Schedule().Delete(in.ctx, in.args[0])
			return in.deleted(result, result.Deleted, err, "schedule")
		}),
		c.verb("diagnostics", "Say whether schedules keep up", func(in *invocation) error {
			d, err := in.tenant.Schedule().Diagnostics(in.ctx)
			if err != nil {
				return err
			}
			lines := []any{"due", d.Due, "lag", d.Lag, "last tick", cmp.Or(cell(d.LastTick), "never")}
			for _, s := range d.Failing {
				lines = append(lines, "failing", fmt.Sprintf("%s (%d times): %s", s.Name, s.Failures, s.Error))
			}
			return in.describe(d, lines...)
		}),
	)}
}

// deleted reports the removal of something that may not have existed.
func (in *invocation) deleted(result any, existed bool, err error, what string) error {
	if err != nil {
		return err
	}
	return in.say(result, "%s", either(existed, "Deleted.", "There was no such "+what+"."))
}

func scheduleState(s schedule.Status) string {
	switch {
	case s.NextAt.IsZero():
		return "finished"
	case s.Paused:
		return "paused"
	}
	return either(s.Failures > 0, "failing", "active")
}

func (in *invocation) showSchedule(s schedule.Status, err error) error {
	if err != nil {
		return err
	}
	return in.describe(s, "name", s.Name, "state", scheduleState(s), "plugin", s.Plugin, "cron", s.Cron, "zone", s.Zone, "at", s.At,
		"on outage", s.OnOutage, "queue", s.Queue, "kind", s.Kind, "payload", string(s.Payload),
		"next", s.NextAt, "last", s.LastAt, "last job", s.LastJob, "error", s.Error)
}

// instantFlag is a flag that takes an instant.
type instantFlag struct{ *time.Time }

func (f instantFlag) Type() string   { return "time" }
func (f instantFlag) String() string { return cell(*f.Time) }

func (f instantFlag) Set(text string) error {
	if f.UnmarshalText([]byte(text)) != nil {
		return errors.New("write a date, a time and an offset (RFC 3339), as in 2030-01-31T09:00:00Z or 2030-01-31T10:00:00+01:00")
	}
	return nil
}

func (c *cli) scheduleSet() *cobra.Command {
	var d schedule.Definition
	var file string
	cmd := c.verb("set NAME QUEUE [PAYLOAD]", "Make or replace a schedule, with --cron or --at", func(in *invocation) (err error) {
		d.Name, d.Queue = in.args[0], in.args[1]
		if d.Payload, err = in.value(2, file); err != nil {
			return err
		}
		return in.showSchedule(in.tenant.Schedule().Set(in.ctx, d))
	})
	flags := cmd.Flags()
	flags.StringVar(&d.Cron, "cron", "", `when it fires, such as "0 2 * * *", @daily or "@every 90s"`)
	flags.StringVar(&d.Zone, "zone", "", "the time zone of --cron, such as Europe/Berlin (default UTC)")
	flags.Var(instantFlag{&d.At}, "at", "the one instant at which it fires")
	flags.StringVar((*string)(&d.OnOutage), "on-outage", "", "run_once (the default), skip or catch_up")
	flags.StringVar(&d.Kind, "kind", "", "the jobs' kind")
	flags.StringVar((*string)(&d.Priority), "priority", "", "high, normal or low")
	flags.IntVar(&d.MaxAttempts, "max-attempts", 0, "replaces the queue's setting")
	flags.StringToStringVar(&d.Metadata, "metadata", nil, "the jobs' metadata, as KEY=VALUE")
	fileFlag(cmd, &file, "PAYLOAD")
	return cmd
}

func (c *cli) scheduleList() *cobra.Command {
	var limit int
	cmd := c.verb("list", "List schedules", func(in *invocation) error {
		return list(in, limit, func(cursor string) ([]schedule.Status, string, error) {
			page, err := in.tenant.Schedule().List(in.ctx, schedule.ListRequest{Limit: 1000, Cursor: cursor})
			return page.Schedules, page.Cursor, err
		}, "NAME STATE WHEN ZONE QUEUE NEXT PLUGIN", func(s schedule.Status) []any {
			return []any{s.Name, scheduleState(s), cmp.Or(s.Cron, "once"), s.Zone, s.Queue, s.NextAt, s.Plugin}
		})
	})
	limitFlag(cmd, &limit)
	return cmd
}

func (c *cli) schedulePreview() *cobra.Command {
	var request schedule.PreviewRequest
	cmd := &cobra.Command{
		Use: "preview CRON", Short: "Print an expression's occurrences in UTC; needs no host",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fault.New(fault.Invalid, `put the expression in quotes, as in: kiln schedule preview "0 2 * * *"`)
			}
			return arguments(cmd, args)
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if request.Cron = args[0]; request.Count == 0 {
				return fault.New(fault.Invalid, "count must be at least 1")
			}
			result, err := schedule.Preview(request)
			if err != nil {
				return err
			}
			if c.json {
				return printJSON(result)
			}
			for _, at := range result.Occurrences {
				fmt.Println(cell(at))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&request.Zone, "zone", "", "the time zone, such as Europe/Berlin (default UTC)")
	cmd.Flags().Var(instantFlag{&request.From}, "from", "print occurrences after this instant (default now)")
	cmd.Flags().IntVar(&request.Count, "count", 5, "how many to print")
	return cmd
}
