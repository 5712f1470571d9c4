package control

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/tenants"
)

// usagePage is the length of a page of usage.
const usagePage = 1000

// UsageStore keeps what tenants have used, and measures what they hold.
type UsageStore interface {
	// ReportUsage adds a report's rows, unless it has had the reporter's serial before. Of stored bytes
	// it keeps the greatest. It returns the CPU and compile time in an hour of each tenant in the report.
	// Each bucket of activity replaces the reporter's earlier one, unless that has more calls.
	ReportUsage(ctx context.Context, report UsageReport, hour time.Time) ([]tenants.Usage, error)
	// Usage returns the first rows from the filter's on, by tenant, hour and plugin.
	Usage(ctx context.Context, filter UsageFilter) ([]tenants.Usage, error)
	// QueueDepth counts a tenant's unfinished jobs.
	QueueDepth(ctx context.Context, tenant string) (int64, error)
	// QueuesInUse returns each of a tenant's queues, and each that a policy's on_dead names. A name may come twice.
	QueuesInUse(ctx context.Context, tenant string) ([]QueueUse, error)
	// StoredBytes adds up a tenant's rows in the store, with admission.RowBytes for each, and its blobs wherever they are.
	StoredBytes(ctx context.Context, tenant string) (int64, error)
}

// QueueUse says whether a queue counts against its tenant's quota.
type QueueUse struct {
	Name string
	// InUse is set if the queue has an unfinished or dead job, a policy, a plugin or a pause, or gets notices.
	InUse bool
}

// UsageReport is what one run of a host has counted since its last report.
type UsageReport struct {
	Reporter, Serial int64
	Rows             []tenants.Usage
	Activity         []Bucket
}

// UsageFilter selects the hours from From up to To, of one tenant or, if that is empty, of all.
type UsageFilter struct {
	Tenant   string
	From, To time.Time
	// First has the tenant, hour and plugin to begin at.
	First tenants.Usage
	Limit int
}

// ReportUsage stores a report. It can be repeated.
func (p *Plane) ReportUsage(ctx context.Context, report UsageReport, hour time.Time) ([]tenants.Usage, error) {
	// Every host locks the rows in this order.
	slices.SortFunc(report.Rows, func(a, b tenants.Usage) int {
		return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), a.Hour.Compare(b.Hour), cmp.Compare(a.Plugin, b.Plugin))
	})
	return p.store.ReportUsage(ctx, report, hour)
}

// QueueDepth counts a tenant's unfinished jobs.
func (p *Plane) QueueDepth(ctx context.Context, tenant string) (int64, error) {
	return p.store.QueueDepth(ctx, tenant)
}

// QueuesInUse lists a tenant's queues.
func (p *Plane) QueuesInUse(ctx context.Context, tenant string) ([]QueueUse, error) {
	return p.store.QueuesInUse(ctx, tenant)
}

// StoredBytes measures a tenant's data, which takes a scan of it.
func (p *Plane) StoredBytes(ctx context.Context, tenant string) (int64, error) {
	return p.store.StoredBytes(ctx, tenant)
}

// Usage returns a page of one tenant's usage or, if tenant is empty, of everyone's.
func (p *Plane) Usage(ctx context.Context, tenant string, query tenants.UsageQuery) (page tenants.UsagePage, err error) {
	filter := UsageFilter{
		Tenant: tenant, From: query.From.Truncate(time.Hour), To: cmp.Or(query.To, time.Now().Add(24*time.Hour)),
		First: tenants.Usage{Tenant: tenant}, Limit: usagePage + 1,
	}
	if first := &filter.First; query.Cursor != "" {
		text, _ := base64.RawURLEncoding.DecodeString(query.Cursor)
		if json.Unmarshal(text, first) != nil || cmp.Or(tenant, first.Tenant) != first.Tenant ||
			cmp.Or(checkNameCursor(first.Tenant), checkNameCursor(first.Plugin)) != nil {
			return page, badCursor()
		}
	}
	rows, err := p.store.Usage(ctx, filter)
	if page.Rows = append([]tenants.Usage{}, rows[:min(len(rows), usagePage)]...); len(rows) > usagePage {
		next := rows[usagePage]
		page.Cursor = base64.RawURLEncoding.EncodeToString(driver.Document{Value: map[string]any{"tenant": next.Tenant, "hour": next.Hour, "plugin": next.Plugin}}.Bytes())
	}
	return page, err
}
