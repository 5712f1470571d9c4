package quota

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// reportInterval bounds the usage that a host takes with it when it is killed.
	reportInterval = 5 * time.Second
	reportTimeout  = 10 * time.Second
)

func hourNow() time.Time { return time.Now().UTC().Truncate(time.Hour) }

func untilNextHour() time.Duration { return time.Until(hourNow().Add(time.Hour)) }

type usageKey struct {
	hour   time.Time
	plugin string
}

// usage is what a tenant has used on this host since the last report.
type usage struct {
	mu   sync.Mutex
	rows map[usageKey]tenants.Usage
	// total is the hour's on all hosts as of the last report, with what has come since.
	total tenants.Usage
}

func add(sum *tenants.Usage, more tenants.Usage) {
	sum.Calls, sum.Failures, sum.EgressBytes = sum.Calls+more.Calls, sum.Failures+more.Failures, sum.EgressBytes+more.EgressBytes
	sum.CPU, sum.Compile, sum.StoredBytes = sum.CPU+more.CPU, sum.Compile+more.Compile, max(sum.StoredBytes, more.StoredBytes)
}

func (u *usage) thisHour() tenants.Usage {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.total.Hour.Equal(hourNow()) {
		return tenants.Usage{}
	}
	return u.total
}

// Record adds to the present hour of the given plugin.
func (a *Account) Record(used tenants.Usage) {
	u, key := &a.usage, usageKey{hourNow(), used.Plugin}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.rows == nil {
		u.rows = map[usageKey]tenants.Usage{}
	}
	row := u.rows[key]
	row.Tenant, row.Hour, row.Plugin = a.name, key.hour, key.plugin
	add(&row, used)
	if u.rows[key] = row; !u.total.Hour.Equal(key.hour) {
		u.total = tenants.Usage{Hour: key.hour}
	}
	add(&u.total, used)
}

// AdmitCompile refuses an upload from a tenant that has used up the hour's compile time.
func (a *Account) AdmitCompile() error {
	if most := a.Tenant().Quota.CompilePerHour; most > 0 && a.usage.thisHour().Compile >= most {
		return throttled(untilNextHour(), "the tenant's uploads have taken its quota of %s to compile in this hour", most)
	}
	return nil
}

// Flush stores all usage and activity so far.
func (b *Book) Flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	select {
	case b.reporting <- struct{}{}:
		defer func() { <-b.reporting }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// A report that failed goes again as it was, so that the store can tell whether it has had it.
	if err := b.report(ctx); err != nil {
		return err
	}
	b.unsent.Serial++
	for _, a := range b.accounts.Range {
		b.unsent.Rows = a.(*Account).usage.moveTo(b.unsent.Rows)
		b.unsent.Activity = a.(*Account).appendActivity(b.unsent.Activity)
	}
	for a := range b.forgotten.Range {
		b.forgotten.Delete(a)
		b.unsent.Rows = addRows(b.unsent.Rows, a.(*Account).usage.moveTo(nil))
	}
	return b.report(ctx)
}

// moveTo appends the rows that have not been reported.
func (u *usage) moveTo(report []tenants.Usage) []tenants.Usage {
	u.mu.Lock()
	defer u.mu.Unlock()
	report = slices.AppendSeq(report, maps.Values(u.rows))
	u.rows = nil
	return report
}

// addRows adds a deleted tenant's rows to a report, in which a new tenant of its name may have the same ones.
func addRows(report, rows []tenants.Usage) []tenants.Usage {
	for _, row := range rows {
		same := func(r tenants.Usage) bool {
			return r.Tenant == row.Tenant && r.Plugin == row.Plugin && r.Hour.Equal(row.Hour)
		}
		if at := slices.IndexFunc(report, same); at >= 0 {
			add(&report[at], row)
		} else {
			report = append(report, row)
		}
	}
	return report
}

func (b *Book) report(ctx context.Context) error {
	if len(b.unsent.Rows)+len(b.unsent.Activity) == 0 {
		return nil
	}
	totals, err := b.control.ReportUsage(ctx, b.unsent, hourNow())
	if err != nil {
		return err
	}
	if len(b.unsent.Activity) > 0 {
		b.unpruned.Store(true)
	}
	b.unsent.Rows, b.unsent.Activity = nil, nil
	for _, total := range totals {
		account, ok := b.accounts.Load(total.Tenant)
		if !ok {
			continue
		}
		u := &account.(*Account).usage
		u.mu.Lock()
		u.total = total
		for _, since := range u.rows {
			add(&u.total, since)
		}
		u.mu.Unlock()
	}
	return nil
}

func (b *Book) keepReporting() {
	for failing := false; b.pause(reportInterval); {
		err := b.Flush(b.ctx)
		if err != nil && !failing && b.ctx.Err() == nil {
			b.logger.Warn("usage cannot be stored; holding it in memory", "error", err)
		}
		failing = err != nil
	}
}

// MeasureStorage records what every tenant stores, on the first host to ask in each hour.
func (b *Book) MeasureStorage(ctx context.Context) error {
	turn, token := driver.Key{Tenant: driver.HostSpace(""), Name: "storage/" + hourNow().Format(time.RFC3339)}, driver.NewToken()
	if taken, err := b.backend.Store().TakeTurn(ctx, turn, token, time.Hour); !taken {
		return err
	}
	for _, tenant := range b.control.Roster.All() {
		if _, err := b.Of(tenant.Name).readStorage(ctx); err != nil {
			_ = b.backend.Store().EndTurns(context.WithoutCancel(ctx), []driver.Key{turn}, token) // So that another host tries.
			return err
		}
	}
	return nil
}
