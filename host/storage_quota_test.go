package host_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/auth"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/inbox"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/schedule"
	"github.com/kilnhost/kiln/primitives/sqldb"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// tenantWithQuota makes a tenant that has the default quotas but for one.
func tenantWithQuota(t *testing.T, h *Host, key string, value int64) *Tenant {
	tenant := h.NewTenant(t)
	setQuota(t, h, tenant, key, value)
	return tenant
}

func setQuota(t *testing.T, h *Host, tenant *Tenant, key string, value int64) {
	t.Helper()
	if _, err := h.UpdateTenant(t.Context(), tenant.Name, tenants.Patch{"quota": map[string]any{key: value}}); err != nil {
		t.Fatal(err)
	}
}

// onEachStore runs a test against a host on SQLite, and one on PostgreSQL.
func onEachStore(t *testing.T, test func(*testing.T, *Host)) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		test(t, Start(t, host.Config{Backend: primitives.Config{Store: store}}))
	})
}

func errorOf[T any](_ T, err error) error { return err }

func wantCode(t *testing.T, what string, err error, code fault.Code) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("%s: got %v, want the code %s", what, err, code)
	}
}

// noise does not compress.
func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

func setKeyOfSize(ctx context.Context, tenant *Tenant, size int) error {
	return errorOf(tenant.KV().Set(ctx, kv.SetRequest{Key: "probe", Value: make([]byte, size)}))
}

// dataKind is a way in which a tenant can store more and more.
type dataKind struct {
	// add stores one more item, under a name that is new.
	add func(ctx context.Context, tenant *Tenant, name string) error
	// remove deletes that item. It is nil if only time does.
	remove func(ctx context.Context, tenant *Tenant, name string) error
}

func streamKind(request stream.CreateRequest, payload int) dataKind {
	request.Stream = "s"
	return dataKind{
		add: func(ctx context.Context, tenant *Tenant, _ string) error {
			if _, err := tenant.Stream().Create(ctx, request); err != nil {
				return err
			}
			return errorOf(tenant.Stream().Append(ctx, stream.AppendRequest{Stream: "s", Records: []stream.NewRecord{{Payload: noise(payload)}}}))
		},
		remove: func(ctx context.Context, tenant *Tenant, name string) error {
			if name != "0" {
				return nil
			}
			return tenant.Stream().Delete(ctx, stream.Name{Stream: "s"})
		},
	}
}

// jobKind stores what use adds to a job that it has leased.
func jobKind(use func(ctx context.Context, tenant *Tenant, receipt string) error) dataKind {
	return dataKind{add: func(ctx context.Context, tenant *Tenant, _ string) error {
		if _, err := tenant.Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "q"}); err != nil {
			return fmt.Errorf("the enqueue was refused first: %v", err) //nolint:errorlint // Its code must not pass for a refusal of use.
		}
		leased := Must(tenant.Queue().Dequeue(ctx, queue.DequeueRequest{Queue: "q", Lease: wire.Duration(time.Hour)}))
		return use(ctx, tenant, leased.Jobs[0].Receipt)
	}}
}

var dailyBudget = ratelimit.Policy{Name: "p", Limit: 2, Period: wire.Duration(24 * time.Hour)}

