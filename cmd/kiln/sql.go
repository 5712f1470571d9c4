package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

func (c *cli) sqlCommands() []*cobra.Command {
	var returning bool
	execute := c.sqlVerb("execute", "Run a statement", func(in *invocation, statement sqldb.Statement) error {
		if returning {
			return in.rows(in.tenant.SQL().ExecuteReturning(in.ctx, statement))
		}
		result, err := in.tenant.SQL().Execute(in.ctx, statement)
		if err != nil {
			return err
		}
		return in.say(result, "Rows changed: %d.", result.RowsAffected)
	})
	execute.Flags().BoolVar(&returning, "returning", false, "print the statement's result")
	return []*cobra.Command{c.outboxCommand(), noun("sql", "Use the tenant's own database",
		c.sqlVerb("query", "Print the result of a statement that only reads", func(in *invocation, statement sqldb.Statement) error {
			return in.rows(in.tenant.SQL().Query(in.ctx, statement))
		}),
		execute,
		c.verb("script FILE", `Run a file of statements as one transaction; "-" is standard input`, func(in *invocation) error {
			script, err := readText(in.args[0], maxValueBytes)
			if err != nil {
				return err
			}
			return in.confirm(in.tenant.SQL().ExecuteScript(in.ctx, sqldb.Script{SQL: string(script)}), "Committed.")
		}),
		c.verb("describe", "Print the database's dialect", func(in *invocation) error {
			described, err := in.tenant.SQL().Describe(in.ctx)
			if err != nil {
				return err
			}
			return in.say(described, "%s", described.Dialect)
		}),
		c.verb("attach URL", `Give the tenant a PostgreSQL database; "-" reads the URL from standard input`, func(in *invocation) error {
			url, err := in.databaseURL(0)
			if err != nil {
				return err
			}
			return in.confirm(in.tenant.SQL().Attach(in.ctx, sqldb.AttachRequest{URL: url}), "Attached.")
		}),
		c.verb("detach", "Take the attached database away, and leave its data", func(in *invocation) error {
			result, err := in.tenant.SQL().Detach(in.ctx)
			return in.detached(result, result.Detached, err)
		}),
	)}
}

func (c *cli) sqlVerb(name, short string, run func(*invocation, sqldb.Statement) error) *cobra.Command {
	var typed string
	cmd := c.verb(name+" SQL [ARG...]", short+"; each ARG is text for $1, $2 and so on", func(in *invocation) error {
		statement := sqldb.Statement{SQL: in.args[0]}
		for _, arg := range in.args[1:] {
			statement.Args = append(statement.Args, arg)
		}
		if typed != "" && len(statement.Args) > 0 {
			return errors.New("give the arguments after the SQL or with --args, not both")
		}
		if err := json.Unmarshal([]byte(typed), &statement.Args); typed != "" && err != nil {
			return fmt.Errorf("--args must be a JSON array: %w", err)
		}
		return run(in, statement)
	})
	cmd.Flags().StringVar(&typed, "args", "", `the arguments with their types, as a JSON array such as '[7, "a", null]'`)
	return cmd
}

// databaseURL can read standard input, so that a password need not be in a command line.
func (in *invocation) databaseURL(i int) (string, error) {
	if in.args[i] != "-" {
		return in.args[i], nil
	}
	url, err := readText("-", maxValueBytes)
	return strings.TrimSpace(string(url)), err
}

func (in *invocation) detached(result any, detached bool, err error) error {
	if err != nil {
		return err
	}
	return in.say(result, "%s", either(detached, "Detached.", "Nothing was attached."))
}

func (in *invocation) rows(result sqldb.Result, err error) error {
	if err != nil {
		return err
	} else if in.json {
		return printJSON(result)
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	cells := make([]string, len(result.Columns))
	for i, column := range result.Columns {
		cells[i] = cell(column.Name)
	}
	fmt.Fprintln(out, strings.Join(cells, "\t"))
	for _, row := range result.Rows {
		for i, value := range row {
			switch value := value.(type) {
			case nil:
				cells[i] = "NULL"
			case []byte:
				cells[i] = fmt.Sprintf(`\x%x`, value)
			case time.Time:
				cells[i] = value.Format(time.RFC3339Nano)
			default:
				cells[i] = cell(value)
			}
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	return out.Flush()
}

// sqlFlags adds to the flags of `kiln serve`. What it returns runs once they are parsed and the host's
// folder exists.
func (o *serveOptions) sqlFlags(cmd *cobra.Command) func(*host.Config) error {
	cmd.Flags().StringVar(&o.config.Backend.SQL.Folder, "sql-dir", "", "the folder for tenants' SQLite files, on an embedded store (default the store's path with .tenants added)")
	return func(*host.Config) error { return nil }
}
