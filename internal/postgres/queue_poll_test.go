package postgres_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/postgres"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/queue"
)

func TestAPollReadsFewPagesHoweverManyQueuesHaveJobs(t *testing.T) {
	ctx, url := t.Context(), testenv.Postgres(t)
	queues := openBackend(t, primitives.Config{Store: url}).Tenant("a").Queue()
	for batch := range 20 {
		jobs := make([]queue.EnqueueRequest, 1000)
		for i := range jobs {
			jobs[i].Queue = "q" + strconv.Itoa(1000*batch+i)
		}
		_, err := queues.EnqueueMany(ctx, jobs)
		ok(t, err)
	}
	conn := session(t, url, "SELECT")
	pagesRead := func(query string, args ...any) int {
		var plans []struct {
			Plan struct {
				Hits  int `json:"Shared Hit Blocks"`
				Reads int `json:"Shared Read Blocks"`
			}
		}
		ok(t, conn.QueryRow(ctx, "EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) "+query, args...).Scan(&plans))
		return plans[0].Plan.Hits + plans[0].Plan.Reads
	}
	for _, statistics := range []string{"SELECT", "ANALYZE"} {
		_, err := conn.Exec(ctx, statistics)
		ok(t, err)
		if pages := pagesRead(postgres.SelectDue, time.Now()); pages > 10 {
			t.Errorf("after %s, the search for due jobs reads %d pages", statistics, pages)
		}
		const hops = 4
		if pages := pagesRead(postgres.SelectScanned, "a", "q5", hops); pages > 15*hops {
			t.Errorf("after %s, a scan of %d queues reads %d pages", statistics, hops, pages)
		}
	}
}