var dataKinds = map[string]dataKind{
	"empty keys": {
		add: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.KV().Set(ctx, kv.SetRequest{Key: name}))
		},
		remove: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.KV().Delete(ctx, name))
		},
	},
	"empty blobs": {
		add: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.Blob().Put(ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: name}, Body: []byte{}}))
		},
		remove: func(ctx context.Context, tenant *Tenant, name string) error { return tenant.Blob().Delete(ctx, name) },
	},
	"schedules": {
		add: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.Schedule().Set(ctx, schedule.Definition{Name: name, At: time.Now().AddDate(1, 0, 0), Queue: "q"}))
		},
		remove: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.Schedule().Delete(ctx, name))
		},
	},
	"sessions": {
		add: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.Auth().CreateSession(ctx, auth.CreateSessionRequest{Subject: name}))
		},
		remove: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.Auth().RevokeSessions(ctx, name))
		},
	},
	"API keys": {
		add: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.Auth().CreateKey(ctx, auth.CreateKeyRequest{Subject: name}))
		},
		remove: func(ctx context.Context, tenant *Tenant, name string) error {
			key := Must(tenant.Auth().ListKeys(ctx, auth.ListKeysRequest{Subject: name})).Keys[0]
			return errorOf(tenant.Auth().RevokeKey(ctx, auth.RevokeKeyRequest{ID: key.ID}))
		},
	},
	"one-time tokens": {add: func(ctx context.Context, tenant *Tenant, name string) error {
		return errorOf(tenant.Auth().CreateToken(ctx, auth.CreateTokenRequest{Purpose: name}))
	}},
	"rate-limit budgets": {
		add: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.RateLimit().Check(ctx, ratelimit.Request{Policy: dailyBudget, Subject: name}))
		},
		remove: func(ctx context.Context, tenant *Tenant, name string) error {
			return tenant.RateLimit().Reset(ctx, ratelimit.ResetRequest{Policy: dailyBudget.Name, Subject: name})
		},
	},
	"config entries": {
		add: func(ctx context.Context, tenant *Tenant, name string) error {
			return tenant.Config().Set(ctx, config.SetRequest{Key: name, Value: []byte("v")})
		},
		remove: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.Config().Delete(ctx, name))
		},
	},
	"inbox rows": {
		add: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.Inbox().Record(ctx, inbox.Message{Consumer: "c", ID: name}))
		},
		remove: func(ctx context.Context, tenant *Tenant, name string) error {
			return errorOf(tenant.Inbox().Forget(ctx, inbox.Message{Consumer: "c", ID: name}))
		},
	},
	"checkpoints": jobKind(func(ctx context.Context, tenant *Tenant, receipt string) error {
		return errorOf(tenant.Queue().Heartbeat(ctx, queue.HeartbeatRequest{Receipt: receipt, Lease: wire.Duration(time.Hour), Checkpoint: noise(9000)}))
	}),
	"results": jobKind(func(ctx context.Context, tenant *Tenant, receipt string) error {
		return tenant.Queue().Ack(ctx, queue.AckRequest{Receipt: receipt, Result: noise(9000)})
	}),
	"empty records":    streamKind(stream.CreateRequest{InStore: true}, 0),
	"records in Redis": streamKind(stream.CreateRequest{Model: stream.AckModel}, 2000),
	"records in Kafka": streamKind(stream.CreateRequest{Model: stream.CommitModel}, 2000),
}

func TestEveryKindOfDataCountsAndIsRefusedPastTheQuota(t *testing.T) {
	const quota, mostItems = 32 << 10, 500
	testenv.DurableStores(t, func(t *testing.T, store string) {
		kafka := kfake.MustCluster(kfake.NumBrokers(1))
		t.Cleanup(kafka.Close)
		config := host.Config{Backend: primitives.Config{Store: store, Streams: stream.Options{
			Redis: testenv.Valkey(t).URL(), Kafka: stream.KafkaOptions{Brokers: kafka.ListenAddrs()},
		}}}
		ctx, h := t.Context(), Start(t, config)
		names, added := map[string]string{}, map[string]int{}
		for name, kind := range dataKinds {
			tenant := tenantWithQuota(t, h, "stored_bytes", quota)
			names[name] = tenant.Name
			var err error
			for err == nil && added[name] < mostItems {
				err = kind.add(ctx, tenant, fmt.Sprint(added[name]))
				if err == nil {
					added[name]++
				}
			}
			if !errors.Is(err, fault.Limit) || !strings.Contains(err.Error(), "quota") {
				t.Errorf("%s: after %d, got %v", name, added[name], err)
			}
		}

		// A new host knows only what it measures, and must do that before its first write.
		h.Stop()
		h = Start(t, config)
		for name, kind := range dataKinds {
			t.Run(name, func(t *testing.T) {
				tenant := h.As(t, names[name])
				wantCode(t, "the first write on a new host", setKeyOfSize(ctx, tenant, quota/2), fault.Limit)
				if kind.remove == nil {
					return
				}
				for i := range added[name] {
					if err := kind.remove(ctx, tenant, fmt.Sprint(i)); err != nil {
						t.Fatal(err)
					}
				}
				Eventually(t, "room", func() bool { return setKeyOfSize(ctx, tenant, quota/2) == nil })
			})
		}
	})
}

