package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
)

const selectSettings = `SELECT name, value, key_id, updated_at FROM kiln.settings WHERE tenant = $1 AND kind = $2 `

func settingColumns(s *driver.Setting) []any { return []any{&s.Name, &s.Value, &s.KeyID, &s.UpdatedAt} }

// ReadSettings implements [driver.Config].
func (s *Store) ReadSettings(ctx context.Context, g driver.SettingGroup, names []string) ([]driver.Setting, error) {
	return readRows(ctx, s, selectSettings+`AND name = ANY ($3)`, []any{g.Tenant, g.Kind, names}, settingColumns)
}

// ScanSettings implements [driver.Config].
func (s *Store) ScanSettings(ctx context.Context, g driver.SettingGroup, scan driver.KeyRange) ([]driver.Setting, error) {
	return readRows(ctx, s, selectSettings+`AND name >= $3 AND name < $4 AND name > $5 ORDER BY name LIMIT $6`,
		[]any{g.Tenant, g.Kind, scan.From, scan.To, scan.After, scan.Limit}, settingColumns)
}

// PutSettings implements [driver.Config].
func (s *Store) PutSettings(ctx context.Context, g driver.SettingGroup, settings []driver.Setting, most int) error {
	const count = `SELECT count(*) FROM kiln.settings WHERE tenant = $1 AND kind = $2`
	return s.write(ctx, func(tx *transaction) error {
		var before, after int
		var b pgx.Batch
		b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended('kiln settings ' || $1::text, 0))`, g.Tenant)
		b.Queue(count, g.Tenant, g.Kind).Query(each(nil, &before))
		b.Queue(`
			INSERT INTO kiln.settings
			SELECT $1, $2, name, clock_timestamp(), key_id, coalesce(value, '') FROM unnest($3::text[], $4::text[], $5::bytea[]) AS n (name, key_id, value)
			ON CONFLICT (tenant, kind, name) DO UPDATE SET updated_at = excluded.updated_at, key_id = excluded.key_id, value = excluded.value`,
			g.Tenant, g.Kind,
			column(settings, func(s *driver.Setting) string { return s.Name }),
			column(settings, func(s *driver.Setting) string { return s.KeyID }),
			column(settings, func(s *driver.Setting) []byte { return s.Value }))
		b.Queue(count, g.Tenant, g.Kind).Query(each(nil, &after))
		if err := tx.SendBatch(ctx, &b).Close(); err != nil {
			return err
		}
		return g.Admit(before, after, most)
	})
}

// DeleteSetting implements [driver.Config].
func (s *Store) DeleteSetting(ctx context.Context, g driver.SettingGroup, name string) (bool, error) {
	deleted, err := s.change(ctx, `DELETE FROM kiln.settings WHERE tenant = $1 AND kind = $2 AND name = $3`, g.Tenant, g.Kind, name)
	return deleted > 0, err
}

// SecretsNotSealedBy implements [driver.Config].
func (s *Store) SecretsNotSealedBy(ctx context.Context, keyID string, after driver.Key, limit int) ([]driver.SealedSecret, error) {
	return readRows(ctx, s, `
		SELECT tenant, name, value, key_id FROM kiln.settings
		WHERE kind = 'secret' AND key_id <> $1 AND (tenant, name) > ($2, $3) ORDER BY tenant, name LIMIT $4`,
		[]any{keyID, after.Tenant, after.Name, limit},
		func(s *driver.SealedSecret) []any { return []any{&s.Tenant, &s.Name, &s.Value, &s.KeyID} })
}

// ResealSecret implements [driver.Config].
func (s *Store) ResealSecret(ctx context.Context, secret driver.SealedSecret, old []byte) (bool, error) {
	changed, err := s.change(ctx, `UPDATE kiln.settings SET value = $3, key_id = $4 WHERE tenant = $1 AND kind = 'secret' AND name = $2 AND value = $5`,
		secret.Tenant, secret.Name, secret.Value, secret.KeyID, old)
	return changed > 0, err
}

// SecretKeyFile implements [driver.Config]. Hosts share no folder, so the operator gives each the key.
func (s *Store) SecretKeyFile() string { return "" }
