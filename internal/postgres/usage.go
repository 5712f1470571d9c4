package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/tenants"
)

// ReportUsage implements [control.UsageStore].
func (s *Store) ReportUsage(ctx context.Context, report control.UsageReport, hour time.Time) (totals []tenants.Usage, err error) {
	type row = tenants.Usage
	rows := report.Rows
	names := column(rows, func(r *row) string { return r.Tenant })
	err = s.send(ctx, func(b *pgx.Batch) {
		b.Queue(`
			WITH fresh AS (
				INSERT INTO kiln.usage_reports AS r VALUES ($1, $2, clock_timestamp())
				ON CONFLICT (reporter) DO UPDATE SET serial = $2, reported_at = excluded.reported_at WHERE r.serial < $2
				RETURNING true
			)
			INSERT INTO kiln.usage AS u
			SELECT * FROM unnest($3::text[], $4::timestamptz[], $5::text[], $6::bigint[], $7::bigint[], $8::bigint[], $9::bigint[], $10::bigint[], $11::bigint[])
			WHERE EXISTS (SELECT FROM fresh)
			ON CONFLICT (tenant, hour, plugin) DO UPDATE SET calls = u.calls + excluded.calls, failures = u.failures + excluded.failures,
				cpu = u.cpu + excluded.cpu, compile = u.compile + excluded.compile, egress_bytes = u.egress_bytes + excluded.egress_bytes,
				stored_bytes = greatest(u.stored_bytes, excluded.stored_bytes)`,
			report.Reporter, report.Serial, names,
			column(rows, func(r *row) time.Time { return r.Hour }),
			column(rows, func(r *row) string { return r.Plugin }),
			column(rows, func(r *row) int64 { return r.Calls }),
			column(rows, func(r *row) int64 { return r.Failures }),
			column(rows, func(r *row) int64 { return int64(r.CPU) }),
			column(rows, func(r *row) int64 { return int64(r.Compile) }),
			column(rows, func(r *row) int64 { return r.EgressBytes }),
			column(rows, func(r *row) int64 { return r.StoredBytes }))
		b.Queue(`SELECT tenant, hour, sum(cpu)::bigint, sum(compile)::bigint FROM kiln.usage WHERE tenant = ANY ($1) AND hour = $2 GROUP BY tenant, hour`, names, hour).
			Query(into(&totals, func(r *row) []any { return []any{&r.Tenant, &r.Hour, (*int64)(&r.CPU), (*int64)(&r.Compile)} }))
		reportActivity(b, report)
		if report.Serial <= 1 {
			b.Queue(`DELETE FROM kiln.usage_reports WHERE reported_at < statement_timestamp() - interval '30 days'`)
		}
	})
	return totals, err
}

// Usage implements [control.UsageStore].
func (s *Store) Usage(ctx context.Context, f control.UsageFilter) ([]tenants.Usage, error) {
	return readRows(ctx, s, `
		SELECT tenant, hour, plugin, calls, failures, cpu, compile, egress_bytes, stored_bytes FROM kiln.usage
		WHERE (tenant, hour, plugin) >= ($1, $2, $3) AND tenant <= coalesce(nullif($4, ''), '~') AND hour >= $5 AND hour < $6
		ORDER BY tenant, hour, plugin LIMIT $7`, []any{f.First.Tenant, f.First.Hour, f.First.Plugin, f.Tenant, f.From, f.To, f.Limit},
		func(u *tenants.Usage) []any {
			return []any{&u.Tenant, &u.Hour, &u.Plugin, &u.Calls, &u.Failures, (*int64)(&u.CPU), (*int64)(&u.Compile), &u.EgressBytes, &u.StoredBytes}
		})
}

func (s *Store) number(ctx context.Context, query string, args ...any) (number int64, err error) {
	err = s.read(ctx, func(db querier) error { return db.QueryRow(ctx, query, args...).Scan(&number) })
	return number, err
}

// QueueDepth implements [control.UsageStore].
func (s *Store) QueueDepth(ctx context.Context, tenant string) (int64, error) {
	return s.number(ctx, `SELECT count(*) FROM kiln.live_jobs WHERE tenant = $1`, tenant)
}

// StoredBytes implements [control.UsageStore]. A value's length is in its row, so no value is read.
func (s *Store) StoredBytes(ctx context.Context, tenant string) (int64, error) {
	return s.number(ctx, `
		SELECT coalesce(sum(bytes), 0)::bigint FROM (
			-- Keys, and inbox rows.
			SELECT sum($2::bigint + octet_length(key) + octet_length(value)) AS bytes
			FROM kiln.kv WHERE tenant IN ($1, $1 || '/host')
			-- A job has a second row, in live_jobs or finished_jobs.
			UNION ALL SELECT sum(2 * $2::bigint + octet_length(queue) + octet_length(id) + octet_length(kind) + octet_length(concurrency_key)
				+ octet_length(dedup_id) + octet_length(progress) + coalesce(octet_length(payload), 0)
				+ coalesce(octet_length(envelope), 0) + coalesce(octet_length(history), 0) + coalesce(octet_length(checkpoint), 0))
			FROM kiln.jobs WHERE tenant = $1
			UNION ALL SELECT sum(octet_length(result)) FROM kiln.finished_jobs WHERE tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(queue) + octet_length(dedup_id) + octet_length(id)) FROM kiln.job_dedups WHERE tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(queue)) FROM kiln.queues WHERE tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(name) + octet_length(spec) + octet_length(payload)) FROM kiln.schedules WHERE tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(key) + octet_length(attributes) + size) FROM kiln.blobs WHERE tenant = $1
			-- Uploads that are under way, and the URLs of native ones.
			UNION ALL SELECT count(*) * $2::bigint FROM kiln.blob_loose WHERE tenant = $1 AND NOT condemned
			UNION ALL SELECT sum($2::bigint + octet_length(name) + octet_length(spec)) FROM kiln.streams WHERE tenant = $1
			-- A partition's records are measured by the positions of its first record and its end.
			UNION ALL SELECT sum($2::bigint * (1 + h.next_offset - h.first_offset) + coalesce(h.bytes - (
				SELECT position FROM kiln.stream_records WHERE stream = h.stream AND partition = h.partition AND at_offset = h.first_offset), 0))
			FROM kiln.streams s JOIN kiln.stream_heads h USING (stream) WHERE s.tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(g.name) + octet_length(g.state))
			FROM kiln.streams s JOIN kiln.stream_groups g USING (stream) WHERE s.tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(p.group_name) + octet_length(p.consumer))
			FROM kiln.streams s JOIN kiln.stream_pending p USING (stream) WHERE s.tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(name) + octet_length(value)) FROM kiln.settings WHERE tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(hash) + octet_length(id) + octet_length(subject) + octet_length(label) + octet_length(data))
			FROM kiln.credentials WHERE tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(policy) + octet_length(subject) + octet_length(state)) FROM kiln.budgets WHERE tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(spec)) FROM kiln.versions WHERE tenant = $1
			UNION ALL SELECT sum($2::bigint + octet_length(content)) FROM kiln.files WHERE tenant = $1
		) parts`, tenant, admission.RowBytes)
}