func TestTheTenantsDatabaseCountsAsStored(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		ctx, h := t.Context(), Start(t, host.Config{Backend: primitives.Config{Store: store}})
		tenant := h.NewTenant(t)
		if strings.HasPrefix(store, "postgres") {
			Must(0, tenant.SQL().Attach(ctx, sqldb.AttachRequest{URL: testenv.TenantPostgres(t)}))
		}
		Must(tenant.SQL().Execute(ctx, sqldb.Statement{SQL: `CREATE TABLE t (data bytea)`}))
		for range 8 {
			Must(tenant.SQL().Execute(ctx, sqldb.Statement{SQL: `INSERT INTO t VALUES ($1)`, Args: sqldb.Values{noise(256 << 10)}}))
		}
		setQuota(t, h, tenant, "stored_bytes", 1<<20)
		Eventually(t, "a refusal", func() bool { return errors.Is(setKeyOfSize(ctx, tenant, 100<<10), fault.Limit) })
		Must(tenant.SQL().Execute(ctx, sqldb.Statement{SQL: `DROP TABLE t`}))
		Eventually(t, "room", func() bool { return setKeyOfSize(ctx, tenant, 100<<10) == nil })
	})
}

func TestAFullTenantKeepsItsBudgetsAndFinishesItsJobs(t *testing.T) {
	onEachStore(t, func(t *testing.T, h *Host) {
		ctx, tenant := t.Context(), h.NewTenant(t)
		known := ratelimit.Request{Policy: dailyBudget, Subject: "known"}
		Must(tenant.RateLimit().Check(ctx, known))
		tenant.Enqueue(queue.EnqueueRequest{Queue: "q"})
		Must(0, tenant.Queue().Pause(ctx, "paused"))
		setQuota(t, h, tenant, "stored_bytes", 1)

		if !Must(tenant.RateLimit().Check(ctx, known)).Allowed || Must(tenant.RateLimit().Check(ctx, known)).Allowed {
			t.Error("a budget of 2 did not allow exactly 2")
		}
		stranger := ratelimit.Request{Policy: dailyBudget, Subject: "new"}
		wantCode(t, "a new budget", errorOf(tenant.RateLimit().Check(ctx, stranger)), fault.Limit)
		stranger.FailOpen = true
		if decision := Must(tenant.RateLimit().Check(ctx, stranger)); !decision.Allowed || !decision.Degraded {
			t.Errorf("with fail_open, got %+v", decision)
		}

		receipt := Must(tenant.Queue().Dequeue(ctx, queue.DequeueRequest{Queue: "q", Lease: wire.Duration(time.Hour)})).Jobs[0].Receipt
		Must(tenant.Queue().Heartbeat(ctx, queue.HeartbeatRequest{Receipt: receipt, Lease: wire.Duration(time.Hour)}))
		wantCode(t, "a large result", tenant.Queue().Ack(ctx, queue.AckRequest{Receipt: receipt, Result: noise(1000)}), fault.Limit)
		Must(0, tenant.Queue().Ack(ctx, queue.AckRequest{Receipt: receipt, Result: []byte("done")}))

		Must(0, tenant.Queue().Resume(ctx, "paused"))
		if Must(tenant.Queue().Stats(ctx, "paused")).Paused {
			t.Error("the queue is still paused")
		}
	})
}

