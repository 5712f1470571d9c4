package main

import (
	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

// consumerCommands let a script be a queue's consumer.
func (c *cli) consumerCommands() []*cobra.Command {
	return []*cobra.Command{
		c.jobDequeue(), c.jobHeartbeat(), c.jobAck(), c.jobNack(),
		c.verb("snooze RECEIPT DELAY", "Put a leased job off without spending an attempt", func(in *invocation) error {
			request := queue.SnoozeRequest{Receipt: in.args[0]}
			if err := request.Delay.UnmarshalText([]byte(in.args[1])); err != nil {
				return err
			}
			return in.confirm(in.tenant.Queue().Snooze(in.ctx, request), "Snoozed.")
		}),
		c.verb("release RECEIPT", "Give a leased job back without spending an attempt", func(in *invocation) error {
			return in.confirm(in.tenant.Queue().Release(in.ctx, in.args[0]), "Released.")
		}),
	}
}

func (c *cli) jobDequeue() *cobra.Command {
	var request queue.DequeueRequest
	cmd := c.verb("dequeue QUEUE", "Lease jobs, and print each with its receipt", func(in *invocation) error {
		request.Queue = in.args[0]
		return list(in, 0, func(string) ([]queue.Job, string, error) {
			result, err := in.tenant.Queue().Dequeue(in.ctx, request)
			return result.Jobs, "", err
		}, "ID RECEIPT ATTEMPT PAYLOAD", func(j queue.Job) []any { return []any{j.ID, j.Receipt, j.Attempt, excerpt(j.Payload)} })
	})
	cmd.Flags().IntVar(&request.Max, "max", 1, "the most jobs to lease")
	lifetimeFlag(cmd, &request.Lease, "lease", "how long they are held without a heartbeat (default 30s)")
	durationFlag(cmd, &request.Wait, "wait", "how long to wait if there is none")
	return cmd
}

func (c *cli) jobHeartbeat() *cobra.Command {
	var request queue.HeartbeatRequest
	var checkpoint, progress string
	cmd := c.verb("heartbeat RECEIPT", "Extend a lease", func(in *invocation) error {
		request.Receipt = in.args[0]
		if in.cmd.Flags().Changed("checkpoint") {
			request.Checkpoint = wire.Bytes(checkpoint)
		}
		if in.cmd.Flags().Changed("progress") {
			request.Progress = &progress
		}
		result, err := in.tenant.Queue().Heartbeat(in.ctx, request)
		if err != nil {
			return err
		}
		return in.say(result, "Leased until %s.", cell(result.LeaseUntil))
	})
	lifetimeFlag(cmd, &request.Lease, "lease", "how long the job is held from now (default 30s)")
	cmd.Flags().StringVar(&checkpoint, "checkpoint", "", "text to save for the next attempt")
	cmd.Flags().StringVar(&progress, "progress", "", "text to show in the job's status")
	return cmd
}

func (c *cli) jobAck() *cobra.Command {
	var file string
	cmd := c.verb("ack RECEIPT [RESULT]", "Say that a leased job succeeded", func(in *invocation) error {
		result, err := in.value(1, file)
		if err != nil {
			return err
		}
		return in.confirm(in.tenant.Queue().Ack(in.ctx, queue.AckRequest{Receipt: in.args[0], Result: result}), "Acknowledged.")
	})
	fileFlag(cmd, &file, "RESULT")
	return cmd
}

func (c *cli) jobNack() *cobra.Command {
	var request queue.NackRequest
	var delay wire.Duration
	cmd := c.verb("nack RECEIPT [ERROR]", "Say that an attempt failed", func(in *invocation) error {
		request.Receipt, request.Error = in.args[0], in.arg(1)
		if in.cmd.Flags().Changed("delay") {
			request.Delay = &delay
		}
		return in.confirm(in.tenant.Queue().Nack(in.ctx, request), "Recorded the failure.")
	})
	durationFlag(cmd, &delay, "delay", "the wait before the next attempt (default: the backoff)")
	cmd.Flags().BoolVar(&request.Permanent, "permanent", false, "make the job dead, whatever attempts it has left")
	return cmd
}
