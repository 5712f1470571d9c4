package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/primitives/outbox"
)

func (c *cli) outboxCommand() *cobra.Command {
	return noun("outbox", "Relay rows that applications commit, as jobs and stream records",
		outboxSchema(), c.outboxStatus(),
		c.outboxFailed("requeue", "Make failed rows pending again", "requeued", client.Outbox.Requeue),
		c.outboxFailed("discard", "Delete failed rows, which frees their keys", "discarded", client.Outbox.Discard),
		c.outboxPrune(),
		c.verb("attach SOURCE URL", `Relay an outside PostgreSQL application; "-" reads the URL from standard input`, func(in *invocation) error {
			url, err := in.databaseURL(1)
			if err != nil {
				return err
			}
			return in.confirm(in.tenant.Outbox().Attach(in.ctx, outbox.AttachRequest{Source: in.args[0], URL: url}), "Attached.")
		}),
		c.verb("detach SOURCE", "Stop relaying an outside application", func(in *invocation) error {
			result, err := in.tenant.Outbox().Detach(in.ctx, outbox.DetachRequest{Source: in.args[0]})
			return in.detached(result, result.Detached, err)
		}),
		c.verb("sources", "List the outside applications", func(in *invocation) error {
			return list(in, 0, func(string) ([]string, string, error) {
				result, err := in.tenant.Outbox().Sources(in.ctx)
				return result.Sources, "", err
			}, "SOURCE", func(source string) []any { return []any{source} })
		}),
	)
}

func outboxSchema() *cobra.Command {
	var dialect string
	cmd := &cobra.Command{
		Use: "schema", Short: "Print the table, for an application's own migrations; needs no host", Args: arguments,
		RunE: func(*cobra.Command, []string) error {
			schema, err := outbox.Schema(dialect)
			fmt.Print(schema)
			return err
		},
	}
	cmd.Flags().StringVar(&dialect, "dialect", "postgres", "postgres or sqlite")
	return cmd
}

func sourceFlag(cmd *cobra.Command, source *string) {
	cmd.Flags().StringVar(source, "source", "", "an outside application (default the tenant's own database)")
}

func (c *cli) outboxStatus() *cobra.Command {
	var request outbox.StatusRequest
	cmd := c.verb("status", "Show an outbox's depth, age and first 100 failed rows", func(in *invocation) error {
		status, err := in.tenant.Outbox().Status(in.ctx, request)
		if err != nil {
			return err
		} else if !status.HasTable {
			return in.say(status, "The database has no outbox yet; `kiln outbox schema` prints its table.")
		}
		err = in.describe(status, "pending", status.Pending, "oldest", status.OldestAge.Std().Round(time.Millisecond), "failed", status.Failed)
		if err != nil || in.json || len(status.Failures) == 0 {
			return err
		}
		fmt.Println()
		return list(in, 0, func(string) ([]outbox.Failure, string, error) { return status.Failures, "", nil },
			"ROW EVENT DESTINATION KEY FAILED ERROR",
			func(f outbox.Failure) []any { return []any{f.ID, f.EventID, f.Destination, f.Key, f.FailedAt, f.Error} })
	})
	sourceFlag(cmd, &request.Source)
	cmd.Flags().Int64Var(&request.After, "after", 0, "list the failed rows after this one")
	return cmd
}

func (c *cli) outboxFailed(name, short, did string, change func(client.Outbox, context.Context, outbox.FailedRequest) (outbox.Changed, error)) *cobra.Command {
	var request outbox.FailedRequest
	cmd := c.verb(name+" [ROW...]", short, func(in *invocation) error {
		for _, arg := range in.args {
			id, err := strconv.ParseInt(arg, 10, 64)
			if err != nil {
				return fmt.Errorf("%q is not a row's number, as `kiln outbox status` shows it", arg)
			}
			request.IDs = append(request.IDs, id)
		}
		changed, err := change(in.tenant.Outbox(), in.ctx, request)
		if err != nil {
			return err
		}
		if named := len(slices.Compact(slices.Sorted(slices.Values(request.IDs)))); changed.Rows < named {
			return in.fail(changed, "%d of the %d rows were %s; the rest are not among the failed rows that `kiln outbox status` lists", changed.Rows, named, did)
		}
		return in.say(changed, "Rows %s: %d.", did, changed.Rows)
	})
	sourceFlag(cmd, &request.Source)
	cmd.Flags().BoolVar(&request.All, "all", false, "every failed row")
	return cmd
}

func (c *cli) outboxPrune() *cobra.Command {
	var request outbox.PruneRequest
	cmd := c.verb("prune", "Delete rows that were relayed", func(in *invocation) error {
		changed, err := in.tenant.Outbox().Prune(in.ctx, request)
		if err != nil {
			return err
		}
		return in.say(changed, "Rows pruned: %d.", changed.Rows)
	})
	sourceFlag(cmd, &request.Source)
	durationFlag(cmd, &request.OlderThan, "older-than", "keep the rows that were relayed within this time")
	return cmd
}
