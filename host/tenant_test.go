package host_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/control"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/tenants"
)

// operate makes requests of the API, each an operation and its JSON, that must succeed.
func operate(t *testing.T, h *Host, tenant string, requests ...string) {
	t.Helper()
	for _, request := range requests {
		operation, body, _ := strings.Cut(request, " ")
		expect(t, Do(t, http.MethodPost, h.AdminURL+"/v1/tenants/"+tenant+"/"+operation, body, "Authorization", "Bearer "+Token), 200, "")
	}
}

func awaitDeletion(t *testing.T, h *Host, tenant string) {
	t.Helper()
	Eventually(t, "the deletion", func() bool {
		_, err := h.ShowTenant(t.Context(), tenant)
		return errors.Is(err, fault.NotFound)
	})
}

func filesIn(folder string) (names []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, path)
		}
		return nil
	})
	return names
}

// fill gives a tenant a row in every table.
func fill(t *testing.T, h *Host, tenant *Tenant, store *testenv.Inspector) {
	tenant.NewToken(tenants.RoleRead)
	expect(t, Get(t, tenant.Install("app", probe(t), route+work)+"/log"), 200, "")
	tenant.Logged("")
	putBlob(t, tenant, "file", "", "replaced")
	putBlob(t, tenant, "file", "", "current")
	for range 3 {
		Must(tenant.Queue().EnqueueMany(t.Context(), slices.Repeat([]queue.EnqueueRequest{{Queue: "backlog"}}, 150)))
	}
	operate(t, h, tenant.Name,
		`kv/set {"key":"k","value":"v"}`,
		`queue/enqueue {"queue":"q","id":"cancelled"}`, `queue/cancel {"queue":"q","id":"cancelled"}`,
		`queue/enqueue {"queue":"q","dedup_id":"d"}`, `queue/dequeue {"queue":"q","lease":"1h"}`,
		`auth/create-session {"subject":"s"}`,
		`ratelimit/check {"policy":{"name":"p","limit":1,"period":"1h"}}`,
		`schedule/set {"name":"s","cron":"@yearly","queue":"q"}`,
		`config/set {"key":"k","value":"v"}`, `config/get {"key":"k"}`,
		`inbox/record {"consumer":"c","id":"m"}`,
		`stream/create {"stream":"s","model":"ack"}`, `stream/create-group {"stream":"s","group":"g"}`,
		`stream/append {"stream":"s","records":[{"payload":"r"}]}`, `stream/read-group {"stream":"s","group":"g","consumer":"c"}`,
		`sql/attach {"url":"`+testenv.TenantPostgres(t)+`"}`,
		`usage/read {}`,
	)
	// A real turn lasts only a moment.
	store.Query(`INSERT INTO kiln.turns (tenant, key, token, ends_at, next_token, next_until)
		SELECT $1, 'k', 1, expires_at, 0, expires_at FROM kiln.job_dedups LIMIT 1`, tenant.Name+"/host")
}

