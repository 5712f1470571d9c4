package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/tenants"
)

// ReportUsage implements [control.UsageStore].
func (s *Store) ReportUsage(ctx context.Context, report control.UsageReport, hour time.Time) (totals []tenants.Usage, err error) {
	err = s.writeWeighted(ctx, "", len(report.Rows)+len(report.Activity), func(tx *tx) error {
		totals = nil
		if err := reportActivity(tx, report); err != nil {
			return err
		}
		if _, err := tx.exec(`DELETE FROM usage_reports WHERE reported_at < ?`, micros(tx.now.AddDate(0, 0, -30))); err != nil {
			return err
		}
		fresh, err := tx.exec(`INSERT INTO usage_reports VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET serial = ?2, reported_at = ?3 WHERE serial < ?2`,
			report.Reporter, report.Serial, micros(tx.now))
		for i := 0; i < len(report.Rows) && fresh > 0 && err == nil; i++ {
			r := report.Rows[i]
			_, err = tx.exec(`
				INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
				ON CONFLICT DO UPDATE SET calls = calls + ?4, failures = failures + ?5, cpu = cpu + ?6, compile = compile + ?7,
					egress_bytes = egress_bytes + ?8, stored_bytes = max(stored_bytes, ?9)`,
				r.Tenant, micros(r.Hour), r.Plugin, r.Calls, r.Failures, int64(r.CPU), int64(r.Compile), r.EgressBytes, r.StoredBytes)
		}
		for i := 0; i < len(report.Rows) && err == nil; i++ {
			if total := (tenants.Usage{Tenant: report.Rows[i].Tenant, Hour: hour}); i == 0 || total.Tenant != report.Rows[i-1].Tenant {
				_, err = tx.get(`SELECT coalesce(sum(cpu), 0), coalesce(sum(compile), 0) FROM usage WHERE tenant = ? AND hour = ?`,
					[]any{total.Tenant, micros(hour)}, &total.CPU, &total.Compile)
				totals = append(totals, total)
			}
		}
		return err
	})
	return totals, err
}

// Usage implements [control.UsageStore].
func (s *Store) Usage(ctx context.Context, f control.UsageFilter) ([]tenants.Usage, error) {
	return readRows(ctx, s, `
		SELECT tenant, hour, plugin, calls, failures, cpu, compile, egress_bytes, stored_bytes FROM usage
		WHERE (tenant, hour, plugin) >= (?, ?, ?) AND tenant <= coalesce(nullif(?, ''), '~') AND hour >= ? AND hour < ?
		ORDER BY tenant, hour, plugin LIMIT ?`, []any{f.First.Tenant, f.First.Hour.UnixMicro(), f.First.Plugin, f.Tenant, f.From.UnixMicro(), f.To.UnixMicro(), f.Limit},
		func(u *tenants.Usage) []any {
			return []any{&u.Tenant, instant{&u.Hour}, &u.Plugin, &u.Calls, &u.Failures, &u.CPU, &u.Compile, &u.EgressBytes, &u.StoredBytes}
		})
}

func (s *Store) number(ctx context.Context, query string, args ...any) (number int64, err error) {
	err = s.read(ctx, func(tx *tx) error {
		_, err := tx.get(query, args, &number)
		return err
	})
	return number, err
}

// QueueDepth implements [control.UsageStore].
func (s *Store) QueueDepth(ctx context.Context, tenant string) (int64, error) {
	return s.number(ctx, `
		SELECT (SELECT count(*) FROM live_jobs WHERE tenant = ?1 AND lease_until IS NULL)
			+ (SELECT count(*) FROM live_jobs WHERE tenant = ?1 AND lease_until IS NOT NULL)`, tenant)
}

// StoredBytes implements [control.UsageStore].
func (s *Store) StoredBytes(ctx context.Context, tenant string) (int64, error) {
	return s.number(ctx, `
		SELECT coalesce(sum(bytes), 0) FROM (
			SELECT sum(octet_length(key) + length(value)) AS bytes FROM kv WHERE tenant IN (?1, ?1 || '/host')
			UNION ALL SELECT sum(length(id) + coalesce(length(payload), 0) + coalesce(length(envelope), 0) + coalesce(length(checkpoint), 0)) FROM jobs WHERE tenant = ?1
			UNION ALL SELECT sum(length(result)) FROM finished_jobs WHERE tenant = ?1
			UNION ALL SELECT sum(octet_length(key) + size) FROM blobs WHERE tenant = ?1
			UNION ALL SELECT sum(h.bytes - r.position) FROM streams s JOIN stream_heads h USING (stream)
				JOIN stream_records r ON (r.stream, r.partition, r.at_offset) = (h.stream, h.partition, h.first_offset) WHERE s.tenant = ?1
			UNION ALL SELECT sum(octet_length(name) + length(value)) FROM settings WHERE tenant = ?1
			UNION ALL SELECT sum(length(hash) + octet_length(subject) + length(data)) FROM credentials WHERE tenant = ?1
			UNION ALL SELECT sum(length(spec) + length(payload)) FROM schedules WHERE tenant = ?1
			UNION ALL SELECT sum(length(content)) FROM files WHERE tenant = ?1)`, tenant)
}
