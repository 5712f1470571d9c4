package postgres_test

import (
	"errors"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/conformance"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
	"github.com/kilnhost/kiln/primitives/schedule"
)

func TestConformanceOfWhatHostsAnnounce(t *testing.T) {
	store := conformance.Store{NewURL: testenv.Postgres, Shared: true}
	t.Run("pubsub", func(t *testing.T) { conformance.PubSub(t, store) })
	t.Run("schedule", func(t *testing.T) { conformance.Schedule(t, store) })
	t.Run("config", func(t *testing.T) { conformance.Config(t, store) })
}

func TestBehindAPoolerSchedulesPollAndMessagesUseTheDirectURL(t *testing.T) {
	pooled := func(t testing.TB, direct string) string {
		return testenv.PgBouncer(t, direct) + "&default_query_exec_mode=cache_describe"
	}
	t.Run("schedule", func(t *testing.T) {
		conformance.Schedule(t, conformance.Store{Shared: true, NewURL: func(t testing.TB) string { return pooled(t, testenv.Postgres(t)) }})
	})
	direct := testenv.Postgres(t)
	settings := primitives.Config{Store: pooled(t, direct), ListenURL: direct}
	sender, listener := openBackend(t, settings).Tenant("a"), openBackend(t, settings).Tenant("a")
	hearsEventually(t, sender, subscribed(t, listener), "pooled")
	ok(t, sender.Config().Set(t.Context(), config.SetRequest{Key: "k"}))
	if entry, err := listener.Config().Get(t.Context(), "k"); !entry.Found {
		t.Errorf("got %+v, %v", entry, err)
	}
}

// subscribed passes on the messages of the topic "t" until the test ends.
func subscribed(t *testing.T, tenant *primitives.Tenant) <-chan pubsub.Message {
	subscription, err := tenant.PubSub().Subscribe(t.Context(), pubsub.SubscribeRequest{Topics: []string{"t"}})
	ok(t, err)
	messages := make(chan pubsub.Message, 100_000)
	go func() {
		for message, err := subscription.Next(t.Context()); err == nil; message, err = subscription.Next(t.Context()) {
			messages <- message
		}
	}()
	return messages
}

// hearsEventually publishes until the payload arrives, and reports whether a resync came first.
func hearsEventually(t *testing.T, sender *primitives.Tenant, messages <-chan pubsub.Message, payload string) (resynced bool) {
	eventually(t, "a message arrives", func() bool {
		_ = sender.PubSub().Publish(t.Context(), pubsub.PublishRequest{Topic: "t", Payload: []byte(payload)})
		for len(messages) > 0 {
			message := <-messages
			if resynced = resynced || message.Kind == pubsub.KindResync; string(message.Payload) == payload {
				return true
			}
		}
		return false
	})
	return resynced
}

