package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

// schedules returns the tenant's schedules that meet a condition, whose own parameters start at ?4.
func (tx *tx) schedules(tenant string, payloads bool, condition string, args ...any) ([]driver.ScheduleRow, error) {
	return collect(tx, `
		SELECT name, plugin, paused, next_at, retry_at, last_at, expires_at, failures, error, spec, iif(?2, payload, NULL)
		FROM schedules WHERE tenant = ?1 AND (expires_at IS NULL OR expires_at > ?3) AND `+condition,
		append([]any{tenant, payloads, micros(tx.now)}, args...),
		func(r *driver.ScheduleRow) []any {
			return []any{&r.Name, &r.Plugin, &r.Paused, instant{&r.NextAt}, instant{&r.RetryAt}, instant{&r.LastAt}, instant{&r.ExpiresAt},
				&r.Failures, &r.Error, &r.Spec, &r.Payload}
		})
}

// ReadSchedule implements [driver.Schedule].
func (s *Store) ReadSchedule(ctx context.Context, tenant, name string) (rows []driver.ScheduleRow, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		rows, err = tx.schedules(tenant, true, `name = ?4`, name)
		return err
	})
	return rows, err
}

// ListSchedules implements [driver.Schedule].
func (s *Store) ListSchedules(ctx context.Context, tenant, after string, limit int, failing bool) (rows []driver.ScheduleRow, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		rows, err = tx.schedules(tenant, false, `name > ?4 AND (NOT ?6 OR failures > 0 AND NOT paused) ORDER BY name LIMIT ?5`, after, limit, failing)
		return err
	})
	return rows, err
}

// ScheduleBacklog implements [driver.Schedule].
func (s *Store) ScheduleBacklog(ctx context.Context, tenant string) (backlog driver.ScheduleBacklog, err error) {
	err = s.read(ctx, func(tx *tx) error {
		backlog.Now = tx.now
		_, err := tx.get(`
			SELECT (SELECT ticked_at FROM schedule_tick), count(*), min(next_at)
			FROM schedules WHERE tenant = ? AND next_at <= ? AND NOT paused`,
			[]any{tenant, micros(tx.now)}, instant{&backlog.LastTick}, &backlog.Due, instant{&backlog.Oldest})
		return err
	})
	return backlog, err
}

// ScheduleAgenda implements [driver.Schedule].
func (s *Store) ScheduleAgenda(ctx context.Context, since time.Time) (agenda driver.ScheduleAgenda, err error) {
	type due struct {
		tenant    string
		schedules int
	}
	err = s.read(ctx, func(tx *tx) error {
		agenda = driver.ScheduleAgenda{Now: tx.now}
		found, err := collect(tx, `
			SELECT tenant, count(*) FROM schedules INDEXED BY schedules_wake
			WHERE wake_at > ? AND wake_at <= ? GROUP BY tenant ORDER BY min(wake_at)`,
			[]any{since.UnixMicro(), micros(tx.now)}, func(d *due) []any { return []any{&d.tenant, &d.schedules} })
		if err != nil {
			return err
		}
		for _, d := range found {
			agenda.Tenants = append(agenda.Tenants, d.tenant)
			agenda.Schedules += d.schedules
		}
		_, err = tx.get(`SELECT ticked_at, (SELECT min(wake_at) FROM schedules WHERE wake_at > ?) FROM schedule_tick`,
			[]any{micros(tx.now)}, instant{&agenda.LastTick}, instant{&agenda.Next})
		return err
	})
	return agenda, err
}

// MarkScheduleTick implements [driver.Schedule].
func (s *Store) MarkScheduleTick(ctx context.Context) error {
	return s.write(ctx, "", func(tx *tx) error {
		_, err := tx.exec(`UPDATE schedule_tick SET ticked_at = ?`, micros(tx.now))
		return err
	})
}

// SweepSchedules implements [driver.Schedule].
func (s *Store) SweepSchedules(ctx context.Context, limit int) (int, error) {
	return s.sweep(ctx, limit, `DELETE FROM schedules WHERE rowid IN (SELECT rowid FROM schedules WHERE expires_at <= ?1 LIMIT ?2)`)
}

// scheduleWeight stands for a change of schedules, whose size is not known before it runs.
const scheduleWeight = 16

// ChangeSchedules implements [driver.Schedule].
func (s *Store) ChangeSchedules(ctx context.Context, tenant string, change func(driver.ScheduleTx) error) error {
	_, err := writeQueue(ctx, s, tenant, scheduleWeight, func(jobs *queueTx) (struct{}, error) {
		return struct{}{}, change(scheduleTx{db: jobs.tx, tenant: tenant, jobs: jobs})
	})
	return err
}

// scheduleTx implements [driver.ScheduleTx]. The one writer needs no locks.
type scheduleTx struct {
	db     *tx
	tenant string
	// jobs is nil in a transaction that enqueues nothing.
	jobs *queueTx
}

func (tx scheduleTx) Now() time.Time { return tx.db.now }

func (tx scheduleTx) Named(_ context.Context, names ...string) (all []driver.ScheduleRow, err error) {
	for _, name := range names {
		found, err := tx.db.schedules(tx.tenant, true, `name = ?4`, name)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func (tx scheduleTx) DeclaredBy(_ context.Context, plugin string) ([]string, error) {
	return collect(tx.db, `SELECT name FROM schedules WHERE tenant = ? AND plugin = ? AND plugin <> ''`,
		[]any{tx.tenant, plugin}, func(name *string) []any { return []any{name} })
}

func (tx scheduleTx) Awake(_ context.Context, limit int) ([]driver.ScheduleRow, error) {
	return tx.db.schedules(tx.tenant, true, `next_at <= ?3 AND wake_at <= ?3 ORDER BY next_at LIMIT ?4`, limit)
}

func (tx scheduleTx) Unfinished(context.Context) (count int, err error) {
	_, err = tx.db.get(`SELECT count(*) FROM schedules WHERE tenant = ? AND next_at IS NOT NULL`, []any{tx.tenant}, &count)
	return count, err
}

func (tx scheduleTx) Put(_ context.Context, rows ...driver.ScheduleRow) error {
	for _, r := range rows {
		if _, err := tx.db.exec(`REPLACE INTO schedules VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			tx.tenant, r.Name, r.Plugin, r.Paused, micros(r.WakeAt()), micros(r.NextAt), micros(r.RetryAt), micros(r.LastAt),
			micros(r.ExpiresAt), r.Failures, r.Error, r.Spec, blob(r.Payload)); err != nil {
			return err
		}
	}
	return nil
}

func (tx scheduleTx) Remove(_ context.Context, names ...string) error {
	for _, name := range names {
		if _, err := tx.db.exec(`DELETE FROM schedules WHERE tenant = ? AND name = ?`, tx.tenant, name); err != nil {
			return err
		}
	}
	return nil
}

func (tx scheduleTx) Enqueue(ctx context.Context, jobs []driver.NewJob) error {
	_, err := rules.Enqueue(ctx, tx.jobs, jobs)
	return err
}
