package postgres

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/control"
)

// SurveyQueues implements [control.SurveyStore].
func (s *Store) SurveyQueues(ctx context.Context, named int) ([]control.QueueSurvey, error) {
	return readRows(ctx, s, `
		WITH counted AS (
			SELECT tenant, queue, `+liveState+` AS state, count(*) AS jobs, min(visible_at) AS oldest FROM kiln.live_jobs l GROUP BY 1, 2, 3
			UNION ALL
			SELECT tenant, queue, state, sum(jobs), NULL FROM kiln.job_tallies GROUP BY 1, 2, 3 HAVING sum(jobs) > 0
		), ranked AS (
			SELECT c.*, q.paused, dense_rank() OVER (PARTITION BY tenant ORDER BY queue) AS place
			FROM counted c LEFT JOIN kiln.queues q USING (tenant, queue)
		)
		SELECT tenant, CASE WHEN place <= $1 THEN queue ELSE '' END,
			coalesce(sum(jobs) FILTER (WHERE state = 'ready'), 0)::bigint,
			coalesce(sum(jobs) FILTER (WHERE state = 'delayed'), 0)::bigint,
			coalesce(sum(jobs) FILTER (WHERE state IN ('leased', 'lapsed')), 0)::bigint,
			coalesce(sum(jobs) FILTER (WHERE state = 'dead'), 0)::bigint,
			coalesce(extract(epoch FROM statement_timestamp() - min(oldest) FILTER (WHERE state = 'ready' AND paused IS NOT TRUE)), 0)::float8
		FROM ranked GROUP BY 1, 2`, []any{named}, (*control.QueueSurvey).Columns)
}

// GroupedStreams implements [control.SurveyStore].
func (s *Store) GroupedStreams(ctx context.Context, after control.StreamName, limit int) ([]control.StreamName, error) {
	return readRows(ctx, s, `
		SELECT tenant, name FROM kiln.streams s
		WHERE (tenant, name) > ($1, $2) AND EXISTS (SELECT FROM kiln.stream_groups WHERE stream = s.stream)
		ORDER BY tenant, name LIMIT $3`,
		[]any{after.Tenant, after.Stream, limit}, func(n *control.StreamName) []any { return []any{&n.Tenant, &n.Stream} })
}

// ScheduleLag implements [control.SurveyStore].
func (s *Store) ScheduleLag(ctx context.Context) (time.Duration, error) {
	microseconds, err := s.number(ctx, `
		SELECT coalesce(extract(epoch FROM now() - min(wake_at)) * 1e6, 0)::bigint FROM kiln.schedules WHERE wake_at <= now()`)
	return time.Duration(microseconds) * time.Microsecond, err
}
