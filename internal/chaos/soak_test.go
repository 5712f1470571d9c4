//go:build linux

package chaos

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	. "github.com/kilnhost/kiln/internal/hosttest"
)

var soak = flag.Duration("soak", 0, "how long the soak lasts; it needs some minutes for its first retentions to pass")

// keep is every retention during a soak.
const keep = time.Minute

// slack is how much each kind of reading may grow besides its quarter. Tables that gain a row for each deploy or
// minute, such as the audit log, stay within it.
var slack = map[string]int{"memory": 32 << 20, "goroutines": 50, "descriptors": 20, "mappings": 50, "bytes": 4 << 20, "rows": 2000}

func TestResourcesLevelOffUnderLoadAndRedeploys(t *testing.T) {
	if *soak == 0 {
		t.Skip("`make soak` runs it")
	}
	flags := []string{"--cache", t.TempDir(), "--keep-versions=5", "--guest-log-age", keep.String()}
	for _, limit := range []string{"queue.payload-retention", "queue.status-retention", "inbox.retention", "sql.outbox-retention", "blob.grace"} {
		flags = append(flags, "--limit", limit+"="+keep.String())
	}
	c := onPostgres(t, flags...)
	tenants := []*tenant{c.newTenant("red", nil, keep), c.newTenant("green", nil, keep)}
	running, stop := context.WithTimeout(t.Context(), *soak)
	defer stop()
	var loads sync.WaitGroup
	for i, tenant := range tenants {
		loads.Go(func() { tenant.load(running, uint64(i)) })
	}
	loads.Go(func() { tenants[0].deployNewCode(running) })

	// Each reading's peak, in each quarter of the soak.
	peaks := map[string][4]int{}
	for began := time.Now(); running.Err() == nil; time.Sleep(5 * time.Second) {
		quarter := min(4*time.Since(began) / *soak, 3)
		for name, value := range c.readings() {
			peak := peaks[name]
			peak[quarter] = max(peak[quarter], value)
			peaks[name] = peak
		}
	}
	loads.Wait()
	for _, name := range slices.Sorted(maps.Keys(peaks)) {
		peak, kind := peaks[name], strings.Fields(name)[0]
		fmt.Printf("%-32s %12d\n", name, peak)
		if peak[3] > peak[1]+peak[1]/4+slack[kind] {
			t.Errorf("%s grew from %d in the second quarter to %d in the last", name, peak[1], peak[3])
		}
	}
	for _, table := range []string{"finished_jobs", "kv", "stream_records"} {
		if rows := peaks["rows "+table][3]; rows < 1000 {
			t.Errorf("the load has stopped: %s has %d rows", table, rows)
		}
	}
}

// deployNewCode gives the hosts a module to compile, and an old one to let go of, twice a minute.
func (t *tenant) deployNewCode(running context.Context) {
	for build := 0; running.Err() == nil; build++ {
		next := t.guest()
		next.Files["m.wasm"] = fmt.Appendf(next.Files["m.wasm"], "\x00\x09\x08%08d", build) // A custom section.
		if _, err := t.api().Deploy(t.t.Context(), next); err != nil {
			t.t.Error(err)
		}
		select {
		case <-time.After(30 * time.Second):
		case <-running.Done():
		}
	}
}

// readings returns what each host holds, and the size of each table. A name starts with its kind.
func (c *cluster) readings() map[string]int {
	all := map[string]int{}
	for i, s := range c.seats {
		host := s.host.Load()
		proc := func(name string) string { return fmt.Sprintf("/proc/%d/%s", host.Pid, name) }
		all[fmt.Sprint("memory of host ", i)] = numberAfter(string(Must(os.ReadFile(proc("status")))), "RssAnon:") << 10
		all[fmt.Sprint("goroutines of host ", i)] = numberAfter(Do(c.t, "GET", host.AdminURL+"/metrics", "", "Authorization", "Bearer "+Token).Body, "\nkiln_go_goroutines ")
		all[fmt.Sprint("descriptors of host ", i)] = len(Must(os.ReadDir(proc("fd"))))
		all[fmt.Sprint("mappings of host ", i)] = strings.Count(string(Must(os.ReadFile(proc("maps")))), "\n")
	}
	conn := Must(pgx.Connect(c.t.Context(), c.postgres.URL()))
	defer conn.Close(c.t.Context())
	var table string
	var rows, bytes int
	tables := Must(conn.Query(c.t.Context(), `SELECT relname, n_live_tup, pg_total_relation_size(relid) FROM pg_stat_user_tables WHERE schemaname = 'kiln'`))
	Must(pgx.ForEachRow(tables, []any{&table, &rows, &bytes}, func() error {
		all["rows "+table], all["bytes "+table] = rows, bytes
		return nil
	}))
	return all
}

func numberAfter(text, label string) (n int) {
	_, rest, _ := strings.Cut(text, label)
	Must(fmt.Sscan(rest, &n))
	return n
}
