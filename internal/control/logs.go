package control

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	defaultLogPage = 100
	maxLogPage     = 1000
	pruneBatch     = 5000
)

// AppendLogs stores entries in their order.
func (p *Plane) AppendLogs(ctx context.Context, tenant string, entries []plugins.LogEntry) error {
	levels, rows := plugins.LogLevels(), make([]StoredLog, len(entries))
	for i, entry := range entries {
		entry.Time = entry.Time.UTC()
		encoded, err := json.Marshal(entry)
		if err != nil {
			return err
		}
		rows[i] = StoredLog{
			Level: slices.Index(levels, entry.Level), Plugin: entry.Plugin, Call: entry.Call, Job: entry.Job, Request: entry.Request, Entry: encoded,
		}
	}
	return p.store.AppendLogs(ctx, tenant, rows)
}

// Logs returns the newest entries that match, or those after or before a cursor.
func (p *Plane) Logs(ctx context.Context, tenant string, query plugins.LogQuery) (plugins.LogPage, error) {
	filter, err := logFilter(query)
	if err != nil {
		return plugins.LogPage{}, err
	}
	// An entry has a message and attributes of 16 KiB at most each, and is held as it is stored and decoded.
	const largestEntry, copies = 32 << 10, 2
	var last int64
	size := func(row *StoredLog) int { return copies * len(row.Entry) }
	rows, err := meter.Read(ctx, int64(filter.Limit)*largestEntry, size, func() (rows []StoredLog, err error) {
		rows, last, err = p.store.Logs(ctx, tenant, filter)
		return rows, err
	})
	if err != nil {
		return plugins.LogPage{}, err
	}
	if filter.Newest {
		slices.Reverse(rows)
	} else if len(rows) == filter.Limit {
		last = rows[len(rows)-1].Number
	}
	page := plugins.LogPage{Entries: make([]plugins.LogEntry, len(rows)), Cursor: strconv.FormatInt(last, 10)}
	if filter.Newest && len(rows) == filter.Limit {
		page.Earlier = strconv.FormatInt(rows[0].Number, 10)
	}
	for i, row := range rows {
		if err := json.Unmarshal(row.Entry, &page.Entries[i]); err != nil {
			return plugins.LogPage{}, err
		}
	}
	return page, nil
}

func logFilter(query plugins.LogQuery) (filter LogFilter, err error) {
	filter = LogFilter{
		Plugin: query.Plugin, Call: query.Call, Job: query.Job, Request: query.Request,
		Level:  slices.Index(plugins.LogLevels(), cmp.Or(query.Level, "debug")),
		Newest: query.After == "", Limit: cmp.Or(query.Limit, defaultLogPage),
	}
	if names := query.Plugin + " " + query.Call + " " + query.Job + " " + query.Request; !utf8.ValidString(names) || strings.Contains(names, "\x00") {
		return filter, fault.New(fault.Invalid, "plugin, call, job and request must be UTF-8 without NUL")
	}
	if filter.Level < 0 {
		return filter, fault.New(fault.Invalid, "level %.40q is not one of %s", query.Level, strings.Join(plugins.LogLevels(), ", "))
	}
	if filter.Limit < 1 || filter.Limit > maxLogPage {
		return filter, fault.New(fault.Limit, "limit is %d; it must be from 1 to %d", filter.Limit, maxLogPage)
	}
	if filter.Before = math.MaxInt64; query.Before != "" {
		if !filter.Newest {
			return filter, fault.New(fault.Invalid, "give after or before, not both")
		}
		if filter.Before, err = strconv.ParseInt(query.Before, 10, 64); err != nil || filter.Before < 1 {
			return filter, badCursor()
		}
	}
	if !filter.Newest {
		if filter.After, err = strconv.ParseInt(query.After, 10, 64); err != nil {
			return filter, badCursor()
		}
	}
	return filter, nil
}

// PruneLogs deletes what is past the retention, a bounded batch at a time, and returns how many
// entries went.
func (p *Plane) PruneLogs(ctx context.Context, retention LogRetention) (total int, err error) {
	for {
		n, err := p.store.PruneLogs(ctx, retention, pruneBatch)
		if total += n; err != nil || n == 0 {
			return total, err
		}
	}
}
