package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// selectSchedules starts a query of the tenant $1's schedules, in which $2 asks for their payloads.
const selectSchedules = `
	SELECT name, plugin, paused, next_at, retry_at, last_at, expires_at, failures, error, spec, CASE WHEN $2::boolean THEN payload END
	FROM kiln.schedules WHERE tenant = $1 AND (expires_at IS NULL OR expires_at > statement_timestamp()) `

func scheduleColumns(r *driver.ScheduleRow) []any {
	return []any{&r.Name, &r.Plugin, &r.Paused, instant{&r.NextAt}, instant{&r.RetryAt}, instant{&r.LastAt}, instant{&r.ExpiresAt},
		&r.Failures, &r.Error, &r.Spec, &r.Payload}
}

// ReadSchedule implements [driver.Schedule].
func (s *Store) ReadSchedule(ctx context.Context, tenant, name string) ([]driver.ScheduleRow, error) {
	return readRows(ctx, s, selectSchedules+`AND name = $3`, []any{tenant, true, name}, scheduleColumns)
}

// ListSchedules implements [driver.Schedule].
func (s *Store) ListSchedules(ctx context.Context, tenant, after string, limit int, failing bool) ([]driver.ScheduleRow, error) {
	return readRows(ctx, s, selectSchedules+`AND name > $3 AND (NOT $5::boolean OR failures > 0 AND NOT paused) ORDER BY name LIMIT $4`,
		[]any{tenant, false, after, limit, failing}, scheduleColumns)
}

// ScheduleBacklog implements [driver.Schedule].
func (s *Store) ScheduleBacklog(ctx context.Context, tenant string) (backlog driver.ScheduleBacklog, err error) {
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`
			SELECT statement_timestamp(), (SELECT ticked_at FROM kiln.schedule_tick WHERE one), count(*), min(next_at)
			FROM kiln.schedules WHERE tenant = $1 AND next_at <= statement_timestamp() AND NOT paused`, tenant).
			Query(each(nil, &backlog.Now, instant{&backlog.LastTick}, &backlog.Due, instant{&backlog.Oldest}))
	})
	return backlog, err
}

// ScheduleAgenda implements [driver.Schedule].
func (s *Store) ScheduleAgenda(ctx context.Context, since time.Time) (agenda driver.ScheduleAgenda, err error) {
	err = s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`
			WITH due AS (
				SELECT tenant, min(wake_at) AS first, count(*) AS schedules FROM kiln.schedules
				WHERE wake_at > $1 AND wake_at <= statement_timestamp() GROUP BY tenant)
			SELECT statement_timestamp(), (SELECT ticked_at FROM kiln.schedule_tick WHERE one),
				ARRAY(SELECT tenant FROM due ORDER BY first), (SELECT coalesce(sum(schedules), 0)::bigint FROM due),
				(SELECT min(wake_at) FROM kiln.schedules WHERE wake_at > statement_timestamp())`, since).
			Query(each(nil, &agenda.Now, instant{&agenda.LastTick}, &agenda.Tenants, &agenda.Schedules, instant{&agenda.Next}))
	})
	return agenda, err
}

// MarkScheduleTick implements [driver.Schedule].
func (s *Store) MarkScheduleTick(ctx context.Context) error {
	_, err := s.change(ctx, `UPDATE kiln.schedule_tick SET ticked_at = clock_timestamp() WHERE one`)
	return err
}

// SweepSchedules implements [driver.Schedule].
func (s *Store) SweepSchedules(ctx context.Context, limit int) (int, error) {
	return s.change(ctx, `
		DELETE FROM kiln.schedules WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM kiln.schedules WHERE expires_at <= statement_timestamp() LIMIT $1 FOR UPDATE SKIP LOCKED))`, limit)
}

// ChangeSchedules implements [driver.Schedule].
func (s *Store) ChangeSchedules(ctx context.Context, tenant string, change func(driver.ScheduleTx) error) error {
	_, err := writeQueue(ctx, s, func(jobs *queueTx) (none struct{}, err error) {
		tx, err := lockSchedules(ctx, jobs.transaction, tenant)
		if err != nil {
			return none, err
		}
		tx.jobs = jobs
		return none, change(tx)
	})
	return err
}

// scheduleTx implements [driver.ScheduleTx].
type scheduleTx struct {
	db     querier
	tenant string
	now    time.Time
	// jobs is nil in a transaction that enqueues nothing.
	jobs *queueTx
}

// lockSchedules comes before any lock on a queue.
func lockSchedules(ctx context.Context, db querier, tenant string) (*scheduleTx, error) {
	tx := &scheduleTx{db: db, tenant: tenant}
	var b pgx.Batch
	b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended('kiln schedules ' || $1::text, 0))`, tenant)
	b.Queue(`SELECT clock_timestamp()`).Query(each(nil, &tx.now))
	return tx, db.SendBatch(ctx, &b).Close()
}

func (tx *scheduleTx) Now() time.Time { return tx.now }

func (tx *scheduleTx) Named(ctx context.Context, names ...string) ([]driver.ScheduleRow, error) {
	return collect(ctx, tx.db, selectSchedules+`AND name = ANY ($3)`, []any{tx.tenant, true, names}, scheduleColumns)
}

func (tx *scheduleTx) DeclaredBy(ctx context.Context, plugin string) ([]string, error) {
	return collect(ctx, tx.db, `SELECT name FROM kiln.schedules WHERE tenant = $1 AND plugin = $2 AND plugin <> ''`,
		[]any{tx.tenant, plugin}, only[string])
}

func (tx *scheduleTx) Awake(ctx context.Context, limit int) ([]driver.ScheduleRow, error) {
	return collect(ctx, tx.db, selectSchedules+`AND next_at <= $3 AND wake_at <= $3 ORDER BY next_at LIMIT $4`,
		[]any{tx.tenant, true, tx.now, limit}, scheduleColumns)
}

func (tx *scheduleTx) Unfinished(ctx context.Context) (count int, err error) {
	err = tx.db.QueryRow(ctx, `SELECT count(*) FROM kiln.schedules WHERE tenant = $1 AND next_at IS NOT NULL`, tx.tenant).Scan(&count)
	return count, err
}

func (tx *scheduleTx) Put(ctx context.Context, rows ...driver.ScheduleRow) error {
	var b pgx.Batch
	for _, r := range rows {
		// An unchanged payload keeps its TOAST rows.
		b.Queue(`
			INSERT INTO kiln.schedules AS s VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, coalesce($13::bytea, ''))
			ON CONFLICT (tenant, name) DO UPDATE SET
				(plugin, paused, wake_at, next_at, retry_at, last_at, expires_at, failures, error, spec) = ($3, $4, $5, $6, $7, $8, $9, $10, $11, $12),
				payload = CASE WHEN s.payload = excluded.payload THEN s.payload ELSE excluded.payload END`,
			tx.tenant, r.Name, r.Plugin, r.Paused, nullable(r.WakeAt()), nullable(r.NextAt), nullable(r.RetryAt), nullable(r.LastAt),
			nullable(r.ExpiresAt), r.Failures, r.Error, r.Spec, r.Payload)
	}
	return tx.db.SendBatch(ctx, &b).Close()
}

func (tx *scheduleTx) Remove(ctx context.Context, names ...string) error {
	_, err := tx.db.Exec(ctx, `DELETE FROM kiln.schedules WHERE tenant = $1 AND name = ANY ($2)`, tx.tenant, names)
	return err
}

func (tx *scheduleTx) Enqueue(ctx context.Context, jobs []driver.NewJob) error {
	_, err := rules.Enqueue(ctx, tx.jobs, jobs)
	return err
}
