package postgres

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/plugins"
)

// lockTenant puts a tenant's uploads, switches and deletions in single file.
const lockTenant = `SELECT FROM kiln.tenants WHERE name = $1 FOR NO KEY UPDATE`

// AddVersion implements [control.VersionStore].
func (s *Store) AddVersion(ctx context.Context, tenant, plugin string, spec []byte, files map[string][]byte) (number int, err error) {
	err = s.send(ctx, func(batch *pgx.Batch) {
		batch.Queue(lockTenant, tenant)
		for digest, content := range files {
			batch.Queue(`INSERT INTO kiln.files VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, tenant, digest, content)
		}
		batch.Queue(`
			WITH plugin AS (
				INSERT INTO kiln.plugins AS p (tenant, name, latest) VALUES ($1, $2, 1)
				ON CONFLICT (tenant, name) DO UPDATE SET latest = p.latest + 1, updated_at = clock_timestamp()
				RETURNING latest
			)
			INSERT INTO kiln.versions (tenant, plugin, number, digests, spec)
			SELECT $1, $2, latest, $3, $4 FROM plugin
			RETURNING number`, tenant, plugin, slices.Collect(maps.Keys(files)), spec,
		).QueryRow(func(row pgx.Row) error { return row.Scan(&number) })
	})
	return number, err
}

// Activate implements [control.VersionStore].
func (s *Store) Activate(ctx context.Context, a control.Activation) error {
	return s.write(ctx, func(tx *transaction) error {
		if _, err := tx.Exec(ctx, lockTenant, a.Tenant); err != nil {
			return err
		}
		var exists bool
		err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM kiln.versions WHERE tenant = $1 AND plugin = $2 AND $3 IN (0, number))`,
			a.Tenant, a.Plugin, a.Number).Scan(&exists)
		if err != nil {
			return err
		}
		if !exists {
			return control.NoVersion(a.Plugin, a.Number)
		}
		schedules, err := lockSchedules(ctx, tx, a.Tenant)
		if err != nil {
			return err
		}
		if err := rules.DeclareSchedules(ctx, schedules, a.Plugin, a.Schedules); err != nil {
			return err
		}
		if err := takeQueues(ctx, tx, a); err != nil {
			return err
		}
		var batch pgx.Batch
		if a.Number == 0 {
			batch.Queue(`DELETE FROM kiln.versions WHERE tenant = $1 AND plugin = $2`, a.Tenant, a.Plugin)
			batch.Queue(deleteLooseFiles, a.Tenant)
		}
		batch.Queue(`
			WITH revision AS (`+nextRevision+`)
			UPDATE kiln.plugins SET active = $3, revision = (SELECT last FROM revision), updated_at = clock_timestamp(),
				previous = CASE WHEN $3 = 0 THEN 0 WHEN $3 = active THEN previous ELSE active END, canary = $4, canary_percent = $5
			WHERE tenant = $1 AND name = $2`, a.Tenant, a.Plugin, a.Number, a.Canary.Number, a.Canary.Percent)
		return tx.SendBatch(ctx, &batch).Close()
	})
}

const deleteLooseFiles = `DELETE FROM kiln.files WHERE tenant = $1 AND digest NOT IN (SELECT unnest(digests) FROM kiln.versions WHERE tenant = $1)`

// PruneVersions implements [control.VersionStore].
func (s *Store) PruneVersions(ctx context.Context, tenant, plugin string, keep int) error {
	return s.send(ctx, func(b *pgx.Batch) {
		b.Queue(lockTenant, tenant)
		b.Queue(`
			DELETE FROM kiln.versions v USING kiln.plugins p
			WHERE (p.tenant, p.name) = ($1, $2) AND (v.tenant, v.plugin) = ($1, $2)
				AND number <= p.latest - $3 AND number NOT IN (p.active, p.previous, p.canary)`, tenant, plugin, keep)
		b.Queue(deleteLooseFiles, tenant)
	})
}

// takeQueues makes the plugin the consumer of the activation's queues, and of no others.
func takeQueues(ctx context.Context, tx querier, a control.Activation) error {
	released, err := collect(ctx, tx, `DELETE FROM kiln.consumers WHERE tenant = $1 AND plugin = $2 RETURNING queue`,
		[]any{a.Tenant, a.Plugin}, func(queue *string) []any { return []any{queue} })
	if err != nil {
		return err
	}
	policies := map[string]driver.Policy{}
	for _, queue := range released {
		policies[queue] = driver.Policy{}
	}
	for queue, policy := range a.Queues {
		var consumer string
		err := tx.QueryRow(ctx, `
			INSERT INTO kiln.consumers AS c VALUES ($1, $2, $3)
			ON CONFLICT (tenant, queue) DO UPDATE SET plugin = c.plugin
			RETURNING plugin`, a.Tenant, queue, a.Plugin).Scan(&consumer)
		if err != nil {
			return err
		}
		if consumer != a.Plugin {
			return control.QueueTaken(queue, consumer)
		}
		policies[queue] = policy
	}
	var batch pgx.Batch
	for _, queue := range slices.Sorted(maps.Keys(policies)) {
		setPolicy(&batch, driver.QueueName{Tenant: a.Tenant, Queue: queue}, policies[queue])
	}
	return tx.SendBatch(ctx, &batch).Close()
}

func versionColumns(v *control.StoredVersion) []any {
	return []any{&v.Tenant, &v.Plugin, &v.Number, &v.Active, &v.Revision, &v.CreatedAt, &v.Spec, &v.Canary.Number, &v.Canary.Percent, &v.CanarySpec}
}

// Versions implements [control.VersionStore].
func (s *Store) Versions(ctx context.Context, tenant, plugin string, from, limit int) ([]control.StoredVersion, error) {
	return readRows(ctx, s, `
		SELECT v.tenant, v.plugin, v.number, v.number = p.active, p.revision, v.created_at, v.spec, p.canary, p.canary_percent, NULL::bytea
		FROM kiln.versions v JOIN kiln.plugins p ON (p.tenant, p.name) = (v.tenant, v.plugin)
		WHERE v.tenant = $1 AND v.plugin = $2 AND v.number <= $3
		ORDER BY v.number DESC LIMIT $4`, []any{tenant, plugin, from, limit}, versionColumns)
}

// Changes implements [control.VersionStore].
func (s *Store) Changes(ctx context.Context, after int64, limit int) ([]control.StoredVersion, error) {
	return readRows(ctx, s, `
		SELECT p.tenant, p.name, p.active, true, p.revision, coalesce(v.created_at, p.updated_at), v.spec, p.canary, p.canary_percent,
			(SELECT spec FROM kiln.versions WHERE (tenant, plugin, number) = (p.tenant, p.name, p.canary))
		FROM kiln.plugins p LEFT JOIN kiln.versions v ON (v.tenant, v.plugin, v.number) = (p.tenant, p.name, p.active)
		WHERE p.revision > $1
		ORDER BY p.revision LIMIT $2`, []any{after, limit}, versionColumns)
}

// Plugins implements [control.VersionStore].
func (s *Store) Plugins(ctx context.Context, tenant, from string, limit int) ([]plugins.Plugin, error) {
	return readRows(ctx, s, `
		SELECT name, previous, canary, canary_percent, active, latest, updated_at FROM kiln.plugins p
		WHERE tenant = $1 AND name >= $2 AND EXISTS (SELECT FROM kiln.versions v WHERE (v.tenant, v.plugin) = (p.tenant, p.name))
		ORDER BY name LIMIT $3`, []any{tenant, from, limit},
		func(p *plugins.Plugin) []any {
			return []any{&p.Name, &p.PreviousVersion, &p.CanaryVersion, &p.CanaryPercent, &p.ActiveVersion, &p.LatestVersion, &p.UpdatedAt}
		})
}

// File implements [control.VersionStore].
func (s *Store) File(ctx context.Context, tenant, digest string) ([]byte, bool, error) {
	found, err := readRows(ctx, s, `SELECT content FROM kiln.files WHERE tenant = $1 AND digest = $2`,
		[]any{tenant, digest}, func(content *[]byte) []any { return []any{content} })
	if len(found) == 0 {
		return nil, false, err
	}
	return found[0], true, err
}
