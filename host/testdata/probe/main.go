// Probe is the plugin that the host's tests drive. Its handlers behave well or badly on request.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
)

var (
	counter int
	hoard   [][]byte
)

func init() {
	kiln.HandleHTTP(http.HandlerFunc(serve))
	for _, queue := range []string{"work", "other"} {
		kiln.HandleJob(queue, work)
	}
}

func main() {}

// misbehave does what is named, if it knows the name.
func misbehave(how string) {
	switch how {
	case "spin":
		slog.Info("spinning")
		for {
			counter++
		}
	case "sleep":
		slog.Info("sleeping")
		time.Sleep(time.Hour)
	case "recurse":
		recurse(0)
	case "eat":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	case "flood":
		for {
			fmt.Println(strings.Repeat("x", 1000))
		}
	case "panic":
		panic("the secret is out")
	case "exit":
		os.Exit(3)
	}
}

func recurse(depth int) int { return recurse(depth+1) + depth }

func serve(w http.ResponseWriter, r *http.Request) {
	name, _, _ := strings.Cut(r.URL.Path[1:], "/")
	misbehave(name)
	flush := http.NewResponseController(w).Flush
	switch name {
	case "count":
		counter++
		fmt.Fprint(w, counter)
	case "random":
		fmt.Fprint(w, rand.Uint64())
	case "visit":
		n, err := kv.Increment(r.Context(), "visits", 1)
		fmt.Fprint(w, n, " ", err)
	case "cookies":
		http.SetCookie(w, &http.Cookie{Name: "a", Value: "1"})
		http.SetCookie(w, &http.Cookie{Name: "b", Value: "2", Expires: time.Unix(0, 0)})
		w.Header().Set("X-Bytes", "caf\xe9")
		w.WriteHeader(http.StatusTeapot)
	case "copy":
		for buffer := make([]byte, 32<<10); ; {
			n, err := r.Body.Read(buffer)
			w.Write(buffer[:n])
			if flush(); err != nil {
				return
			}
		}
	case "swallow":
		n, _ := io.Copy(io.Discard, r.Body)
		kv.Set(r.Context(), "swallowed", []byte(fmt.Sprint(n)))
	case "half":
		fmt.Fprint(w, "the first half")
		flush()
		misbehave(r.URL.Query().Get("then"))
	case "short":
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "less than promised")
		flush()
	case "gush":
		for chunk := make([]byte, 64<<10); ; {
			w.Write(chunk)
		}
	case "log":
		slog.Warn("a line", "n", 1)
		fmt.Println("printed")
	default:
		body, _ := io.ReadAll(r.Body)
		json.NewEncoder(w).Encode(map[string]any{"Method": r.Method, "Target": r.RequestURI, "Host": r.Host, "Header": r.Header, "Body": body})
	}
}

func work(ctx context.Context, job *kiln.Job) error {
	misbehave(job.Kind)
	switch job.Kind {
	case "count":
		counter++
		job.Result = []byte(strconv.Itoa(counter))
	case "fail":
		return errors.New(string(job.Payload))
	case "permanent":
		return kiln.Permanent(errors.New("never"))
	case "huge":
		job.Result = make([]byte, 2<<20)
	case "resume":
		if job.Attempt == 1 {
			return kiln.RetryAfter(0, errors.Join(errors.New("halfway"), job.SaveCheckpoint(ctx, []byte("step 2"))))
		}
		job.Result = job.Checkpoint
	case "snooze":
		if n, _ := kv.Increment(ctx, "snoozes", 1); n <= 3 {
			return kiln.Snooze(time.Millisecond)
		}
	case "hold": // until the key in the payload exists
		slog.Info("holding")
		kv.Increment(ctx, "holding", 1)
		for {
			if open, _ := kv.Exists(ctx, string(job.Payload)); open {
				return nil
			}
			time.Sleep(20 * time.Millisecond)
		}
	case "nap":
		time.Sleep(2 * time.Millisecond)
		job.Result = []byte(time.Now().Format(time.RFC3339Nano))
	default:
		job.Result = job.Payload
	}
	return nil
}
