package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

const followInterval = 500 * time.Millisecond

func (c *cli) logsCommand() *cobra.Command {
	var query plugins.LogQuery
	var follow bool
	cmd := c.verb("logs [PLUGIN]", "Print what guests logged, and why calls failed", func(in *invocation) error {
		if len(in.args) > 0 {
			query.Plugin = in.args[0]
		}
		for connected := true; ; {
			page, err := in.tenant.Logs(in.ctx, query)
			switch f := fault.From(err); {
			case in.ctx.Err() != nil:
				return nil
			case f == nil:
				query.After, query.Limit = page.Cursor, 1000
			case query.After == "" || (f.Code != fault.Unavailable && f.Code != fault.Uncertain):
				return err
			case connected:
				fmt.Fprintf(os.Stderr, "kiln: %v; trying again\n", err)
			}
			connected = err == nil
			for _, entry := range page.Entries {
				if err := in.say(entry, "%s", logLine(entry)); err != nil {
					return err
				}
			}
			if !follow {
				return nil
			}
			if len(page.Entries) < query.Limit {
				select {
				case <-time.After(followInterval):
				case <-in.ctx.Done():
				}
			}
		}
	})
	cmd.Flags().StringVar(&query.Plugin, "plugin", "", "only this plugin's entries")
	cmd.Flags().StringVar(&query.Call, "call", "", "only this call's entries")
	cmd.Flags().StringVar(&query.Job, "job", "", "only this job's entries, from all its attempts")
	cmd.Flags().StringVar(&query.Request, "request", "", "only the entries of the request with this X-Request-Id, and of the jobs that it led to")
	cmd.Flags().StringVar(&query.Level, "level", "", "the least severe level: debug, info, warn or error")
	cmd.Flags().IntVarP(&query.Limit, "limit", "n", 100, "how many of the newest entries to start with")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing entries as they come")
	return cmd
}

func logLine(entry plugins.LogEntry) string {
	var line strings.Builder
	fmt.Fprintf(&line, "%s %-5s %s@%d call=%s", entry.Time.UTC().Format("2006-01-02T15:04:05.000Z"),
		strings.ToUpper(entry.Level), entry.Plugin, entry.Version, entry.Call)
	if entry.Job != "" {
		fmt.Fprintf(&line, " job=%s/%s", entry.Queue, entry.Job)
	}
	if entry.Request != "" {
		fmt.Fprintf(&line, " request=%s", entry.Request)
	}
	return strings.ReplaceAll(line.String(), "\n", "\n    ") + "  " + logText(entry)
}

// logText indents an entry's further lines, so that a guest cannot forge another entry.
func logText(entry plugins.LogEntry) string {
	var line strings.Builder
	line.WriteString(strings.TrimRight(entry.Message, "\n"))
	for _, attr := range entry.Attrs {
		fmt.Fprintf(&line, " %s=%q", attr.Key, attr.Value)
	}
	return strings.ReplaceAll(line.String(), "\n", "\n    ")
}