func TestAHandlersResultThatHasNoRoomFailsItsAttemptWithTheCause(t *testing.T) {
	onEachStore(t, func(t *testing.T, h *Host) {
		ctx, tenant := t.Context(), h.NewTenant(t)
		tenant.Install("probe", probe(t), work+"max_attempts = 1\nlease = \"1h\"")
		Must(0, tenant.Queue().Pause(ctx, "work"))
		small, large := tenant.Enqueue(job("", "small")), tenant.Enqueue(job("", strings.Repeat("x", 1000)))
		setQuota(t, h, tenant, "stored_bytes", 1)
		Must(0, tenant.Queue().Resume(ctx, "work"))
		expectJob(t, tenant.Finished("work", small), queue.Succeeded, 1, "small")
		expectJob(t, tenant.Finished("work", large), queue.Dead, 1, "result cannot be stored: the tenant would store more than its quota")
	})
}

func TestAScheduleWaitsForRoomAndLosesNothing(t *testing.T) {
	testenv.DurableStores(t, func(t *testing.T, store string) {
		config := host.Config{Backend: primitives.Config{Store: store}}
		// If waiting counted as an outage, the policy would drop every occurrence that waited longer than this.
		config.Backend.Limits.Schedule.Grace = 2 * time.Second
		ctx, h := t.Context(), Start(t, config)
		tenant := tenantWithQuota(t, h, "queue_depth", 1)
		blocker := tenant.Enqueue(queue.EnqueueRequest{Queue: "other"})
		definition := schedule.Definition{Name: "s", Cron: "* * * * * *", Queue: "ticks", OnOutage: schedule.Skip}
		Must(tenant.Schedule().Set(ctx, definition))

		var status schedule.Status
		Eventually(t, "the schedule to wait past its grace", func() bool {
			status = Must(tenant.Schedule().Status(ctx, "s"))
			if status.LastJob != "" {
				t.Fatalf("it made the job %s past the quota", status.LastJob)
			}
			return status.Failures > 0 && time.Since(status.NextAt) > 3*time.Second
		})
		if !strings.Contains(status.Error, "quota of 1 jobs") {
			t.Errorf("its error is %q", status.Error)
		}
		wantCode(t, "a run by hand", errorOf(tenant.Schedule().Run(ctx, "s")), fault.Throttled)
		Must(tenant.Schedule().Set(ctx, definition)) // As a deploy would.

		Must(tenant.Queue().Cancel(ctx, "other", blocker))
		setQuota(t, h, tenant, "queue_depth", 1000)
		freed := time.Now()
		Eventually(t, "the schedule to catch up", func() bool { return Must(tenant.Schedule().Status(ctx, "s")).LastAt.After(freed) })
		for at := status.NextAt; at.Before(freed); at = at.Add(time.Second) {
			if _, err := tenant.Queue().Status(ctx, "ticks", schedule.JobID("s", at)); err != nil {
				t.Errorf("the occurrence at %s: %v", at, err)
			}
		}
	})
}

// kill makes the next job of a queue dead, and reports whether there was one.
func kill(ctx context.Context, tenant *Tenant, name string) bool {
	jobs := Must(tenant.Queue().Dequeue(ctx, queue.DequeueRequest{Queue: name, Lease: wire.Duration(time.Hour)})).Jobs
	for _, job := range jobs {
		Must(0, tenant.Queue().Nack(ctx, queue.NackRequest{Receipt: job.Receipt, Permanent: true}))
	}
	return len(jobs) > 0
}

func TestARedriveStopsAtTheQuotaOfJobs(t *testing.T) {
	onEachStore(t, func(t *testing.T, h *Host) {
		ctx, tenant := t.Context(), h.NewTenant(t)
		for range 5 {
			tenant.Enqueue(queue.EnqueueRequest{Queue: "q"})
			kill(ctx, tenant, "q")
		}
		setQuota(t, h, tenant, "queue_depth", 3)
		Eventually(t, "the redrive to fill the quota", func() bool {
			wantCode(t, "a redrive", errorOf(tenant.Queue().Redrive(ctx, queue.DeadRequest{Queue: "q", All: true})), fault.Throttled)
			return Must(tenant.Queue().Stats(ctx, "q")).Ready >= 3
		})
		if stats := Must(tenant.Queue().Stats(ctx, "q")); stats.Ready != 3 || stats.Dead != 2 {
			t.Errorf("got %+v", stats)
		}
	})
}

