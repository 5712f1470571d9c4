package sqlite

import (
	"context"
	"strings"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
)

const selectSettings = `SELECT name, value, key_id, updated_at FROM settings WHERE tenant = ? AND kind = ? `

func settingColumns(s *driver.Setting) []any {
	return []any{&s.Name, &s.Value, &s.KeyID, instant{&s.UpdatedAt}}
}

// ReadSettings implements [driver.Config].
func (s *Store) ReadSettings(ctx context.Context, g driver.SettingGroup, names []string) (all []driver.Setting, err error) {
	err = s.read(ctx, func(tx *tx) error {
		for _, name := range names {
			found, err := collect(tx, selectSettings+`AND name = ?`, []any{g.Tenant, string(g.Kind), name}, settingColumns)
			if err != nil {
				return err
			}
			all = append(all, found...)
		}
		return nil
	})
	return all, err
}

// ScanSettings implements [driver.Config].
func (s *Store) ScanSettings(ctx context.Context, g driver.SettingGroup, scan driver.KeyRange) ([]driver.Setting, error) {
	return readRows(ctx, s, selectSettings+`AND name >= ? AND name < ? AND name <> ? ORDER BY name LIMIT ?`,
		[]any{g.Tenant, string(g.Kind), max(scan.From, scan.After), scan.To, scan.After, scan.Limit}, settingColumns)
}

// PutSettings implements [driver.Config].
func (s *Store) PutSettings(ctx context.Context, g driver.SettingGroup, settings []driver.Setting, most int) error {
	size := 0
	for _, setting := range settings {
		size += len(setting.Value)
	}
	return s.writeWeighted(ctx, g.Tenant, group.Weight(len(settings), size), func(tx *tx) error {
		count := func() (n int, err error) {
			_, err = tx.get(`SELECT count(*) FROM settings WHERE tenant = ? AND kind = ?`, []any{g.Tenant, string(g.Kind)}, &n)
			return n, err
		}
		before, err := count()
		if err != nil {
			return err
		}
		for _, setting := range settings {
			if _, err := tx.exec(`REPLACE INTO settings VALUES (?, ?, ?, ?, ?, ?)`,
				g.Tenant, string(g.Kind), setting.Name, micros(tx.now), setting.KeyID, blob(setting.Value)); err != nil {
				return err
			}
		}
		after, err := count()
		if err != nil {
			return err
		}
		return g.Admit(before, after, most)
	})
}

// changeSetting commits one statement, and reports whether it changed a row.
func (s *Store) changeSetting(ctx context.Context, tenant, statement string, args ...any) (bool, error) {
	var changed int
	err := s.write(ctx, tenant, func(tx *tx) (err error) {
		changed, err = tx.exec(statement, args...)
		return err
	})
	return err == nil && changed > 0, err
}

// DeleteSetting implements [driver.Config].
func (s *Store) DeleteSetting(ctx context.Context, g driver.SettingGroup, name string) (bool, error) {
	return s.changeSetting(ctx, g.Tenant, `DELETE FROM settings WHERE tenant = ? AND kind = ? AND name = ?`, g.Tenant, string(g.Kind), name)
}

// SecretsNotSealedBy implements [driver.Config].
func (s *Store) SecretsNotSealedBy(ctx context.Context, keyID string, after driver.Key, limit int) ([]driver.SealedSecret, error) {
	return readRows(ctx, s, `
		SELECT tenant, name, value, key_id FROM settings
		WHERE kind = 'secret' AND key_id <> ? AND (tenant, name) > (?, ?) ORDER BY tenant, name LIMIT ?`,
		[]any{keyID, after.Tenant, after.Name, limit},
		func(s *driver.SealedSecret) []any { return []any{&s.Tenant, &s.Name, &s.Value, &s.KeyID} })
}

// ResealSecret implements [driver.Config].
func (s *Store) ResealSecret(ctx context.Context, secret driver.SealedSecret, old []byte) (bool, error) {
	return s.changeSetting(ctx, secret.Tenant, `UPDATE settings SET value = ?, key_id = ? WHERE tenant = ? AND kind = 'secret' AND name = ? AND value = ?`,
		secret.Value, secret.KeyID, secret.Tenant, secret.Name, old)
}

// SecretKeyFile implements [driver.Config].
func (s *Store) SecretKeyFile() string {
	if s.lock == nil {
		return ""
	}
	return strings.TrimSuffix(s.lock.Path(), ".lock") + ".key"
}
