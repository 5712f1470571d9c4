-- +goose Up

-- A poll finds the jobs that have come due since the last one, whatever the number of queues. The index is on an
-- expression, so that the planner can never prefer it for a claim.
CREATE INDEX live_jobs_due ON kiln.live_jobs ((visible_at AT TIME ZONE 'UTC'));