func TestNoticesReachAFullTenantAndDoNotGoRoundForEver(t *testing.T) {
	onEachStore(t, func(t *testing.T, h *Host) {
		ctx, tenant := t.Context(), tenantWithQuota(t, h, "queue_depth", 1)
		Must(0, tenant.Queue().Configure(ctx, queue.ConfigureRequest{Queue: "a", Policy: queue.Policy{OnDead: "b"}}))
		Must(0, tenant.Queue().Configure(ctx, queue.ConfigureRequest{Queue: "b", Policy: queue.Policy{OnDead: "a"}}))
		tenant.Enqueue(queue.EnqueueRequest{Queue: "a"})
		died := 0
		for died < 20 && kill(ctx, tenant, []string{"a", "b"}[died%2]) {
			died++
		}
		if died != 9 {
			t.Errorf("%d jobs died, want the first and 8 notices", died)
		}
	})
}

// slowBody is an upload that pauses before each MiB for longer than a host waits between measurements.
type slowBody struct{ left, inPart int }

func (b *slowBody) Read(p []byte) (int, error) {
	if b.left == 0 {
		return 0, io.EOF
	}
	if b.inPart == 0 {
		time.Sleep(400 * time.Millisecond)
		b.inPart = 1 << 20
	}
	n := min(len(p), b.inPart, b.left)
	b.left, b.inPart = b.left-n, b.inPart-n
	return n, nil
}

func blobBytes(ctx context.Context, tenant *Tenant) (total int64) {
	for _, object := range Must(tenant.Blob().List(ctx, blob.ListRequest{})).Objects {
		total += object.Size
	}
	return total
}

// putSlowly sends a body of undeclared length to a URL. A refusal may reach it as a broken connection.
func putSlowly(ctx context.Context, url string, size int) {
	request := Must(http.NewRequestWithContext(ctx, http.MethodPut, url, &slowBody{left: size}))
	if response, err := http.DefaultClient.Do(request); err == nil {
		_ = response.Body.Close()
	}
}

func TestSlowUploadsCannotPassTheQuota(t *testing.T) {
	const quota = 4 << 20
	onEachStore(t, func(t *testing.T, h *Host) {
		for name, upload := range map[string]func(*testing.T, *Tenant){
			"one": func(t *testing.T, tenant *Tenant) {
				_, err := tenant.Blob().Upload(t.Context(), blob.WriteRequest{Key: "k"}, &slowBody{left: 2 * quota}, -1)
				if err == nil {
					t.Error("it was stored")
				}
			},
			"presigned": func(t *testing.T, tenant *Tenant) {
				request := blob.PresignUploadRequest{WriteRequest: blob.WriteRequest{Key: "k"}}
				putSlowly(t.Context(), Must(tenant.Blob().PresignUpload(t.Context(), request)).URL, 2*quota)
			},
			"two that each fit": func(t *testing.T, tenant *Tenant) {
				ended := make(chan error)
				for _, key := range []string{"a", "b"} {
					go func() {
						ended <- errorOf(tenant.Blob().Upload(t.Context(), blob.WriteRequest{Key: key}, &slowBody{left: quota - 1000}, -1))
					}()
				}
				if errors.Join(<-ended, <-ended) == nil {
					t.Error("both were stored")
				}
			},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				ctx, tenant := t.Context(), tenantWithQuota(t, h, "stored_bytes", quota)
				upload(t, tenant)
				if stored := blobBytes(ctx, tenant); stored > quota {
					t.Errorf("the tenant stores %d bytes", stored)
				}
				// A refused upload holds no room.
				for _, key := range []string{"k", "a", "b"} {
					Must(0, tenant.Blob().Delete(ctx, key))
				}
				Eventually(t, "room", func() bool {
					return errorOf(tenant.Blob().Upload(ctx, blob.WriteRequest{Key: "k"}, bytes.NewReader(make([]byte, 3<<20)), 3<<20)) == nil
				})
				wantCode(t, "a copy", errorOf(tenant.Blob().Copy(ctx, blob.CopyRequest{From: "k", To: "copy"})), fault.Limit)
			})
		}
	})
}

