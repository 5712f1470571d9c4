package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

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
			SELECT sum(octet_length(key) + length(value)) FROM kiln.kv WHERE tenant IN ($1, $1 || '/host')
			UNION ALL SELECT sum(length(id) + coalesce(length(payload), 0) + coalesce(length(envelope), 0) + coalesce(length(checkpoint), 0)) FROM kiln.jobs WHERE tenant = $1
			UNION ALL SELECT sum(length(result)) FROM kiln.finished_jobs WHERE tenant = $1
			UNION ALL SELECT sum(octet_length(key) + size) FROM kiln.blobs WHERE tenant = $1
			UNION ALL SELECT sum(h.bytes - r.position) FROM kiln.streams s JOIN kiln.stream_heads h USING (stream)
				JOIN kiln.stream_records r ON (r.stream, r.partition, r.at_offset) = (h.stream, h.partition, h.first_offset) WHERE s.tenant = $1
			UNION ALL SELECT sum(octet_length(name) + length(value)) FROM kiln.settings WHERE tenant = $1
			UNION ALL SELECT sum(length(hash) + octet_length(subject) + length(data)) FROM kiln.credentials WHERE tenant = $1
			UNION ALL SELECT sum(length(spec) + length(payload)) FROM kiln.schedules WHERE tenant = $1
			UNION ALL SELECT sum(length(content)) FROM kiln.files WHERE tenant = $1
		) parts (bytes)`, tenant)
}