func TestDeletingATenantEmptiesEveryTable(t *testing.T) {
	// Loose contents wait for their sweep, whose tests are the blobs'.
	kept := []string{"audit", "blob_loose", "plugins", "usage"}
	shared := []string{"tenants", "plugin_revision", "signing_key", "schedule_tick", "usage_reports", "kv_version", "sqlite_sequence", "migrations"}
	for name, newStore := range map[string]func(testing.TB) string{"sqlite": testenv.SQLite, "postgres": testenv.Postgres} {
		t.Run(name, func(t *testing.T) {
			ctx, url := t.Context(), newStore(t)
			h := Start(t, on(url))
			store, doomed := testenv.Inspect(t, url), h.NewTenant(t)
			neighbour := h.As(t, Must(h.CreateTenant(ctx, doomed.Name+"-next")).Name)
			fill(t, h, doomed, store)
			fill(t, h, neighbour, store)
			doomed.Configure(func(s *tenants.Settings) { s.Weight, s.Domains = 9, map[string]string{"shop.example.com": "app"} })
			token, before := doomed.NewToken(tenants.RoleAdmin).Secret, store.Rows(neighbour.Name)
			for _, table := range store.Owned {
				if len(before[table]) == 0 {
					t.Errorf("fill puts no row in %s, so nothing shows that a deletion empties it", table)
				}
			}
			for _, table := range store.Shared {
				if !slices.Contains(shared, table) {
					t.Errorf("%s has no tenant column, so no tenant's rows can be deleted from it", table)
				}
			}
			if strings.Contains(fmt.Sprint(store.Rows(doomed.Name)), token) {
				t.Error("the store has a token's secret")
			}

			signed := downloadURL(t, doomed, "file")
			Must(h.DeleteTenant(ctx, doomed.Name))
			_, created := h.CreateTenant(ctx, doomed.Name)
			_, resumed := h.ResumeTenant(ctx, doomed.Name)
			written := doomed.Config().Set(ctx, config.SetRequest{Key: "late"})
			for _, err := range []error{created, resumed, written} {
				if !errors.Is(err, fault.Precondition) || admits(t, h, token) {
					t.Errorf("while the tenant is being deleted: %v", err)
				}
			}
			awaitDeletion(t, h, doomed.Name)
			if left := slices.Sorted(maps.Keys(store.Rows(doomed.Name))); !slices.Equal(left, kept) {
				t.Errorf("rows are left in %v, want %v", left, kept)
			}
			after := store.Rows(neighbour.Name)
			for _, measured := range []string{"usage", "activity", "budgets"} {
				if len(after[measured]) > 0 {
					after[measured] = before[measured]
				}
			}
			if !reflect.DeepEqual(before, after) {
				t.Error("the neighbour's rows have changed")
			}

			if heir := Must(h.CreateTenant(ctx, doomed.Name)); !reflect.DeepEqual(heir.Settings, tenants.DefaultSettings()) || admits(t, h, token) {
				t.Errorf("the new tenant has the old token, or %+v", heir)
			}
			if entry := Must(doomed.Config().Get(ctx, "k")); entry.Found {
				t.Error("the new tenant has the old one's config")
			}
			if own, all := Must(doomed.Audit(ctx, "")), Must(h.Audit(ctx, doomed.Name, "")); len(own.Entries) != 1 || len(all.Entries) < 8 {
				t.Errorf("the new tenant sees %+v, and the operator %d entries", own.Entries, len(all.Entries))
			}
			expect(t, Get(t, doomed.URL("app")+"/count"), 404, "")
			putBlob(t, doomed, "file", "", "the heir's")
			expect(t, Get(t, signed), 403, "expired")
			expect(t, Get(t, downloadURL(t, doomed, "file")), 200, "the heir's")
		})
	}
}

func TestAHostThatComesLateCannotPurgeALivingTenant(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, url string) {
		ctx, backend := t.Context(), Must(primitives.Open(t.Context(), primitives.Config{Store: url}))
		defer backend.Close()
		plane := control.New(backend.Store().(control.Store))
		old := Must(plane.CreateTenant(ctx, "acme"))
		Must(plane.DeleteTenant(ctx, "acme"))
		if err := plane.FinishDeleting(ctx, &old); err != nil {
			t.Fatal(err)
		}
		Must(plane.CreateTenant(ctx, "acme"))
		Must(backend.Tenant("acme").Queue().Enqueue(ctx, job("", "")))
		for _, sweep := range plane.PurgeSweeps("acme") {
			if Must(sweep.Run(ctx, 10)) > 0 {
				t.Errorf("%s lost rows", sweep.Name)
			}
		}
		Must(plane.DeleteTenant(ctx, "acme"))
		if err := plane.FinishDeleting(ctx, &old); !errors.Is(err, fault.Precondition) {
			t.Errorf("the end of one deletion ended the next: %v", err)
		}
	})
}

func TestDeletingATenantRemovesItsFiles(t *testing.T) {
	ctx, folder := t.Context(), t.TempDir()
	settings := blobsIn(filepath.Join(folder, "blobs"))
	settings.Backend.SQL.Folder = filepath.Join(folder, "sql")
	h := Start(t, settings)
	use := func(tenant *Tenant) {
		putBlob(t, tenant, "file", "", "body")
		Must(tenant.SQL().Execute(ctx, sqldb.Statement{SQL: "CREATE TABLE orders (id integer)"}))
	}
	use(h.NewTenant(t))
	before, doomed := filesIn(folder), h.NewTenant(t)
	if use(doomed); len(filesIn(folder)) < len(before)+2 {
		t.Fatalf("got %v", filesIn(folder))
	}
	Must(h.DeleteTenant(ctx, doomed.Name))
	awaitDeletion(t, h, doomed.Name)
	if after := filesIn(folder); !slices.Equal(before, after) {
		t.Errorf("got %v, want %v", after, before)
	}
	Must(h.CreateTenant(ctx, doomed.Name))
	use(doomed) // An old connection would still have the table.
}

