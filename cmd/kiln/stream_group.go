package main

import (
	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/stream"
)

// group names the group in the first two arguments.
func (in *invocation) group() stream.GroupName {
	return stream.GroupName{Stream: in.args[0], Group: in.arg(1)}
}

// partition returns the value of --partition, or nil for all.
func (in *invocation) partition() *int {
	if partition, _ := in.cmd.Flags().GetInt("partition"); in.cmd.Flags().Changed("partition") {
		return &partition
	}
	return nil
}

func (c *cli) streamGroupCommands() []*cobra.Command {
	var start string
	create := c.verb("create-group STREAM GROUP", "Make a consumer group", func(in *invocation) error {
		result, err := in.tenant.Stream().CreateGroup(in.ctx, stream.CreateGroupRequest{GroupName: in.group(), Start: stream.Position(start)})
		if err != nil {
			return err
		}
		return in.say(result, "%s", either(result.Created, "Created.", "The group is there already."))
	})
	create.Flags().StringVar(&start, "start", "earliest", positionHelp)

	var skipSeen bool
	reset := c.verb("reset STREAM GROUP POSITION", "Move a group to "+positionHelp, func(in *invocation) error {
		return in.confirm(in.tenant.Stream().Reset(in.ctx, stream.ResetRequest{
			GroupName: in.group(), To: stream.Position(in.args[2]), Partition: in.partition(), SkipSeen: skipSeen,
		}), "Reset.")
	})
	reset.Flags().BoolVar(&skipSeen, "skip-seen", false, "do not hand a plugin the records that it has handled")
	pause := c.verb("pause STREAM GROUP", "Stop deliveries to a group", func(in *invocation) error {
		return in.confirm(in.tenant.Stream().Pause(in.ctx, stream.PauseRequest{GroupName: in.group(), Partition: in.partition()}), "Paused.")
	})
	resume := c.verb("resume STREAM GROUP", "Resume deliveries to a group", func(in *invocation) error {
		return in.confirm(in.tenant.Stream().Resume(in.ctx, stream.PauseRequest{GroupName: in.group(), Partition: in.partition()}), "Resumed.")
	})
	for _, cmd := range []*cobra.Command{reset, pause, resume} {
		cmd.Flags().Int("partition", 0, "only this partition")
	}
	return []*cobra.Command{create, reset, pause, resume, c.streamLag(), c.streamPending(),
		c.verb("delete-group STREAM GROUP", "Remove a consumer group", func(in *invocation) error {
			return in.confirm(in.tenant.Stream().DeleteGroup(in.ctx, in.group()), "Deleted.")
		}),
	}
}

func (c *cli) streamLag() *cobra.Command {
	type row struct {
		Group string `json:"group"`
		stream.PartitionLag
	}
	cmd := c.verb("lag STREAM [GROUP]", "Show how far groups are behind, and which partitions are paused", func(in *invocation) error {
		result, err := in.tenant.Stream().Lag(in.ctx, stream.LagRequest{Stream: in.args[0], Group: in.arg(1)})
		if err == nil && in.json {
			return printJSON(result)
		}
		return list(in, 0, func(string) (rows []row, _ string, _ error) {
			for _, group := range result.Groups {
				for _, partition := range group.Partitions {
					rows = append(rows, row{group.Group, partition})
				}
			}
			return rows, "", err
		}, "GROUP PARTITION LAG PENDING LOST MEMBER PAUSED", func(r row) []any { return []any{r.Group, r.Partition, r.Lag, r.Pending, r.Lost, r.Member, r.Paused} })
	})
	cmd.Aliases = []string{"groups"}
	return cmd
}

func (c *cli) streamPending() *cobra.Command {
	var limit int
	var consumer string
	cmd := c.verb("pending STREAM GROUP", "List the entries that were delivered and are not acknowledged", func(in *invocation) error {
		return list(in, limit, func(cursor string) ([]stream.Pending, string, error) {
			page, err := in.tenant.Stream().Pending(in.ctx, stream.PendingRequest{GroupName: in.group(), Consumer: consumer, Cursor: cursor})
			return page.Entries, page.Cursor, err
		}, "ID CONSUMER IDLE DELIVERIES", func(p stream.Pending) []any { return []any{p.ID, p.Consumer, p.Idle, p.Deliveries} })
	})
	cmd.Flags().StringVar(&consumer, "consumer", "", "only this consumer's")
	limitFlag(cmd, &limit)
	return cmd
}
