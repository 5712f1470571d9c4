// Listener is a plugin that uses pub/sub, schedules, config, flags and secrets through the SDK. A
// job's kind chooses what it does, and its result says what came of that.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/kilnhost/kiln/sdk/go/config"
	"github.com/kilnhost/kiln/sdk/go/flags"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/pubsub"
	"github.com/kilnhost/kiln/sdk/go/queue"
	"github.com/kilnhost/kiln/sdk/go/schedule"
	"github.com/kilnhost/kiln/sdk/go/secrets"
)

type say = func(...any)

func init() {
	for _, topic := range []string{"in", "also"} {
		kiln.HandleMessage(topic, echo)
	}
	kiln.HandleResync("in", func(context.Context) error {
		slog.Info("told to resync")
		return nil
	})
	for kind, do := range map[string]func(context.Context, *kiln.Job, say){
		"topics": topics, "schedules": schedules, "settings": settings,
		"": func(_ context.Context, job *kiln.Job, say say) {
			name, at, ok := schedule.Occurrence(job.Metadata)
			say(name, at.Year(), ok, string(job.Payload))
		},
	} {
		kiln.HandleJob("do", func(ctx context.Context, job *kiln.Job) error {
			do(ctx, job, func(values ...any) { job.Result = fmt.Appendln(job.Result, values...) })
			return nil
		}, kiln.Kind(kind))
	}
}

func main() {}

// echo passes what it hears on to the topic "out".
func echo(ctx context.Context, m *kiln.Message) error {
	switch {
	case m.Invalidation != nil:
		return pubsub.Invalidate(ctx, "out", *m.Invalidation)
	case string(m.Payload) == "panic":
		panic("as asked")
	}
	return pubsub.Publish(ctx, "out", fmt.Appendf(nil, "%s:%s", m.Topic, m.Payload))
}

func topics(ctx context.Context, _ *kiln.Job, say say) {
	say(errors.Is(pubsub.Publish(ctx, "out", make([]byte, 6000)), kiln.ErrLimit))
	signed, err := pubsub.Presign(ctx, time.Hour, "out")
	say(signed.URL, signed.ExpiresAt.After(time.Now()), err)
}

func schedules(ctx context.Context, _ *kiln.Job, say say) {
	info, err := schedule.Set(ctx, schedule.Definition{
		Name: "later", Cron: "@yearly", Zone: "Asia/Tokyo", OnOutage: schedule.CatchUp, Queue: "elsewhere", Priority: queue.Low, Metadata: map[string]string{"a": "b"},
	})
	say(info.NextAt.UTC().Format("01-02 15:04"), info.OnOutage == schedule.CatchUp, info.Priority, info.Metadata, err)
	info, err = schedule.Pause(ctx, "later")
	say(info.Paused, err)
	info, err = schedule.Resume(ctx, "later")
	say(info.Paused, err)
	id, err := schedule.Run(ctx, "later")
	say(id != "", err)
	for info, err := range schedule.List(ctx) {
		say(info.Name, err)
	}
	say(schedule.Delete(ctx, "later"))
	_, err = schedule.Status(ctx, "later")
	say(errors.Is(err, kiln.ErrNotFound))
	_, err = schedule.Set(ctx, schedule.Definition{Name: "once", At: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), Queue: "do", Payload: []byte("hi")})
	say(err)
}

func settings(ctx context.Context, job *kiln.Job, say say) {
	say(config.Set(ctx, "mine", "1"))
	say(config.GetOr(ctx, "none", "fallback"))
	say(config.GetMany(ctx, "mine", "none", "theirs"))
	for entry, err := range config.List(ctx, "m") {
		say(entry, err)
	}
	say(config.Delete(ctx, "mine"))
	e, err := flags.Evaluate(ctx, "size", string(job.Payload))
	say(e.On, e.Variant, e.Reason, err)
	say(flags.Value(ctx, "size", "", 0))
	say(flags.Enabled(ctx, "none", ""))
	text, err := flags.Value(ctx, "size", "", "fallback")
	say(text, err != nil)
	secret, err := secrets.Get(ctx, "token")
	say(strings.ToUpper(string(secret)), err)
	_, err = secrets.Get(ctx, "none")
	say(errors.Is(err, kiln.ErrNotFound))
}
