package postgres_test

import (
	"testing"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/queue"
)

func TestASweepLeavesAQueueWhoseFirstJobIsBeingCommitted(t *testing.T) {
	ctx, url := t.Context(), testenv.Postgres(t)
	backend := openBackend(t, primitives.Config{Store: url})
	queues := backend.Tenant("a").Queue()
	ok(t, queues.Resume(ctx, "q")) // The queue now has a row, and nothing to keep it.

	// A commit of jobs now waits for this session, after all of its statements have run.
	holder := session(t, url, `
		SELECT pg_advisory_lock(1);
		CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER wait AFTER INSERT ON kiln.jobs DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION wait()`)
	enqueuing := testenv.NewGroup(t)
	enqueuing.Go(func() {
		if _, err := queues.Enqueue(ctx, queue.EnqueueRequest{Queue: "q"}); err != nil {
			t.Error(err)
		}
	})
	eventually(t, "the commit waits", func() (waiting bool) {
		ok(t, holder.QueryRow(ctx, `
			SELECT EXISTS (SELECT FROM pg_locks
				WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`).Scan(&waiting))
		return waiting
	})
	_, err := backend.Maintain(ctx)
	ok(t, err)
	_, err = holder.Exec(ctx, `SELECT pg_advisory_unlock(1)`)
	ok(t, err)
	enqueuing.Wait()

	if got, err := queues.Dequeue(ctx, queue.DequeueRequest{Queue: "q"}); err != nil || len(got.Jobs) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}
