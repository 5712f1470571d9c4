package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"strings"
	"time"

	"github.com/kilnhost/kiln/sdk/go/blob"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/pubsub"
	"github.com/kilnhost/kiln/sdk/go/schedule"
)

// writeReport covers the day that leads up to its occurrence: yesterday at midnight, and today so far
// for `kiln schedule run`. The day is not read from the clock, so a late or repeated job writes the same blob.
func writeReport(ctx context.Context, job *kiln.Job) error {
	_, at, ok := schedule.Occurrence(job.Metadata)
	if !ok {
		return kiln.Permanent(errors.New("this job is not from a schedule; use `kiln schedule run nightly`"))
	}
	day := at.Add(-time.Nanosecond).Format(time.DateOnly)
	rows := [][]string{{"item", "cents"}}
	for sale, err := range kv.Scan(ctx, salesOf(day)) {
		if err != nil {
			return err
		}
		rows = append(rows, []string{asText(strings.TrimPrefix(sale.Key, salesOf(day))), string(sale.Value)})
	}
	var report bytes.Buffer
	if err := csv.NewWriter(&report).WriteAll(rows); err != nil {
		return err
	}
	name := day + ".csv"
	if _, err := blob.Put(ctx, folder+name, report.Bytes(), blob.ContentType("text/csv; charset=utf-8")); err != nil {
		return err
	}
	return pubsub.Publish(ctx, topic, []byte(name))
}

// asText keeps a spreadsheet from taking an item's name for a formula.
func asText(cell string) string {
	if strings.IndexAny(cell, "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}
