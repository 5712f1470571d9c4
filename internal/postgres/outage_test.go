package postgres_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/stream"
)

type lineCounter struct{ atomic.Int32 }

func (c *lineCounter) Write(p []byte) (int, error) {
	c.Add(1)
	return len(p), nil
}

func TestListeningResumesAfterARestartWithAFewLogLines(t *testing.T) {
	server := testenv.NewPostgres(t)
	var lines lineCounter
	listener := openBackend(t, primitives.Config{Store: server.URL(), Logger: slog.New(slog.NewTextHandler(&lines, nil))})
	sender := openBackend(t, primitives.Config{Store: server.URL()})
	var heard atomic.Value
	defer listener.Store().Listen("test", func(payload string) { heard.Store(payload) }, nil)()
	hears := func(payload string) {
		eventually(t, "a signal arrives", func() bool {
			sender.Store().Notify("test", payload)
			return heard.Load() == payload
		})
	}
	hears("before")

	server.Stop()
	for range 50 {
		if _, err := listener.Tenant("a").KV().Get(t.Context(), "k"); !errors.Is(err, fault.Unavailable) {
			t.Fatalf("got %v", err)
		}
		time.Sleep(10 * time.Millisecond)
	}
	server.Start()
	hears("after")
	if n := lines.Load(); n == 0 || n > 4 {
		t.Errorf("the outage made %d log lines", n)
	}
}

func TestADeadlineDuringCommitIsUncertain(t *testing.T) {
	url := testenv.Postgres(t)
	tenant := openBackend(t, primitives.Config{Store: url}).Tenant("a")
	// A deferred trigger runs inside COMMIT, and this one waits there for the session's lock.
	holder := session(t, url, `
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER stall AFTER INSERT ON kiln.kv INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION stall();
		SELECT pg_advisory_lock(7)`)
	ctx, expire := context.WithCancelCause(t.Context())
	answer := make(chan error)
	go func() {
		_, err := tenant.KV().Set(ctx, kv.SetRequest{Key: "k"})
		answer <- err
	}()
	eventually(t, "the commit waits", func() (waiting bool) {
		ok(t, holder.QueryRow(t.Context(), `
			SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`).Scan(&waiting))
		return waiting
	})
	expire(context.DeadlineExceeded)
	if err := <-answer; !errors.Is(err, fault.Uncertain) {
		t.Errorf("got %v", err)
	}
	ok(t, holder.Close(t.Context()))
	eventually(t, "the commit takes effect after all", func() bool {
		found, err := tenant.KV().Exists(t.Context(), "k")
		return err == nil && found.Exists
	})
}

func TestACallerThatGivesUpCostsNoConnection(t *testing.T) {
	eventually(t, "a trial ends within the statement's grace", func() bool { return giveUpDuringAStatement(t) })
}

// giveUpDuringAStatement reports false, and checks nothing, if the machine was so busy that the statement outlasted
// the second of grace that the store gives it.
func giveUpDuringAStatement(t *testing.T) (conclusive bool) {
	url := testenv.Postgres(t)
	streams := openBackend(t, primitives.Config{Store: url}).Tenant("a").Stream()
	group := stream.GroupName{Stream: "s", Group: "g"}
	_, err := streams.Create(t.Context(), stream.CreateRequest{Stream: "s"})
	ok(t, err)
	_, err = streams.CreateGroup(t.Context(), stream.CreateGroupRequest{GroupName: group})
	ok(t, err)
	holder, observer := session(t, url, "BEGIN; SELECT FROM kiln.stream_groups FOR UPDATE"), session(t, url, "")
	ctx, giveUp := context.WithCancel(t.Context())
	answer := make(chan error, 1)
	go func() {
		_, err := streams.Join(ctx, stream.JoinRequest{Member: stream.Member{GroupName: group, Member: "m"}})
		answer <- err
	}()
	var pid int
	eventually(t, "the join waits", func() bool {
		return observer.QueryRow(t.Context(), `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan(&pid) == nil
	})
	gaveUp := time.Now()
	giveUp()
	_, err = holder.Exec(t.Context(), "SELECT pg_sleep(0.02); COMMIT")
	ok(t, err)
	err = <-answer
	if time.Since(gaveUp) >= time.Second {
		return false
	}
	if err == nil {
		t.Error("a join that was given up was committed")
	}
	// The query has no row if the connection has closed.
	eventually(t, "its connection is idle", func() (idle bool) {
		ok(t, observer.QueryRow(t.Context(), `SELECT state = 'idle' FROM pg_stat_activity WHERE pid = $1`, pid).Scan(&idle))
		return idle
	})
	return true
}

// rowsRead returns how many index entries and table rows of the queue's tables work reads. The server
// publishes a connection's counts when it closes.
func rowsRead(t *testing.T, url string, work func(*queue.Handle)) int {
	observer := session(t, url, "")
	count := func() (n int) {
		eventually(t, "the connections have closed", func() (closed bool) {
			ok(t, observer.QueryRow(t.Context(), `
				SELECT count(*) = 0 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'kiln'`).Scan(&closed))
			return closed
		})
		ok(t, observer.QueryRow(t.Context(), `
			SELECT (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname LIKE '%jobs')
				+ (SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE relname LIKE '%jobs')`).Scan(&n))
		return n
	}
	before := count()
	backend := openBackend(t, primitives.Config{Store: url})
	work(backend.Tenant("a").Queue())
	ok(t, backend.Close())
	return count() - before
}

func TestCostsDoNotGrowWithFinishedJobsOrAnOldTransaction(t *testing.T) {
	const jobs, batch = 10_000, 100
	ctx, url := t.Context(), testenv.Postgres(t)
	ok(t, openBackend(t, primitives.Config{Store: url}).Close())
	holdSnapshot(t, url)
	rowsRead(t, url, func(q *queue.Handle) {
		for range jobs / 1000 {
			_, err := q.EnqueueMany(ctx, slices.Repeat([]queue.EnqueueRequest{{Queue: "q"}}, 1000))
			ok(t, err)
		}
	})
	drain := rowsRead(t, url, func(q *queue.Handle) {
		for range jobs / batch {
			claimed, err := q.Dequeue(ctx, queue.DequeueRequest{Queue: "q", Max: batch})
			ok(t, err)
			var acks []queue.Settlement
			for _, job := range claimed.Jobs {
				acks = append(acks, queue.Settlement{Receipt: job.Receipt, Outcome: queue.Ack})
			}
			_, err = q.Settle(ctx, acks)
			ok(t, err)
		}
	})
	// Claims that each walked past the dead rows would read jobs/batch/2 = 50 entries a job for that alone.
	if drain < jobs || drain > 30*jobs {
		t.Errorf("draining %d jobs read %d rows", jobs, drain)
	}

	_, err := session(t, url, `
		SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
		WHERE datname = current_database() AND state = 'idle in transaction'`).Exec(ctx, "VACUUM kiln.live_jobs")
	ok(t, err)
	stats := rowsRead(t, url, func(q *queue.Handle) {
		if stats, err := q.Stats(ctx, "q"); err != nil || stats.Succeeded != jobs {
			t.Errorf("got %+v, %v", stats, err)
		}
	})
	if stats > 100 {
		t.Errorf("stats over %d finished jobs read %d rows", jobs, stats)
	}
}
