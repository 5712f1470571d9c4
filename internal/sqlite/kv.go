package sqlite

import (
	"context"
	"database/sql"
	"slices"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// ReadKeys implements [driver.KV].
func (s *Store) ReadKeys(ctx context.Context, tenant string, keys []string, values driver.Values) (entries []driver.Entry, err error) {
	err = s.read(ctx, func(tx *tx) error {
		size := 0
		for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
			entry := driver.Entry{Key: key}
			found, err := tx.get(`
				SELECT iif(?4, value, NULL), version, expires_at FROM kv
				WHERE tenant = ?1 AND key = ?2 AND (expires_at IS NULL OR expires_at > ?3)`,
				[]any{tenant, key, micros(tx.now), values != driver.NoValues}, &entry.Value, &entry.Version, instant{&entry.ExpiresAt})
			if found {
				entries = append(entries, entry)
			}
			if size += len(entry.Value); err != nil || size > int(values) {
				return err
			}
		}
		return nil
	})
	return entries, err
}

// ScanKeys implements [driver.KV].
func (s *Store) ScanKeys(ctx context.Context, tenant string, scan driver.KeyRange, values driver.Values) (entries []driver.Entry, err error) {
	err = s.read(ctx, func(tx *tx) error {
		size := 0
		return tx.each(`
			SELECT key, iif(?7, value, NULL), version, expires_at FROM kv
			WHERE tenant = ?1 AND key >= ?2 AND key < ?3 AND key <> ?4 AND (expires_at IS NULL OR expires_at > ?5)
			ORDER BY key LIMIT ?6`,
			[]any{tenant, max(scan.From, scan.After), scan.To, scan.After, micros(tx.now), scan.Limit, values != driver.NoValues},
			func(rows *sql.Rows) error {
				var entry driver.Entry
				if err := rows.Scan(&entry.Key, &entry.Value, &entry.Version, instant{&entry.ExpiresAt}); err != nil {
					return err
				}
				entries = append(entries, entry)
				if size += len(entry.Value); size > int(values) {
					return errEnough
				}
				return nil
			})
	})
	return entries, err
}

// WriteKey implements [driver.KV].
func (s *Store) WriteKey(ctx context.Context, write driver.KeyWrite) (driver.KeyResult, error) {
	var results []driver.KeyResult
	err := s.writeWeighted(ctx, write.Tenant, group.Weight(1, len(write.Value)), func(tx *tx) (err error) {
		results, err = rules.WriteKeys(ctx, kvTx{tx}, []driver.KeyWrite{write})
		return err
	})
	if err != nil {
		return driver.KeyResult{}, err
	}
	return results[0], nil
}

// kvTx implements [rules.KVTx]. The one writer needs no locks.
type kvTx struct{ *tx }

func (tx kvTx) LockKeys(_ context.Context, keys []driver.Key, versions int) (rules.LockedKeys, error) {
	locked := rules.LockedKeys{Rows: make([]rules.KeyRow, len(keys)), Now: tx.now}
	for i, key := range keys {
		row := &locked.Rows[i]
		row.Key = key
		if _, err := tx.get(`SELECT version, expires_at, iif(length(value) <= ?3, value, NULL) FROM kv WHERE tenant = ?1 AND key = ?2`,
			[]any{key.Tenant, key.Name, rules.MaxNumberBytes}, &row.Version, instant{&row.ExpiresAt}, &row.Value); err != nil {
			return locked, err
		}
	}
	var last int64
	_, err := tx.get(`UPDATE kv_version SET last = last + ? RETURNING last`, []any{versions}, &last)
	for version := last - int64(versions) + 1; version <= last; version++ {
		locked.Versions = append(locked.Versions, version)
	}
	return locked, err
}

func (tx kvTx) StoreKeys(_ context.Context, rows []rules.KeyRow) (err error) {
	for _, row := range rows {
		switch row.Change {
		case rules.KeyPut:
			_, err = tx.exec(`
				INSERT INTO kv (tenant, key, version, expires_at, value) VALUES (?, ?, ?, ?, ?)
				ON CONFLICT DO UPDATE SET version = excluded.version, expires_at = excluded.expires_at, value = excluded.value`,
				row.Tenant, row.Name, row.Version, micros(row.ExpiresAt), blob(row.Value))
		case rules.KeyRetimed:
			_, err = tx.exec(`UPDATE kv SET expires_at = ? WHERE tenant = ? AND key = ?`, micros(row.ExpiresAt), row.Tenant, row.Name)
		case rules.KeyRemoved:
			_, err = tx.exec(`DELETE FROM kv WHERE tenant = ? AND key = ?`, row.Tenant, row.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) sweepKeys(ctx context.Context, limit int) (int, error) {
	return s.sweep(ctx, limit, `DELETE FROM kv WHERE rowid IN (SELECT rowid FROM kv WHERE expires_at <= ?1 LIMIT ?2)`)
}
