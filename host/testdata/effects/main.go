// Effects has the handlers for the tests of streams, atomic calls and quotas.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/sdk/go/inbox"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/pubsub"
	"github.com/kilnhost/kiln/sdk/go/queue"
	"github.com/kilnhost/kiln/sdk/go/stream"
)

func init() {
	kiln.HandleJob("work", func(ctx context.Context, job *kiln.Job) error { return obey(ctx, string(job.Payload)) })
	kiln.HandleStream("events", func(ctx context.Context, r *kiln.Record) error { return obey(ctx, string(r.Payload)) })
	kiln.HandleBatch("batches", func(ctx context.Context, records []kiln.Record) (err error) {
		for _, r := range records {
			err = errors.Join(err, obey(ctx, string(r.Payload)))
		}
		return err
	})
	kiln.HandleHTTP(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		script, _ := io.ReadAll(r.Body)
		if err := obey(r.Context(), string(script)); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		fmt.Fprint(w, "done")
	}))
}

func main() {}

// obey runs steps such as "add:n fail", until one fails.
func obey(ctx context.Context, script string) (err error) {
	for _, step := range strings.Fields(script) {
		switch verb, arg, _ := strings.Cut(step, ":"); verb {
		case "add":
			err = kv.Add(ctx, arg, 1)
		case "bump":
			value, _, _ := kv.Get(ctx, arg)
			n, _ := strconv.Atoi(string(value))
			time.Sleep(time.Millisecond)
			err = kv.Set(ctx, arg, fmt.Append(nil, n+1))
		case "note":
			key, text, _ := strings.Cut(arg, "=")
			value, _, _ := kv.Get(ctx, key)
			err = kv.Set(ctx, key, append(value, text...))
		case "need":
			if found, _ := kv.Exists(ctx, arg); !found {
				slog.Info("lacking " + arg)
				err = errors.New("there is no " + arg)
			}
		case "once":
			first, failure := inbox.First(ctx, "test", arg)
			if err = failure; err == nil && !first {
				return nil
			}
		case "flood":
			for i := range 1001 {
				_ = kv.Set(ctx, fmt.Sprint("flood", i), nil)
			}
		case "chatter":
			for range 100 {
				slog.Info(strings.Repeat("x", 1000))
			}
		case "spin":
			length, _ := time.ParseDuration(arg)
			for began := time.Now(); time.Since(began) < length; {
				for i := 0; i < 10_000; i++ {
					sink += i * i
				}
			}
		case "clock":
			err = kv.Set(ctx, "clock", []byte(time.Now().Format(time.RFC3339)))
		case "hoard":
			sink += len(strings.Repeat("x", 64<<20))
		case "wait":
			for found := false; !found && err == nil; time.Sleep(10 * time.Millisecond) {
				found, err = kv.Exists(ctx, arg)
			}
		case "enqueue":
			_, err = queue.Enqueue(ctx, queue.Job{Queue: arg})
		case "append":
			_, err = stream.Append(ctx, arg, stream.Record{Payload: []byte("appended")})
		case "publish":
			err = pubsub.Publish(ctx, arg, nil)
		case "consume":
			err = consume(ctx)
		case "fail":
			err = errors.New("it failed")
		case "reject":
			err = kiln.Permanent(errors.New("it is no good"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var sink int

// consume uses both models as an outside consumer would, and notes what it saw.
func consume(ctx context.Context) error {
	var seen []any
	see := func(value any, err error) {
		if records, ok := value.([]stream.Record); ok {
			value = len(records)
		}
		seen = append(seen, value, err)
	}
	for _, g := range []stream.Group{{Stream: "acks", Name: "g"}, {Stream: "commits", Name: "g"}} {
		see(stream.Create(ctx, g.Stream, stream.Config{Ack: g.Stream == "acks", Partitions: 1}))
		see(g.Create(ctx, stream.Earliest))
		see(nil, errors.Join(stream.AppendJSON(ctx, g.Stream, "k", 1), stream.AppendJSON(ctx, g.Stream, "k", 2)))
		all, _, err := stream.Read(ctx, g.Stream, stream.Earliest, "", 0, 0)
		if err != nil {
			return fmt.Errorf("%v", seen)
		}
		if see(all, err); g.Stream == "acks" {
			see(g.Read(ctx, "a", 1, 0))
			see(g.Claim(ctx, "b", 0, 0))
			see(g.Touch(ctx, "b", all[0].ID))
			for pending, err := range g.Pending(ctx) {
				see(pending.Deliveries, err)
			}
			see(g.Ack(ctx, all[0].ID))
			see(stream.TrimAcked(ctx, g.Stream))
		} else {
			polled, err := g.Poll(ctx, "m", 0, 1, 0)
			see(polled, errors.Join(err, g.Commit(ctx, polled...), g.Leave(ctx, "m")))
		}
		see(g.Lag(ctx))
		see(stream.Depth(ctx, g.Stream))
	}
	return kv.Set(ctx, "seen", []byte(strings.Join(strings.Fields(strings.ReplaceAll(fmt.Sprintln(seen...), "<nil>", "")), " ")))
}
