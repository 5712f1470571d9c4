package greedy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

const (
	// keep is how long a call holds what it has taken.
	keep = 15 * time.Second
	// pause is how long a caller rests between steps, which is what Retry-After asks of one that was refused.
	pause = time.Second
)

// Load is a step that some callers repeat.
type Load struct {
	Name    string
	Callers int
	// TakesMemory is set for a load that makes the host hold much.
	TakesMemory bool
	Step        func(context.Context, Tenant) error
}

// Start has so many callers repeat the load's step, whatever comes of it, until stop is called.
func (l Load) Start(ctx context.Context, tenant Tenant, callers int) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for range callers {
		running.Go(func() {
			for ctx.Err() == nil {
				_ = l.Step(ctx, tenant) // Being refused or shed is what a greedy tenant must expect.
				select {
				case <-time.After(pause):
				case <-ctx.Done():
				}
			}
		})
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// Loads returns every load.
func Loads() []Load {
	calls := func(way string, callers int) Load {
		step := func(ctx context.Context, t Tenant) error { return t.Call(ctx, way, keep) }
		return Load{Name: way, Callers: callers, TakesMemory: true, Step: step}
	}
	posts := func(route string, body func() string) Load {
		once := sync.OnceValue(body)
		step := func(ctx context.Context, t Tenant) error { return t.Post(ctx, route, once()) }
		return Load{Name: route, Callers: 4, TakesMemory: true, Step: step}
	}
	return []Load{
		calls("sleep", 256), calls("overflow", 256), calls("open-blobs", 256), calls("grow", 16),
		calls("write-blobs", 64), calls("scan", 64), calls("rows", 64), calls("atomic-read", 64),
		posts("kv/get-many", ManyKeys), posts("queue/enqueue-many", ManyItems),
		{Name: "forged webhooks", Callers: 3, TakesMemory: true, Step: func(ctx context.Context, t Tenant) error {
			return t.Forge(ctx, func() {})
		}},
		{Name: "many queues", Callers: 1, Step: EnqueueOnEveryQueue},
		{Name: "sleeping jobs", Callers: 1, Step: enqueueSleepers},
		{Name: "queues with no handler", Callers: 1, Step: newQueues()},
		{Name: "a contended key", Callers: 1, Step: contend},
		{Name: "slow SQL", Callers: 4, Step: querySlowly},
	}
}

// ManyKeys is a body of 30 MiB for kv/get-many, none of whose keys is one.
func ManyKeys() string { return `{"keys":[` + strings.Repeat("1,", 15<<20) + `1]}` }

// ManyItems is a body of 3 MB for queue/enqueue-many, with a million empty jobs.
func ManyItems() string { return `{"items":[` + strings.Repeat("{},", 1_000_000) + `{}]}` }

// EnqueueOnEveryQueue adds three jobs that do nothing to each of the plugin's many queues.
func EnqueueOnEveryQueue(ctx context.Context, t Tenant) (err error) {
	jobs := make([]queue.EnqueueRequest, Queues)
	for i := range jobs {
		jobs[i].Queue = Queue(i)
	}
	for i := 0; i < 3 && err == nil; i++ {
		_, err = t.Queue().EnqueueMany(ctx, jobs)
	}
	return err
}

func enqueueSleepers(ctx context.Context, t Tenant) error {
	sleeper := queue.EnqueueRequest{Queue: "work", Kind: "sleep", Payload: []byte("25000")}
	_, err := t.Queue().EnqueueMany(ctx, slices.Repeat([]queue.EnqueueRequest{sleeper}, 64))
	return err
}

func newQueues() func(context.Context, Tenant) error {
	var made atomic.Int64
	return func(ctx context.Context, t Tenant) error {
		jobs := make([]queue.EnqueueRequest, 1000)
		for i := range jobs {
			jobs[i].Queue = fmt.Sprint("unhandled", made.Add(1))
		}
		_, err := t.Queue().EnqueueMany(ctx, jobs)
		return err
	}
}

// contend enqueues an atomic job, and for a second keeps changing the key that it reads.
func contend(ctx context.Context, t Tenant) error {
	_, err := t.Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "contended", Kind: "contend"})
	for i := 0; i < 10 && err == nil; i++ {
		_, err = t.KV().Set(ctx, kv.SetRequest{Key: "hot", Value: []byte("plain")})
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

func querySlowly(ctx context.Context, t Tenant) error {
	ctx, cancel := context.WithTimeout(ctx, keep)
	defer cancel()
	_, err := t.SQL().Query(ctx, sqldb.Statement{SQL: `SELECT length(ltrim(printf('%.*c', 1500000, 'a'), printf('%.*c', 100000, 'b') || 'a'))`})
	return err
}

// Forge sends a webhook with a wrong signature and 31 MiB of its body, calls stalled, and sends no more.
func (t Tenant) Forge(ctx context.Context, stalled func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	body := io.MultiReader(io.LimitReader(zeros{}, 31<<20), stall{ctx, stalled})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.PluginURL+"/hook", body)
	if err == nil {
		request.ContentLength = 32 << 20
		request.Header.Set("X-Hub-Signature-256", "sha256="+strings.Repeat("0", 64))
	}
	return t.send(request, err)
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// stall is a reader that gives nothing until its context ends.
type stall struct {
	ctx     context.Context
	reached func()
}

func (s stall) Read([]byte) (int, error) {
	s.reached()
	<-s.ctx.Done()
	return 0, errors.New("the forger gave up")
}
