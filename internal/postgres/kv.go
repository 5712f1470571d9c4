package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// selectEntries wraps a query of rows of kiln.kv, in which $1 is the bytes of values wanted. Values
// past those bytes are never fetched from their TOAST table.
func selectEntries(rows string) string {
	return `
		SELECT key, CASE WHEN $1::bigint > 0 THEN value END, version, expires_at
		FROM (SELECT *, sum(length(value)) OVER (ORDER BY key) - length(value) AS before FROM (` + rows + `) found) counted
		WHERE $1 = 0 OR before <= $1
		ORDER BY key`
}

func entryColumns(e *driver.Entry) []any {
	return []any{&e.Key, &e.Value, &e.Version, instant{&e.ExpiresAt}}
}

// ReadKeys implements [driver.KV].
func (s *Store) ReadKeys(ctx context.Context, tenant string, keys []string, values driver.Values) (entries []driver.Entry, err error) {
	if len(keys) == 1 && values != driver.NoValues {
		switch entry, err := s.readShared(ctx, driver.Key{Tenant: tenant, Name: keys[0]}); {
		case err != nil || !entry.found:
			return nil, err
		case !entry.large:
			return []driver.Entry{entry.Entry}, nil
		}
	}
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(selectEntries(`
			SELECT kv.* FROM unnest($3::text[]) AS wanted,
				LATERAL (SELECT * FROM kiln.kv WHERE tenant = $2 AND key = wanted LIMIT 1) kv
			WHERE expires_at IS NULL OR expires_at > statement_timestamp()`),
			int64(values), tenant, slices.Compact(slices.Sorted(slices.Values(keys)))).Query(into(&entries, entryColumns))
	})
	return entries, err
}

// ScanKeys implements [driver.KV].
func (s *Store) ScanKeys(ctx context.Context, tenant string, scan driver.KeyRange, values driver.Values) (entries []driver.Entry, err error) {
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(selectEntries(`
			SELECT * FROM kiln.kv
			WHERE tenant = $2 AND key >= $3 AND key < $4 AND key > $5 AND (expires_at IS NULL OR expires_at > statement_timestamp())
			ORDER BY key LIMIT $6`),
			int64(values), tenant, scan.From, scan.To, scan.After, scan.Limit).Query(into(&entries, entryColumns))
	})
	return entries, err
}

// WriteKey implements [driver.KV].
func (s *Store) WriteKey(ctx context.Context, write driver.KeyWrite) (driver.KeyResult, error) {
	results, err := s.keyWrites.commit(ctx, write.Tenant, []driver.KeyWrite{write}, func(w *driver.KeyWrite) *[]byte { return &w.Value })
	if err != nil {
		return driver.KeyResult{}, err
	}
	return results[0], nil
}

func (s *Store) commitKeyWrites(ctx context.Context, writes []driver.KeyWrite) (results []driver.KeyResult, err error) {
	err = s.write(ctx, func(tx *transaction) (err error) {
		results, err = rules.WriteKeys(ctx, kvTx{tx}, writes)
		return err
	})
	return results, err
}

// kvTx implements [rules.KVTx].
type kvTx struct{ *transaction }

// LockKeys gives an absent key a placeholder row, of version 0, because there is otherwise nothing
// to lock. StoreKeys replaces or deletes it. A conflict locks the row even though nothing is updated.
func (tx kvTx) LockKeys(ctx context.Context, keys []driver.Key, versions int) (locked rules.LockedKeys, err error) {
	tenants, names := keyColumns(keys)
	var b pgx.Batch
	b.Queue(`
		INSERT INTO kiln.kv (tenant, key, version, value)
		SELECT tenant, key, 0, '' FROM unnest($1::text[], $2::text[]) AS k (tenant, key)
		ON CONFLICT (tenant, key) DO UPDATE SET version = 0 WHERE false`, tenants, names)
	b.Queue(`
		SELECT k.tenant, k.key, kv.version, kv.expires_at, CASE WHEN length(kv.value) <= $3 THEN kv.value END
		FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS k (tenant, key, place),
			LATERAL (SELECT * FROM kiln.kv WHERE tenant = k.tenant AND key = k.key LIMIT 1) kv
		ORDER BY k.place`, tenants, names, rules.MaxNumberBytes).
		Query(into(&locked.Rows, func(r *rules.KeyRow) []any {
			return []any{&r.Tenant, &r.Name, &r.Version, instant{&r.ExpiresAt}, &r.Value}
		}))
	b.Queue(`SELECT clock_timestamp(), ARRAY(SELECT nextval('kiln.kv_versions') FROM generate_series(1, $1::integer))`, versions).
		QueryRow(func(row pgx.Row) error { return row.Scan(&locked.Now, &locked.Versions) })
	err = tx.SendBatch(ctx, &b).Close()
	return locked, err
}

func (tx kvTx) StoreKeys(_ context.Context, rows []rules.KeyRow) error {
	var b pgx.Batch
	var put []rules.KeyRow
	for _, row := range rows {
		switch row.Change {
		case rules.KeyPut:
			put = append(put, row)
		case rules.KeyRetimed:
			b.Queue(`UPDATE kiln.kv SET expires_at = $3 WHERE tenant = $1 AND key = $2`, row.Tenant, row.Name, nullable(row.ExpiresAt))
		case rules.KeyRemoved:
			b.Queue(`DELETE FROM kiln.kv WHERE tenant = $1 AND key = $2`, row.Tenant, row.Name)
		}
	}
	if len(put) > 0 {
		b.Queue(`
			INSERT INTO kiln.kv (tenant, key, version, expires_at, value)
			SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[], $4::timestamptz[], $5::bytea[])
			ON CONFLICT (tenant, key) DO UPDATE SET version = excluded.version, expires_at = excluded.expires_at, value = excluded.value`,
			column(put, func(r *rules.KeyRow) string { return r.Tenant }),
			column(put, func(r *rules.KeyRow) string { return r.Name }),
			column(put, func(r *rules.KeyRow) int64 { return r.Version }),
			column(put, func(r *rules.KeyRow) pgtype.Timestamptz { return nullable(r.ExpiresAt) }),
			column(put, func(r *rules.KeyRow) []byte { return r.Value }))
	}
	tx.later(&b)
	return nil
}

func (s *Store) sweepKeys(ctx context.Context, limit int) (int, error) {
	return s.change(ctx, `
		DELETE FROM kiln.kv WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.kv WHERE expires_at <= statement_timestamp() LIMIT $1 FOR UPDATE SKIP LOCKED))`, limit)
}
