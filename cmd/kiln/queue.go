package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/primitives/queue"
)

func (c *cli) queueCommand() *cobra.Command {
	return noun("queue", "Watch and control queues",
		c.verb("list", "List queues with their counts", listQueues),
		c.verb("stats [QUEUE]", "Count a queue's jobs", func(in *invocation) error {
			if len(in.args) == 0 {
				return listQueues(in)
			}
			s, err := in.tenant.Queue().Stats(in.ctx, in.args[0])
			if err != nil {
				return err
			}
			return in.describe(s, "ready", s.Ready, "delayed", s.Delayed, "leased", s.Leased, "succeeded", s.Succeeded,
				"dead", s.Dead, "cancelled", s.Cancelled, "paused", s.Paused, "oldest age", s.OldestAge)
		}),
		c.verb("pause QUEUE", "Start no more of a queue's jobs", func(in *invocation) error {
			return in.confirm(in.tenant.Queue().Pause(in.ctx, in.args[0]), "Paused. Running jobs finish, and new ones wait.")
		}),
		c.verb("resume QUEUE", "Resume a paused queue", func(in *invocation) error {
			return in.confirm(in.tenant.Queue().Resume(in.ctx, in.args[0]), "Resumed.")
		}),
		c.queueConfigure(),
		c.queueDead("redrive", "Make dead jobs ready again", "Redrove", client.Queue.Redrive),
		c.queueDead("purge", "Delete dead jobs", "Purged", client.Queue.Purge),
	)
}

func listQueues(in *invocation) error {
	return list(in, 0, func(cursor string) (all []queue.Stats, next string, err error) {
		page, err := in.tenant.Queue().Queues(in.ctx, queue.QueuesRequest{Cursor: cursor})
		for _, info := range page.Queues {
			stats, err := in.tenant.Queue().Stats(in.ctx, info.Name)
			if err != nil {
				return nil, "", err
			}
			all = append(all, stats)
		}
		return all, page.Cursor, err
	}, "QUEUE READY DELAYED LEASED SUCCEEDED DEAD CANCELLED PAUSED", func(s queue.Stats) []any {
		return []any{s.Queue, s.Ready, s.Delayed, s.Leased, s.Succeeded, s.Dead, s.Cancelled, s.Paused}
	})
}

func (c *cli) queueConfigure() *cobra.Command {
	var policy queue.Policy
	cmd := c.verb("configure QUEUE", "Replace the policy of a queue that has an outside consumer; a plugin's manifest sets its own", func(in *invocation) error {
		return in.confirm(in.tenant.Queue().Configure(in.ctx, queue.ConfigureRequest{Queue: in.args[0], Policy: policy}), "Configured.")
	})
	cmd.Flags().IntVar(&policy.MaxAttempts, "max-attempts", 0, "how often a job is tried (default 20)")
	cmd.Flags().IntVar(&policy.Concurrency, "concurrency", 0, "the most jobs under a lease at once")
	cmd.Flags().StringVar(&policy.OnDead, "on-dead", "", "a queue that gets a notice of each job that dies or is cancelled")
	durationFlag(cmd, &policy.Backoff.Initial, "backoff-initial", "the wait before the first retry (default 1s)")
	durationFlag(cmd, &policy.Backoff.Max, "backoff-max", "the longest wait before a retry (default 6h)")
	return cmd
}

func (c *cli) queueDead(name, short, past string, do func(client.Queue, context.Context, queue.DeadRequest) (queue.DeadResult, error)) *cobra.Command {
	var all bool
	cmd := c.verb(name+" QUEUE [ID...]", short, func(in *invocation) error {
		if all == (len(in.args) > 1) {
			return errors.New("name the jobs, or give --all for every dead job of the queue")
		}
		result, err := do(in.tenant.Queue(), in.ctx, queue.DeadRequest{Queue: in.args[0], IDs: in.args[1:], All: all})
		if err != nil {
			return err
		}
		return in.say(result, "%s %d dead %s.", past, result.Count, either(result.Count == 1, "job", "jobs"))
	})
	cmd.Flags().BoolVar(&all, "all", false, "every dead job of the queue")
	return cmd
}
