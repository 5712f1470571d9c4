// Plugin is the guest of the rows that measure whole hosts.
package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/queue"
)

func init() {
	kiln.HandleHTTP(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			length, _ := time.ParseDuration(r.URL.RawQuery)
			spin(length)
		}
		fmt.Fprint(w, "hello")
	}))
	kiln.HandleJob("spin", func(context.Context, *kiln.Job) error {
		spin(time.Second)
		return nil
	})
	kiln.HandleJob("clock", func(_ context.Context, job *kiln.Job) error {
		job.Result = fmt.Append(nil, time.Now().UnixNano())
		return nil
	})
	kiln.HandleJob("sleep", func(_ context.Context, job *kiln.Job) error {
		job.Result = fmt.Append(nil, time.Now().UnixNano())
		length, err := time.ParseDuration(string(job.Payload))
		time.Sleep(length)
		return err
	})
	kiln.HandleJob("noop", func(context.Context, *kiln.Job) error { return nil })
	kiln.HandleJob("count", count)
	kiln.HandleStream("events", func(context.Context, *kiln.Record) error { return nil })
}

func main() {}

// count reads the key that the job names, writes it back one higher, and enqueues a job.
func count(ctx context.Context, job *kiln.Job) error {
	key := string(job.Payload)
	value, _, err := kv.Get(ctx, key)
	if err != nil {
		return err
	}
	n, _ := strconv.Atoi(string(value))
	if err := kv.Set(ctx, key, []byte(strconv.Itoa(n+1))); err != nil {
		return err
	}
	_, err = queue.Enqueue(ctx, queue.Job{Queue: "next", Payload: job.Payload})
	return err
}

func spin(length time.Duration) (sum int) {
	for began := time.Now(); time.Since(began) < length; {
		for i := range 100_000 {
			sum += i * i
		}
	}
	return sum
}
