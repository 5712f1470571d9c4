package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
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
			-- Keys, and inbox rows.
			SELECT sum(?2 + octet_length(key) + octet_length(value)) AS bytes
			FROM kv WHERE tenant IN (?1, ?1 || '/host')
			-- A job has a second row, in live_jobs or finished_jobs.
			UNION ALL SELECT sum(2 * ?2 + octet_length(queue) + octet_length(id) + octet_length(kind) + octet_length(concurrency_key)
				+ octet_length(dedup_id) + octet_length(progress) + coalesce(octet_length(payload), 0)
				+ coalesce(octet_length(envelope), 0) + coalesce(octet_length(history), 0) + coalesce(octet_length(checkpoint), 0))
			FROM jobs WHERE tenant = ?1
			UNION ALL SELECT sum(octet_length(result)) FROM finished_jobs WHERE tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(queue) + octet_length(dedup_id) + octet_length(id)) FROM job_dedups WHERE tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(queue)) FROM queues WHERE tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(name) + octet_length(spec) + octet_length(payload)) FROM schedules WHERE tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(key) + octet_length(attributes) + size) FROM blobs WHERE tenant = ?1
			-- Uploads that are under way, and the URLs of native ones.
			UNION ALL SELECT count(*) * ?2 FROM blob_loose WHERE tenant = ?1 AND NOT condemned
			UNION ALL SELECT sum(?2 + octet_length(name) + octet_length(spec)) FROM streams WHERE tenant = ?1
			-- A partition's records are measured by the positions of its first record and its end.
			UNION ALL SELECT sum(?2 * (1 + h.next_offset - h.first_offset) + coalesce(h.bytes - (
				SELECT position FROM stream_records WHERE stream = h.stream AND partition = h.partition AND at_offset = h.first_offset), 0))
			FROM streams s JOIN stream_heads h USING (stream) WHERE s.tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(g.name) + octet_length(g.state))
			FROM streams s JOIN stream_groups g USING (stream) WHERE s.tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(p.group_name) + octet_length(p.consumer))
			FROM streams s JOIN stream_pending p USING (stream) WHERE s.tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(name) + octet_length(value)) FROM settings WHERE tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(hash) + octet_length(id) + octet_length(subject) + octet_length(label) + octet_length(data))
			FROM credentials WHERE tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(policy) + octet_length(subject) + octet_length(state)) FROM budgets WHERE tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(spec)) FROM versions WHERE tenant = ?1
			UNION ALL SELECT sum(?2 + octet_length(content)) FROM files WHERE tenant = ?1
		) parts`, tenant, admission.RowBytes)
}
