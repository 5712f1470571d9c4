// Plugin is the guest of the rows that measure whole hosts.
package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/sdk/go/kiln"
)

func init() {
	kiln.HandleHTTP(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if length, err := time.ParseDuration(r.URL.RawQuery); err == nil {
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
}

func main() {}

var sum int

func spin(length time.Duration) {
	for began := time.Now(); time.Since(began) < length; {
		for i := range 100_000 {
			sum += i * i
		}
	}
}
