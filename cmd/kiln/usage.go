package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/tenants"
)

const usageHeading = "TENANT HOUR PLUGIN CALLS FAILURES CPU_SECONDS COMPILE_SECONDS EGRESS_BYTES STORED_BYTES"

func usageRow(u tenants.Usage) []any {
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.6f", d.Seconds()) }
	return []any{u.Tenant, u.Hour, u.Plugin, u.Calls, u.Failures, seconds(u.CPU.Std()), seconds(u.Compile.Std()), u.EgressBytes, u.StoredBytes}
}

func (c *cli) usageCommand() *cobra.Command {
	var query tenants.UsageQuery
	var all, asCSV bool
	cmd := c.verb("usage", "Print calls, CPU time, egress and storage by hour and plugin", func(in *invocation) error {
		read := in.tenant.Usage
		if all {
			read = in.host.Usage
		}
		page := func(cursor string) ([]tenants.Usage, string, error) {
			query.Cursor = cursor
			result, err := read(in.ctx, query)
			return result.Rows, result.Cursor, err
		}
		switch {
		case asCSV && in.json:
			return errors.New("give --csv or --json, not both")
		case asCSV:
			return writeUsageCSV(page)
		}
		return list(in, 0, page, usageHeading, usageRow)
	})
	formats := []string{time.RFC3339, time.DateOnly}
	cmd.Flags().TimeVar(&query.From, "from", time.Time{}, formats, "the first hour, as a UTC date or an RFC 3339 time")
	cmd.Flags().TimeVar(&query.To, "to", time.Time{}, formats, "the end, which is left out")
	cmd.Flags().BoolVar(&all, "all", false, "every tenant's")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print CSV")
	return cmd
}

// writeUsageCSV needs no guard against formulas: names are DNS labels, which begin with a letter or digit.
func writeUsageCSV(page func(cursor string) ([]tenants.Usage, string, error)) error {
	records := [][]string{strings.Fields(strings.ToLower(usageHeading))}
	for cursor := ""; ; records = nil {
		rows, next, err := page(cursor)
		if err != nil {
			return err
		}
		for _, row := range rows {
			var cells []string
			for _, value := range usageRow(row) {
				cells = append(cells, cell(value))
			}
			records = append(records, cells)
		}
		if err := csv.NewWriter(os.Stdout).WriteAll(records); err != nil || next == "" {
			return err
		}
		cursor = next
	}
}
