// The Go guest of this package's tests.
package main

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"hash/maphash"
	"log"
	"log/slog"
	oldrand "math/rand"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strings"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings/testdata/web"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/queue"
)

var (
	calls      int
	atInit     error
	lastWriter http.ResponseWriter
)

func init() {
	_, atInit = kv.Increment(context.Background(), "n", 1)
	slog.Info("starting")

	mux := web.Routes()
	say := func(path string, text func(*http.Request) any) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, text(r)) })
	}
	say("/count", func(*http.Request) any { calls++; return calls })
	say("/at-init", func(*http.Request) any { return errors.Is(atInit, kiln.ErrDenied) })
	say("/metadata", func(r *http.Request) any { return kiln.RequestMetadata(r) })
	say("/random", func(*http.Request) any {
		return fmt.Sprint(oldrand.Int63(), rand.Uint64(), maphash.String(maphash.MakeSeed(), ""), " ", cryptorand.Text())
	})
	say("/collections", func(*http.Request) any {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		garbage := make([][]byte, 1000)
		for i := range garbage {
			garbage[i] = make([]byte, 1000)
		}
		runtime.ReadMemStats(&after)
		return fmt.Sprint(after.NumGC-before.NumGC, after.NextGC > after.HeapAlloc)
	})
	say("/timers", func(*http.Request) any {
		order := make(chan string, 2)
		go func() {
			time.Sleep(time.Millisecond)
			order <- "slept"
			time.AfterFunc(time.Millisecond, func() { order <- "fired" })
		}()
		return <-order + " " + <-order
	})
	say("/log", func(*http.Request) any {
		slog.Debug("hidden")
		slog.With("a", 1).WithGroup("g").Warn("bad \xff", "b", true, slog.Group("h", "c", errors.New("x")))
		log.Printf("plain")
		slog.New(kiln.LogHandler(slog.LevelDebug)).Debug("shown")
		return ""
	})
	say("/grants", func(r *http.Request) any {
		_, _, kvErr := kv.Get(r.Context(), "k")
		_, queueErr := queue.Stats(r.Context(), "q")
		return fmt.Sprint(kvErr, "|", queueErr, "|", new(kiln.Job).SaveProgress(r.Context(), ""))
	})
	for path, scenario := range map[string]func(*checker){"/kv": useKV, "/queue": useQueue, "/crowd": crowd} {
		say(path, func(r *http.Request) any {
			c := &checker{ctx: r.Context()}
			scenario(c)
			return c.String() + "ok"
		})
	}
	mux.HandleFunc("/late", func(w http.ResponseWriter, _ *http.Request) {
		if lastWriter != nil {
			_, err := lastWriter.Write(make([]byte, 1<<20))
			fmt.Fprint(w, err)
		}
		lastWriter = w
	})
	mux.HandleFunc("/panic", explode)
	mux.HandleFunc("/abort", func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	mux.HandleFunc("/short", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "10")
		w.Write([]byte("ok"))
	})
	mux.HandleFunc("/huge-header", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Huge", strings.Repeat("x", 1<<20))
	})
	kiln.HandleHTTP(mux)
	handleJobs()
}

func explode(w http.ResponseWriter, r *http.Request) {
	w.Write([]byte("half"))
	if r.FormValue("flush") != "" {
		w.(http.Flusher).Flush()
	}
	panic("bad \xff byte")
}

func main() {}