func TestNativeUploadsCountBeforeTheyAreCompleted(t *testing.T) {
	const quota = 1 << 20
	testenv.DurableStores(t, func(t *testing.T, store string) {
		ctx := t.Context()
		h := Start(t, host.Config{Backend: primitives.Config{Store: store, Blobs: blob.Options{URL: testenv.Bucket(t)}}})
		tenant := tenantWithQuota(t, h, "stored_bytes", quota)
		presign := func(key string) (blob.Presigned, error) {
			return tenant.Blob().PresignUpload(ctx, blob.PresignUploadRequest{WriteRequest: blob.WriteRequest{Key: key}, Native: true})
		}
		fitting, tooLarge := Must(presign("fitting")), Must(presign("too large"))
		expect(t, Do(t, http.MethodPut, fitting.URL, strings.Repeat("x", 700<<10)), http.StatusOK, "")
		expect(t, Do(t, http.MethodPut, tooLarge.URL, strings.Repeat("x", 2*quota)), http.StatusOK, "")

		// The tenant writes nothing, so it is maintenance that finds the upload and deletes it.
		Eventually(t, "the large upload to be counted and deleted", func() bool {
			Must(h.Maintain(ctx))
			return errors.Is(errorOf(tenant.Blob().CompleteUpload(ctx, blob.CompleteRequest{Upload: tooLarge.Upload})), fault.Precondition)
		})
		// This write's condition fails, so it takes none of the room that it asks for.
		beside := blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "k", Conditions: blob.Conditions{IfMatch: "none"}}, Body: noise(500 << 10)}
		Eventually(t, "the other upload to count", func() bool { return errors.Is(errorOf(tenant.Blob().Put(ctx, beside)), fault.Limit) })
		Must(tenant.Blob().CompleteUpload(ctx, blob.CompleteRequest{Upload: fitting.Upload}))
		wantCode(t, "a copy", errorOf(tenant.Blob().Copy(ctx, blob.CopyRequest{From: "fitting", To: "copy"})), fault.Limit)

		setQuota(t, h, tenant, "stored_bytes", 1000)
		wantCode(t, "a URL for a full tenant", errorOf(presign("more")), fault.Limit)
	})
}

