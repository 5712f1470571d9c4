// The scenario's reference guest. host/languages_test.go says what every language's guest must do.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/sdk/go/auth"
	"github.com/kilnhost/kiln/sdk/go/blob"
	"github.com/kilnhost/kiln/sdk/go/config"
	"github.com/kilnhost/kiln/sdk/go/flags"
	"github.com/kilnhost/kiln/sdk/go/inbox"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/pubsub"
	"github.com/kilnhost/kiln/sdk/go/queue"
	"github.com/kilnhost/kiln/sdk/go/ratelimit"
	"github.com/kilnhost/kiln/sdk/go/schedule"
	"github.com/kilnhost/kiln/sdk/go/secrets"
	"github.com/kilnhost/kiln/sdk/go/sqldb"
	"github.com/kilnhost/kiln/sdk/go/stream"
	"github.com/kilnhost/kiln/sdk/go/telemetry"
)

func init() {
	mux := http.NewServeMux()
	mux.HandleFunc("/all", all)
	mux.HandleFunc("/inbox", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "inbox", must(inbox.First(r.Context(), "scenario", "m1")))
	})
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		w.Header().Set("X-Echo", r.Header.Get("X-Say"))
		w.WriteHeader(http.StatusCreated)
		must(w.Write(body))
	})
	mux.HandleFunc("/random", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, rand.Text()) })
	mux.HandleFunc("/measure", func(_ http.ResponseWriter, r *http.Request) {
		plan := telemetry.Attr{Key: "plan", Value: "pro"}
		ctx, outer := telemetry.Start(r.Context(), "outer", plan)
		ctx, inner := telemetry.Start(ctx, "inner")
		must(kv.Exists(ctx, "k"))
		inner.End(errors.New("no luck"))
		outer.End(nil)
		must(0, errors.Join(telemetry.Count("orders", 2, plan), telemetry.Gauge("stock", -1.5), telemetry.Observe("price", 7)))
	})
	mux.HandleFunc("/panic", func(http.ResponseWriter, *http.Request) { panic("boom") })
	mux.HandleFunc("/overflow", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, descend(0)) })
	kiln.HandleHTTP(mux)
	kiln.HandleJob("work", func(ctx context.Context, job *kiln.Job) error {
		if string(job.Payload) == "bad" {
			return kiln.Permanent(errors.New("bad job"))
		}
		return kv.Set(ctx, "job", job.Payload)
	})
	kiln.HandleStream("events", func(ctx context.Context, r *kiln.Record) error { return kv.Set(ctx, "record", r.Payload) })
	kiln.HandleMessage("news", func(ctx context.Context, m *kiln.Message) error { return kv.Set(ctx, "message", m.Payload) })
}

func main() {}

func all(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	must(0, kv.Set(ctx, "k", []byte("värde")))
	fmt.Fprintf(w, "kv %s %d\n", found(kv.Get(ctx, "k")), must(kv.Increment(ctx, "n", 5)))

	fmt.Fprintln(w, "queue", must(queue.Enqueue(ctx, queue.Job{Queue: "work", ID: "j1", Payload: []byte("job")})).ID)

	size := must(blob.Put(ctx, "b", []byte("bytes"))).Size
	fmt.Fprintf(w, "blob %d %s\n", size, found(blob.Get(ctx, "b")).Body)

	secret := must(auth.CreateToken(ctx, "reset", []byte("ann"), time.Minute))
	fmt.Fprintf(w, "auth %s\n", found(auth.ConsumeToken(ctx, "reset", secret)))

	policy := ratelimit.Policy{Name: "p", Limit: 3, Period: time.Hour}
	fmt.Fprintln(w, "ratelimit", must(policy.Check(ctx, "ann", 1)).Remaining)

	fmt.Fprintln(w, "schedule", must(schedule.Set(ctx, schedule.Definition{Name: "s", Cron: "0 0 1 1 *", Queue: "later"})).Cron)

	must(0, pubsub.Publish(ctx, "news", []byte("message")))
	fmt.Fprintln(w, "pubsub sent")

	fmt.Fprintln(w, "config", found(config.Get(ctx, "colour")))
	fmt.Fprintln(w, "flags", must(flags.Enabled(ctx, "beta", "ann")))
	fmt.Fprintf(w, "secrets %s\n", must(secrets.Get(ctx, "token")))
	fmt.Fprintln(w, "streams", len(must(stream.Append(ctx, "events", stream.Record{Payload: []byte("record")}))))

	var number int64
	var text string
	must(0, sqldb.Open().QueryRowContext(ctx, "SELECT $1 + 1, $2", 41, "text").Scan(&number, &text))
	fmt.Fprintln(w, "sql", number, text)

	if _, _, err := kv.Get(ctx, ""); errors.Is(err, kiln.ErrInvalid) {
		fmt.Fprintln(w, "error invalid")
	}
}

func descend(depth int) int { return descend(depth+1) + 1 } //nolint:staticcheck // It is meant to overflow.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func found[T any](value T, _ bool, err error) T { return must(value, err) }
