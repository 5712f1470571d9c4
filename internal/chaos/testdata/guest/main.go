// The guest of the chaos tests. Its handlers are not idempotent: each leaves a mark every time that its writes commit.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/queue"
	"github.com/kilnhost/kiln/sdk/go/schedule"
	"github.com/kilnhost/kiln/sdk/go/sqldb"
	"github.com/kilnhost/kiln/sdk/go/stream"
)

type message struct {
	ID, Key string
	// Work is how long the handler takes, and Keep how long its mark lasts.
	Work, Keep time.Duration
	RollBack   bool
}

var (
	// calls is 0 at the start of a call that starts clean.
	calls int
	db    = sqldb.Open()
)

func init() {
	kiln.HandleJob("plain", func(_ context.Context, job *kiln.Job) error {
		if work, err := time.ParseDuration(string(job.Payload)); err == nil {
			time.Sleep(work)
		}
		job.Result = fmt.Append(nil, job.Attempt, " ", calls)
		calls++
		return nil
	})
	kiln.HandleJSON("atomic", func(ctx context.Context, job *kiln.Job, m message) (any, error) {
		if err := mark(ctx, "atomic", m); err != nil {
			return nil, err
		}
		if _, err := queue.Enqueue(ctx, queue.Job{Queue: "child", Payload: job.Payload}); err != nil {
			return nil, err
		}
		_, err := stream.Append(ctx, "echo", stream.Record{Key: []byte(m.Key), Payload: job.Payload})
		return nil, err
	})
	kiln.HandleJSON("child", func(ctx context.Context, _ *kiln.Job, m message) (any, error) {
		return nil, mark(ctx, "child", message{ID: m.ID, Keep: m.Keep})
	})
	kiln.HandleJSON("tick", func(ctx context.Context, job *kiln.Job, m message) (any, error) {
		_, at, _ := schedule.Occurrence(job.Metadata)
		m.ID = strconv.FormatInt(at.Unix(), 10)
		return nil, mark(ctx, "tick", m)
	})
	for _, name := range []string{"commit", "ack", "kafka", "valkey", "echo", "outbox"} {
		kiln.HandleStreamJSON(name, func(ctx context.Context, _ *kiln.Record, m message) error {
			m.Work = 0
			return mark(ctx, name, m)
		})
	}
	kiln.WarmJSON(message{})
	mux := http.NewServeMux()
	mux.Handle("POST /http", serve(func(ctx context.Context, m message) error { return mark(ctx, "http", m) }))
	mux.Handle("POST /outbox", serve(send))
	kiln.HandleHTTP(mux)
}

func main() {}

// mark adds to the message's key its place among the messages that share its ordering key.
func mark(ctx context.Context, lane string, m message) (err error) {
	var place int64
	if m.Key != "" {
		if place, err = kv.Increment(ctx, "places/"+lane+"/"+m.Key, 1); err != nil {
			return err
		}
	}
	key := "marks/" + lane + "/" + m.ID
	marks, _, err := kv.Get(ctx, key)
	if err != nil {
		return err
	}
	time.Sleep(m.Work)
	var options []kv.Option
	if m.Keep > 0 {
		options = append(options, kv.TTL(m.Keep))
	}
	return kv.Set(ctx, key, fmt.Append(marks, place, " "), options...)
}

var errRolledBack = errors.New("rolled back")

func send(ctx context.Context, m message) error {
	payload, _ := json.Marshal(m)
	return sqldb.Transact(ctx, db, func(tx *sql.Tx) error {
		_, err := sqldb.AddEvent(ctx, tx, sqldb.Event{Stream: "outbox", Key: m.Key, Payload: payload})
		if err == nil && m.RollBack {
			return errRolledBack
		}
		return err
	})
}

// serve answers 503 if nothing was stored, and 502 if that is not known.
func serve(handle func(context.Context, message) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var m message
		err := json.NewDecoder(r.Body).Decode(&m)
		if err == nil {
			err = handle(r.Context(), m)
		}
		if errors.Is(err, errRolledBack) || errors.Is(err, kiln.ErrUnavailable) {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	}
}