func TestMessagesSchedulesAndSettingsKeepTheirPromisesInAnOutage(t *testing.T) {
	ctx, server := t.Context(), testenv.NewPostgres(t)
	options := config.Options{SecretKeys: config.NewSecretKey()}
	open := func(ttl, stale time.Duration) *primitives.Backend {
		return openBackend(t, primitives.Config{Store: server.URL(), Config: options, Limits: primitives.Limits{Config: config.Limits{CacheTTL: ttl, MaxStale: stale}}})
	}
	backend := open(time.Nanosecond, time.Hour)
	patient, strict, trusting := backend.Tenant("a"), open(time.Nanosecond, time.Nanosecond).Tenant("a"), open(time.Hour, time.Hour).Tenant("a")
	messages := subscribed(t, trusting)
	hearsEventually(t, patient, messages, "before")
	ok(t, patient.Config().Set(ctx, config.SetRequest{Key: "k", Value: []byte("v")}))
	ok(t, patient.Config().SetSecret(ctx, config.SetSecretRequest{Name: "s", Value: []byte("v")}))
	_, err := patient.Config().SetFlag(ctx, config.Flag{Name: "f", Enabled: true})
	ok(t, err)
	hearsEventually(t, patient, messages, "set")
	cached := func() (stale bool) {
		entry, err := patient.Config().Get(ctx, "k")
		secret, secretErr := patient.Config().Secret(ctx, "s")
		flag, flagErr := patient.Config().Evaluate(ctx, config.EvaluateRequest{Name: "f"})
		if ok(t, errors.Join(err, secretErr, flagErr)); string(entry.Value) != "v" || string(secret.Value) != "v" || !flag.On {
			t.Errorf("got %+v, %+v and %+v", entry, secret, flag)
		}
		return entry.Stale && flag.Stale
	}
	cached()
	_, _ = strict.Config().Get(ctx, "k")
	_, _ = trusting.Config().Get(ctx, "k")
	due := time.Now().UTC().Truncate(time.Second)
	_, err = patient.Schedule().Set(ctx, schedule.Definition{Name: "once", At: due, Queue: "q"})
	ok(t, err)

	server.Stop()
	// A write on a connection that died unnoticed would be uncertain.
	for range 32 {
		_ = backend.Ping(ctx)
	}
	failure := func(_ any, err error) error { return err }
	for what, err := range map[string]error{
		"publish":              patient.PubSub().Publish(ctx, pubsub.PublishRequest{Topic: "t"}),
		"a config write":       patient.Config().Set(ctx, config.SetRequest{Key: "k"}),
		"an uncached read":     failure(patient.Config().Get(ctx, "other")),
		"an uncached flag":     failure(patient.Config().Evaluate(ctx, config.EvaluateRequest{Name: "other"})),
		"past the stale bound": failure(strict.Config().Get(ctx, "k")),
		"a schedule's status":  failure(patient.Schedule().Status(ctx, "once")),
		"run now":              failure(patient.Schedule().Run(ctx, "once")),
		"a tick":               failure(backend.Services().Schedule.Tick(ctx)),
	} {
		if !errors.Is(err, fault.Unavailable) {
			t.Errorf("%s: got %v", what, err)
		}
	}
	if !cached() {
		t.Error("what the cache served is not marked stale")
	}

	server.Start()
	if !hearsEventually(t, patient, messages, "after") {
		t.Error("the subscriber was not told to resync")
	}
	eventually(t, "reads are fresh", func() bool { return !cached() })
	session(t, server.URL(), `UPDATE kiln.settings SET value = 'unannounced' WHERE kind = 'config'`)
	eventually(t, "a host that reconnected distrusts its cache", func() bool {
		entry, _ := trusting.Config().Get(ctx, "k")
		return string(entry.Value) == "unannounced"
	})
	_, err = backend.Services().Schedule.Tick(ctx)
	ok(t, errors.Join(err, failure(patient.Queue().Status(ctx, "q", schedule.JobID("once", due)))))
}

func TestAnOccurrenceThatCannotBeEnqueuedStaysDue(t *testing.T) {
	ctx, url := t.Context(), testenv.Postgres(t)
	backend := openBackend(t, primitives.Config{Store: url})
	tenant, due := backend.Tenant("a"), time.Now().UTC().Truncate(time.Second)
	session(t, url, `ALTER TABLE kiln.jobs ADD CONSTRAINT refuse CHECK (queue <> 'bad')`)
	for _, name := range []string{"bad", "good"} {
		_, err := tenant.Schedule().Set(ctx, schedule.Definition{Name: name, At: due, Queue: name})
		ok(t, err)
	}
	fires := func(name string) bool {
		_, err := backend.Services().Schedule.Tick(ctx)
		ok(t, err)
		_, err = tenant.Queue().Status(ctx, name, schedule.JobID(name, due))
		return err == nil
	}
	if !fires("good") || fires("bad") {
		t.Fatal("only the good schedule should have fired")
	}
	if report, err := tenant.Schedule().Diagnostics(ctx); err != nil || report.Due != 1 || len(report.Failing) != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
	session(t, url, `ALTER TABLE kiln.jobs DROP CONSTRAINT refuse`)
	eventually(t, "the occurrence fires", func() bool { return fires("bad") })
}