func TestQueuesCountWhileTheyAreInUse(t *testing.T) {
	onEachStore(t, func(t *testing.T, h *Host) {
		ctx, tenant := t.Context(), tenantWithQuota(t, h, "queues", 4)
		queues := tenant.Queue()
		enqueue := func(name string) error { return errorOf(queues.Enqueue(ctx, queue.EnqueueRequest{Queue: name})) }
		waiting := tenant.Enqueue(queue.EnqueueRequest{Queue: "waiting"})
		Must(0, enqueue("dead"))
		kill(ctx, tenant, "dead")
		Must(0, queues.Pause(ctx, "paused"))
		Must(0, queues.Configure(ctx, queue.ConfigureRequest{Queue: "configured", Policy: queue.Policy{MaxAttempts: 3}}))

		wantCode(t, "a job", enqueue("new"), fault.Limit)
		wantCode(t, "a pause", queues.Pause(ctx, "new"), fault.Limit)
		notices := queue.ConfigureRequest{Queue: "configured", Policy: queue.Policy{OnDead: "new"}}
		wantCode(t, "a queue for notices", queues.Configure(ctx, notices), fault.Limit)
		wantCode(t, "a deploy", errorOf(tenant.Deploy(ctx, Upload("app", []byte("\x00asm"), "[[job]]\nqueue = \"new\""))), fault.Limit)
		Must(0, queues.Resume(ctx, "new"))
		if listed := Must(queues.Queues(ctx, queue.QueuesRequest{})).Queues; len(listed) != 4 {
			t.Fatalf("the queues are %+v", listed)
		}
		Must(0, enqueue("dead"))
		kill(ctx, tenant, "dead")

		for name, free := range map[string]func() error{
			"after a cancel": func() error { return errorOf(queues.Cancel(ctx, "waiting", waiting)) },
			"after a purge":  func() error { return errorOf(queues.Purge(ctx, queue.DeadRequest{Queue: "dead", All: true})) },
			"after a resume": func() error { return queues.Resume(ctx, "paused") },
			"after a reset":  func() error { return queues.Configure(ctx, queue.ConfigureRequest{Queue: "configured"}) },
		} {
			Must(0, free())
			Eventually(t, "room "+name, func() bool { return enqueue(name) == nil })
			wantCode(t, "a second queue "+name, enqueue("new"), fault.Limit)
		}

		// Of the old queues, only the one that keeps a cancelled job outlasts a sweep.
		Eventually(t, "idle queues to be forgotten", func() bool {
			Must(h.Maintain(ctx))
			return len(Must(queues.Queues(ctx, queue.QueuesRequest{})).Queues) == 5
		})
		Must(queues.Status(ctx, "waiting", waiting))
	})
}

func TestQueuesThatKeepOnlyFinishedJobsAreBoundedToo(t *testing.T) {
	onEachStore(t, func(t *testing.T, h *Host) {
		ctx, tenant := t.Context(), h.NewTenant(t)
		for i := range 10 {
			name := fmt.Sprint("q", i)
			Must(tenant.Queue().Cancel(ctx, name, tenant.Enqueue(queue.EnqueueRequest{Queue: name})))
		}
		setQuota(t, h, tenant, "queues", 1)
		Eventually(t, "the refusal to name its cause", func() bool {
			_, err := tenant.Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "new"})
			wantCode(t, "an eleventh name", err, fault.Limit)
			return strings.Contains(err.Error(), "10 times its quota")
		})
		tenant.Enqueue(queue.EnqueueRequest{Queue: "q0"})
	})
}

func TestPartitionsPastTheQuotaAreRefused(t *testing.T) {
	onEachStore(t, func(t *testing.T, h *Host) {
		ctx, streams := t.Context(), tenantWithQuota(t, h, "stream_partitions", 10).Stream()
		create := func(name string) error {
			return errorOf(streams.Create(ctx, stream.CreateRequest{Stream: name, Partitions: 6}))
		}
		Must(0, create("a"))
		Must(0, create("a"))
		wantCode(t, "a second stream", create("b"), fault.Limit)
		Must(0, streams.Delete(ctx, stream.Name{Stream: "a"}))
		Eventually(t, "room", func() bool { return create("b") == nil })
	})
}

func TestReplacedBlobsKeepNoMoreThanTheQuotaAgain(t *testing.T) {
	const quota, size = 100 << 10, 30 << 10
	testenv.DurableStores(t, func(t *testing.T, store string) {
		ctx, h := t.Context(), Start(t, host.Config{Backend: primitives.Config{Store: store}})
		tenant, inspector := tenantWithQuota(t, h, "stored_bytes", quota), testenv.Inspect(t, store)
		for range 8 {
			Eventually(t, "room", func() bool {
				return errorOf(tenant.Blob().Put(ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "k"}, Body: noise(size)})) == nil
			})
		}
		// What is left is the object, and the three newest that it replaced.
		Eventually(t, "the older bytes to go", func() bool {
			wantCode(t, "a write that has the tenant measured", setKeyOfSize(ctx, tenant, quota), fault.Limit)
			Must(h.Maintain(ctx))
			return len(inspector.Query(`SELECT content FROM kiln.blob_chunks`)) == 4
		})
	})
}
