package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/inbox"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

// streamConsumeCommands let a script be a consumer.
func (c *cli) streamConsumeCommands() []*cobra.Command {
	var most int
	var wait, lease wire.Duration
	minIdle := wire.Duration(30 * time.Second)
	member := func(in *invocation) stream.Member { return stream.Member{GroupName: in.group(), Member: in.args[2]} }

	read := c.verb("read-group STREAM GROUP CONSUMER", "Take an ack-stream's new entries", func(in *invocation) error {
		got, err := in.tenant.Stream().ReadGroup(in.ctx, stream.ReadGroupRequest{GroupName: in.group(), Consumer: in.args[2], Max: most, Wait: wait})
		return cmp.Or(err, in.printRecords(got.Records))
	})
	claim := c.verb("claim STREAM GROUP CONSUMER", "Take over pending entries that have been idle", func(in *invocation) error {
		got, err := in.tenant.Stream().Claim(in.ctx, stream.ClaimRequest{GroupName: in.group(), Consumer: in.args[2], Max: most, MinIdle: minIdle})
		return cmp.Or(err, in.printRecords(got.Records))
	})
	poll := c.verb("poll STREAM GROUP MEMBER", "Join a commit-stream's group and print the member's records, with receipts", func(in *invocation) error {
		got, err := in.tenant.Stream().Poll(in.ctx, stream.PollRequest{Member: member(in), Max: most, Wait: wait, Lease: lease})
		return cmp.Or(err, in.printRecords(got.Records))
	})
	for _, cmd := range []*cobra.Command{read, claim, poll} {
		cmd.Flags().IntVar(&most, "max", 100, "the most records")
	}
	durationFlag(read, &wait, "wait", "how long to wait for an entry")
	durationFlag(poll, &wait, "wait", "how long to wait for a record")
	lifetimeFlag(poll, &lease, "lease", "how long the member keeps its partitions (default 30s)")
	durationFlag(claim, &minIdle, "min-idle", "how long an entry must have been idle")
	return []*cobra.Command{read, claim, poll,
		c.verb("ack STREAM GROUP ID...", "Acknowledge entries", func(in *invocation) error {
			return in.counted("Acknowledged")(in.tenant.Stream().Ack(in.ctx, stream.AckRequest{GroupName: in.group(), IDs: in.args[2:]}))
		}),
		c.verb("touch STREAM GROUP CONSUMER ID...", "Restart the idle time of pending entries", func(in *invocation) error {
			return in.counted("Touched")(in.tenant.Stream().Touch(in.ctx, stream.TouchRequest{GroupName: in.group(), Consumer: in.args[2], IDs: in.args[3:]}))
		}),
		c.verb("commit STREAM GROUP RECEIPT...", "Move a group past records", func(in *invocation) error {
			return in.confirm(in.tenant.Stream().Commit(in.ctx, stream.CommitRequest{GroupName: in.group(), Receipts: in.args[2:]}), "Committed.")
		}),
		c.verb("leave STREAM GROUP MEMBER", "Give a member's partitions up", func(in *invocation) error {
			return in.confirm(in.tenant.Stream().Leave(in.ctx, member(in)), "Left.")
		}),
	}
}

func (c *cli) inboxCommand() *cobra.Command {
	// answer prints a yes, or fails with a no.
	answer := func(in *invocation, result any, yes bool, err error, ifYes, ifNo string) error {
		if err != nil {
			return err
		} else if !yes {
			return in.fail(result, "%s", ifNo)
		}
		return in.say(result, "%s", ifYes)
	}
	const unseen = "the consumer has not had the message"
	return noun("inbox", "See which messages consumers have handled",
		c.verb("seen CONSUMER ID", "Say whether a message was handled; exit with 1 if not", func(in *invocation) error {
			result, err := in.tenant.Inbox().Seen(in.ctx, inbox.SeenRequest{Consumer: in.args[0], IDs: in.args[1:]})
			return answer(in, result, err == nil && result.Seen[0], err, "Seen.", unseen)
		}),
		c.verb("record CONSUMER ID", "Note a message as handled; exit with 1 if it already was", func(in *invocation) error {
			result, err := in.tenant.Inbox().Record(in.ctx, inbox.Message{Consumer: in.args[0], ID: in.args[1]})
			return answer(in, result, result.First, err, "Recorded.", "the consumer has had the message before")
		}),
		c.verb("forget CONSUMER ID", "Let a message be handled again", func(in *invocation) error {
			result, err := in.tenant.Inbox().Forget(in.ctx, inbox.Message{Consumer: in.args[0], ID: in.args[1]})
			return answer(in, result, result.Found, err, "Forgotten.", unseen)
		}),
	)
}