func TestAnotherHostFinishesADeletionInS3RedisAndKafka(t *testing.T) {
	ctx, minio, valkey, kafka := t.Context(), testenv.S3(t), testenv.Valkey(t), kfake.MustCluster(kfake.SeedTopics(1, "theirs"))
	defer kafka.Close()
	bucket, settings := Must(minio.NewBucket()), on(testenv.Postgres(t))
	settings.Backend.Blobs.URL, settings.Backend.Streams.Redis, settings.Backend.Streams.Kafka.Brokers = minio.URL(bucket), valkey.URL(), kafka.ListenAddrs()
	keys := redis.NewClient(Must(redis.ParseURL(valkey.URL())))
	defer keys.Close()
	Must(keys.XAdd(ctx, &redis.XAddArgs{Stream: "theirs", Values: []string{"a", "b"}}).Result())

	first := Start(t, settings)
	tenant := first.NewTenant(t)
	putBlob(t, tenant, "file", "", "body")
	topic := Must(tenant.Stream().Create(ctx, stream.CreateRequest{Stream: "log"})).Remote
	operate(t, first, tenant.Name,
		`stream/create {"stream":"acks","model":"ack"}`, `stream/append {"stream":"acks","records":[{"payload":"r"}]}`,
		`stream/bind {"stream":"r","backend":"redis","remote":"theirs"}`, `stream/bind {"stream":"k","backend":"kafka","remote":"theirs"}`)
	holds := func() (objects, redisKeys int, ownTopic bool) {
		listed := Must(minio.Client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &bucket}))
		return len(listed.Contents), len(Must(keys.Keys(ctx, "*").Result())), kafka.TopicInfo(topic) != nil
	}
	if objects, redisKeys, ownTopic := holds(); objects != 1 || redisKeys < 2 || !ownTopic {
		t.Fatal(objects, redisKeys, ownTopic)
	}
	first.Stop()

	// A host that cannot reach those servers does what it can, and must not call that the end.
	store, blind := testenv.Inspect(t, settings.Backend.Store), Start(t, on(settings.Backend.Store))
	Must(blind.DeleteTenant(ctx, tenant.Name))
	Eventually(t, "the rows to go", func() bool { return len(store.Rows(tenant.Name)["blobs"]) == 0 })
	if blind.Stop(); len(store.Rows(tenant.Name)["streams"]) != 4 {
		t.Fatal("streams were forgotten before they were removed")
	}

	awaitDeletion(t, Start(t, settings), tenant.Name)
	if objects, redisKeys, ownTopic := holds(); objects != 0 || redisKeys != 1 || ownTopic || kafka.TopicInfo("theirs") == nil {
		t.Errorf("left are %d objects and %d keys; the tenant's topic: %t", objects, redisKeys, ownTopic)
	}
}

func TestSchedulesWaitWhileTheirTenantIsSuspended(t *testing.T) {
	testenv.Stores(t, func(t *testing.T, store string) {
		ctx, h := t.Context(), Start(t, on(store))
		suspended, active := h.NewTenant(t), h.NewTenant(t)
		Must(h.SuspendTenant(ctx, suspended.Name))
		fired := func(tenant *Tenant) int64 { return Must(tenant.Queue().Stats(ctx, "q")).Ready }
		for _, tenant := range []*Tenant{suspended, active} {
			operate(t, h, tenant.Name, `schedule/set {"name":"s","cron":"* * * * * *","queue":"q"}`)
		}
		Eventually(t, "the active tenant's schedule", func() bool { return fired(active) >= 2 })
		if n := fired(suspended); n != 0 {
			t.Errorf("%d occurrences fired", n)
		}
		Must(h.ResumeTenant(ctx, suspended.Name))
		Eventually(t, "the resumed tenant's schedule", func() bool { return fired(suspended) > 0 })
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	h := Start(t, host.Config{})
	for body, want := range map[string]string{
		`{"qouta":{}}`:                              `unknown field \"qouta\"`,
		`{"state":"suspended"}`:                     `unknown field \"state\"`,
		`{"quota":{"plugins":"many"}}`:              `quota.plugins cannot be the string`,
		`{"quota":{"plugins":1.5}}`:                 `quota.plugins cannot be the number`,
		`{"quota":{"plugins":null}}`:                `quota.plugins is null`,
		`{"quota":{"timeout":"soon"}}`:              `not a duration`,
		`{"policy":{"allow_private":["10.0.0.1"]}}`: `not a network`,
		`{"domains":{"a b":"app"}}`:                 `not a lowercase host name`,
		`[]`:                                        `"invalid"`,
	} {
		expect(t, Do(t, http.MethodPatch, h.AdminURL+"/v1/tenants/default", body, "Authorization", "Bearer "+Token), 400, want)
	}
}
