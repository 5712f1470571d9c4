package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
)

const positionHelp = "earliest, latest, an RFC 3339 time, an offset or an entry's id"

func (c *cli) streamCommand() *cobra.Command {
	cmd := noun("stream", "Append to streams, read them, and look after their groups",
		c.streamCreate(), c.streamAppend(), c.streamRead("read", stream.Earliest), c.streamRead("tail", stream.Latest), c.streamTrim(),
		c.verb("bind STREAM redis|kafka REMOTE", "Give the tenant an existing Redis stream or Kafka topic", func(in *invocation) error {
			result, err := in.tenant.Stream().Bind(in.ctx, stream.BindRequest{Stream: in.args[0], Backend: in.args[1], Remote: in.args[2]})
			return in.created(result, err)
		}),
		c.verb("delete STREAM", "Remove a stream with its groups and records", func(in *invocation) error {
			return in.confirm(in.tenant.Stream().Delete(in.ctx, stream.Name{Stream: in.args[0]}), "Deleted.")
		}),
		c.verb("list", "List streams", func(in *invocation) error {
			return list(in, 0, func(cursor string) ([]stream.Info, string, error) {
				page, err := in.tenant.Stream().List(in.ctx, stream.ListRequest{Cursor: cursor})
				return page.Streams, page.Cursor, err
			}, "NAME MODEL PARTITIONS BACKEND REMOTE", func(s stream.Info) []any { return []any{s.Name, s.Model, s.Partitions, s.Backend, s.Remote} })
		}),
		c.verb("depth STREAM", "Describe a stream and how much it holds", func(in *invocation) error {
			d, err := in.tenant.Stream().Depth(in.ctx, stream.Name{Stream: in.args[0]})
			if err != nil {
				return err
			}
			return in.describe(d, "Model", d.Model, "Partitions", d.Partitions, "Backend", d.Backend, "Remote", d.Remote, "Records", d.Records,
				"Unsent", either(d.Unsent > 0, fmt.Sprint(d.Unsent), ""), "Kept for", either(d.Bound, "", d.MaxAge.String()))
		}),
	)
	cmd.AddCommand(c.streamGroupCommands()...)
	cmd.AddCommand(c.streamConsumeCommands()...)
	return cmd
}

func (in *invocation) created(result stream.CreateResult, err error) error {
	if err != nil {
		return err
	}
	return in.say(result, "%s %s-stream %s, in %s.", either(result.Created, "Created the", "There is already the"), result.Model, result.Name, result.Backend)
}

func (c *cli) streamCreate() *cobra.Command {
	var request stream.CreateRequest
	cmd := c.verb("create STREAM", "Make a stream", func(in *invocation) error {
		request.Stream = in.args[0]
		return in.created(in.tenant.Stream().Create(in.ctx, request))
	})
	cmd.Flags().StringVar((*string)(&request.Model), "model", "", "ack or commit (default commit)")
	cmd.Flags().IntVar(&request.Partitions, "partitions", 0, "how many a commit-stream has (default 4)")
	durationFlag(cmd, &request.MaxAge, "max-age", "how long a record is kept (default 168h)")
	cmd.Flags().Var(textFlag{(*plugins.Size)(&request.MaxBytes), "size"}, "max-bytes", "how much is kept")
	cmd.Flags().BoolVar(&request.InStore, "in-store", false, "keep the records in the store even if the host has Redis or Kafka")
	return cmd
}

func (c *cli) streamAppend() *cobra.Command {
	var record stream.NewRecord
	var file, key string
	cmd := c.verb("append STREAM [PAYLOAD]", "Add a record and print its place", func(in *invocation) (err error) {
		if len(in.args) == 1 && file == "" {
			return errors.New(`give a PAYLOAD, or --file; "" is the empty payload`)
		}
		if record.Payload, err = in.value(1, file); err != nil {
			return err
		}
		record.Key = []byte(key)
		result, err := in.tenant.Stream().Append(in.ctx, stream.AppendRequest{Stream: in.args[0], Records: []stream.NewRecord{record}})
		if err != nil {
			return err
		}
		return in.say(result.Places[0], "%s", result.Places[0].Label())
	})
	fileFlag(cmd, &file, "PAYLOAD")
	cmd.Flags().StringVar(&key, "key", "", "records with one key keep their order")
	cmd.Flags().StringVar(&record.EventID, "event-id", "", "consumers handle only the first record with this id")
	cmd.Flags().StringToStringVar(&record.Metadata, "metadata", nil, "metadata, as KEY=VALUE")
	return cmd
}

// printRecords prints a record a line: its place, time, key, receipt if it has one, and payload.
func (in *invocation) printRecords(records []stream.Record) error {
	for _, r := range records {
		why := r.Metadata["kiln-error"] // A dead letter has it.
		if err := in.say(r, "%s\t%s\t%s\t%s%s%s", r.Label(), cell(r.Time), cell(string(r.Key)), either(r.Receipt != "", r.Receipt+"\t", ""),
			cell(string(r.Payload)), either(why != "", "\t"+cell(why), "")); err != nil {
			return err
		}
	}
	return nil
}

// streamRead makes read, which stops at the end, and tail, which begins there and waits.
func (c *cli) streamRead(name string, from stream.Position) *cobra.Command {
	var limit int
	follow := from == stream.Latest
	cmd := c.verb(name+" STREAM", either(follow, "Print records as they arrive", "Print the records that a stream holds"), func(in *invocation) error {
		request := stream.ReadRequest{Stream: in.args[0], From: from}
		for printed := 0; limit == 0 || printed < limit; {
			request.Max = min(cmp.Or(max(limit-printed, 0), 100), 100)
			page, err := in.tenant.Stream().Read(in.ctx, request)
			if in.ctx.Err() != nil || err == nil && len(page.Records) == 0 && !follow {
				return nil
			}
			if err = cmp.Or(err, in.printRecords(page.Records)); err != nil {
				return err
			}
			if request.Cursor, printed = page.Cursor, printed+len(page.Records); follow {
				request.Wait = wire.Duration(30 * time.Second)
			}
		}
		return nil
	})
	cmd.Flags().StringVar((*string)(&from), "from", string(from), positionHelp)
	cmd.Flags().IntVar(&limit, "limit", 0, "stop after so many records")
	return cmd
}

func (c *cli) streamTrim() *cobra.Command {
	var request stream.TrimRequest
	cmd := c.verb("trim STREAM", "Remove an ack-stream's oldest entries", func(in *invocation) error {
		request.Stream = in.args[0]
		return in.counted("Removed")(in.tenant.Stream().Trim(in.ctx, request))
	})
	cmd.Flags().BoolVar(&request.Acked, "acked", false, "remove what every group has acknowledged")
	cmd.Flags().Int64Var(&request.Keep, "keep", 0, "remove all but the newest so many")
	cmd.Flags().StringVar((*string)(&request.Before), "before", "", "remove all before a position")
	return cmd
}

func (in *invocation) counted(verb string) func(stream.Count, error) error {
	return func(count stream.Count, err error) error {
		if err != nil {
			return err
		}
		return in.say(count, "%s %d.", verb, count.Entries)
	}
}
