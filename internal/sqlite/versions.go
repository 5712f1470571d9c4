package sqlite

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/group"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/plugins"
)

// AddVersion implements [control.VersionStore].
func (s *Store) AddVersion(ctx context.Context, tenant, plugin string, spec []byte, files map[string][]byte) (number int, err error) {
	digests, err := json.Marshal(slices.Collect(maps.Keys(files)))
	if err != nil {
		return 0, err
	}
	bytes := 0
	for _, content := range files {
		bytes += len(content)
	}
	err = s.writeWeighted(ctx, tenant, group.Weight(len(files), bytes), func(tx *tx) error {
		for digest, content := range files {
			if _, err := tx.exec(`INSERT INTO files VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, tenant, digest, blob(content)); err != nil {
				return err
			}
		}
		_, err := tx.get(`
			INSERT INTO plugins (tenant, name, latest, updated_at) VALUES (?, ?, 1, ?)
			ON CONFLICT DO UPDATE SET latest = latest + 1, updated_at = excluded.updated_at
			RETURNING latest`, []any{tenant, plugin, micros(tx.now)}, &number)
		if err != nil {
			return err
		}
		_, err = tx.exec(`INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)`, tenant, plugin, number, micros(tx.now), string(digests), spec)
		return err
	})
	return number, err
}

// Activate implements [control.VersionStore].
func (s *Store) Activate(ctx context.Context, a control.Activation) error {
	return s.write(ctx, a.Tenant, func(tx *tx) error {
		exists, err := tx.get(`SELECT 1 FROM versions WHERE tenant = ? AND plugin = ? AND ? IN (0, number) LIMIT 1`,
			[]any{a.Tenant, a.Plugin, a.Number}, new(int))
		if err != nil {
			return err
		}
		if !exists {
			return control.NoVersion(a.Plugin, a.Number)
		}
		if err := rules.DeclareSchedules(ctx, scheduleTx{db: tx, tenant: a.Tenant}, a.Plugin, a.Schedules); err != nil {
			return err
		}
		if err := tx.takeQueues(a); err != nil {
			return err
		}
		if a.Number == 0 {
			if err := tx.deleteVersions(`DELETE FROM versions WHERE tenant = ? AND plugin = ?`, a.Tenant, a.Plugin); err != nil {
				return err
			}
		}
		if _, err := tx.exec(`UPDATE plugin_revision SET last = last + 1`); err != nil {
			return err
		}
		_, err = tx.exec(`
			UPDATE plugins SET active = ?1, revision = (SELECT last FROM plugin_revision), updated_at = ?2,
				previous = CASE WHEN ?1 = 0 THEN 0 WHEN ?1 = active THEN previous ELSE active END, canary = ?5, canary_percent = ?6
			WHERE tenant = ?3 AND name = ?4`, a.Number, micros(tx.now), a.Tenant, a.Plugin, a.Canary.Number, a.Canary.Percent)
		return err
	})
}

// PruneVersions implements [control.VersionStore].
func (s *Store) PruneVersions(ctx context.Context, tenant, plugin string, keep int) error {
	return s.write(ctx, tenant, func(tx *tx) error {
		return tx.deleteVersions(`
			DELETE FROM versions WHERE tenant = ?1 AND plugin = ?2 AND EXISTS (
				SELECT 1 FROM plugins WHERE (tenant, name) = (?1, ?2) AND number <= latest - ?3 AND number NOT IN (active, previous, canary))`, tenant, plugin, keep)
	})
}

// deleteVersions runs a statement whose first parameter is the tenant, and then deletes the files that it left loose.
func (tx *tx) deleteVersions(statement, tenant string, more ...any) error {
	if _, err := tx.exec(statement, append([]any{tenant}, more...)...); err != nil {
		return err
	}
	_, err := tx.exec(`
		DELETE FROM files
		WHERE tenant = ?1 AND digest NOT IN (SELECT value FROM versions, json_each(digests) WHERE tenant = ?1)`, tenant)
	return err
}

// takeQueues makes the plugin the consumer of the activation's queues, and of no others.
func (tx *tx) takeQueues(a control.Activation) error {
	released, err := collect(tx, `DELETE FROM consumers WHERE tenant = ? AND plugin = ? RETURNING queue`,
		[]any{a.Tenant, a.Plugin}, func(queue *string) []any { return []any{queue} })
	if err != nil {
		return err
	}
	for _, queue := range released {
		if err := tx.setPolicy(a.Tenant, queue, driver.Policy{}); err != nil {
			return err
		}
	}
	for queue, policy := range a.Queues {
		var consumer string
		_, err := tx.get(`INSERT INTO consumers VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET plugin = plugin RETURNING plugin`,
			[]any{a.Tenant, queue, a.Plugin}, &consumer)
		if err != nil {
			return err
		}
		if consumer != a.Plugin {
			return control.QueueTaken(queue, consumer)
		}
		if err := tx.setPolicy(a.Tenant, queue, policy); err != nil {
			return err
		}
	}
	return nil
}

func versionColumns(v *control.StoredVersion) []any {
	return []any{&v.Tenant, &v.Plugin, &v.Number, &v.Active, &v.Revision, instant{&v.CreatedAt}, &v.Spec, &v.Canary.Number, &v.Canary.Percent, &v.CanarySpec}
}

// Versions implements [control.VersionStore].
func (s *Store) Versions(ctx context.Context, tenant, plugin string, from, limit int) ([]control.StoredVersion, error) {
	return readRows(ctx, s, `
		SELECT v.tenant, v.plugin, v.number, v.number = p.active, p.revision, v.created_at, v.spec, p.canary, p.canary_percent, NULL
		FROM versions v JOIN plugins p ON (p.tenant, p.name) = (v.tenant, v.plugin)
		WHERE v.tenant = ? AND v.plugin = ? AND v.number <= ?
		ORDER BY v.number DESC LIMIT ?`, []any{tenant, plugin, from, limit}, versionColumns)
}

// Changes implements [control.VersionStore].
func (s *Store) Changes(ctx context.Context, after int64, limit int) ([]control.StoredVersion, error) {
	return readRows(ctx, s, `
		SELECT p.tenant, p.name, p.active, true, p.revision, v.created_at, v.spec, p.canary, p.canary_percent,
			(SELECT spec FROM versions WHERE (tenant, plugin, number) = (p.tenant, p.name, p.canary))
		FROM plugins p LEFT JOIN versions v ON (v.tenant, v.plugin, v.number) = (p.tenant, p.name, p.active)
		WHERE p.revision > ?
		ORDER BY p.revision LIMIT ?`, []any{after, limit}, versionColumns)
}

// Plugins implements [control.VersionStore].
func (s *Store) Plugins(ctx context.Context, tenant, from string, limit int) ([]plugins.Plugin, error) {
	return readRows(ctx, s, `
		SELECT name, previous, canary, canary_percent, active, latest, updated_at FROM plugins p
		WHERE tenant = ? AND name >= ? AND EXISTS (SELECT 1 FROM versions v WHERE (v.tenant, v.plugin) = (p.tenant, p.name))
		ORDER BY name LIMIT ?`, []any{tenant, from, limit},
		func(p *plugins.Plugin) []any {
			return []any{&p.Name, &p.PreviousVersion, &p.CanaryVersion, &p.CanaryPercent, &p.ActiveVersion, &p.LatestVersion, instant{&p.UpdatedAt}}
		})
}

// File implements [control.VersionStore].
func (s *Store) File(ctx context.Context, tenant, digest string) (content []byte, found bool, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		found, err = tx.get(`SELECT content FROM files WHERE tenant = ? AND digest = ?`, []any{tenant, digest}, &content)
		return err
	})
	return content, found, err
}
