package sqlite

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/control"
)

// SurveyQueues implements [control.SurveyStore]. It reads live jobs from their indexes alone.
func (s *Store) SurveyQueues(ctx context.Context, named int) (queues []control.QueueSurvey, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		queues, err = collect(tx, `
			WITH counted (tenant, queue, ready, delayed, leased, dead, oldest) AS (
				SELECT tenant, queue, sum(visible_at <= ?1), sum(visible_at > ?1), 0, 0, min(visible_at)
				FROM live_jobs WHERE lease_until IS NULL GROUP BY 1, 2
				UNION ALL
				SELECT tenant, queue, 0, 0, count(*), 0, ?1 FROM live_jobs WHERE lease_until IS NOT NULL GROUP BY 1, 2
				UNION ALL
				SELECT tenant, queue, 0, 0, 0, iif(state = 'dead', jobs, 0), ?1 FROM job_tallies WHERE jobs > 0
			), ranked AS (
				SELECT c.*, q.paused, dense_rank() OVER (PARTITION BY tenant ORDER BY queue) AS place
				FROM counted c LEFT JOIN queues q USING (tenant, queue)
			)
			SELECT tenant, iif(place <= ?2, queue, ''), sum(ready), sum(delayed), sum(leased), sum(dead),
				max(max(iif(paused, 0, ?1 - oldest)), 0) / 1e6
			FROM ranked GROUP BY 1, 2`, []any{micros(tx.now), named}, (*control.QueueSurvey).Columns)
		return err
	})
	return queues, err
}

// GroupedStreams implements [control.SurveyStore].
func (s *Store) GroupedStreams(ctx context.Context, after control.StreamName, limit int) ([]control.StreamName, error) {
	return readRows(ctx, s, `
		SELECT tenant, name FROM streams s
		WHERE (tenant, name) > (?, ?) AND EXISTS (SELECT 1 FROM stream_groups WHERE stream = s.stream)
		ORDER BY tenant, name LIMIT ?`,
		[]any{after.Tenant, after.Stream, limit}, func(n *control.StreamName) []any { return []any{&n.Tenant, &n.Stream} })
}

// ScheduleLag implements [control.SurveyStore].
func (s *Store) ScheduleLag(ctx context.Context) (time.Duration, error) {
	var microseconds int64
	err := s.read(ctx, func(tx *tx) error {
		_, err := tx.get(`SELECT coalesce(?1 - min(wake_at), 0) FROM schedules WHERE wake_at <= ?1`, []any{micros(tx.now)}, &microseconds)
		return err
	})
	return time.Duration(microseconds) * time.Microsecond, err
}
