// Edge is the guest for tests of routes, webhooks, outbound HTTP and extensions.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/kilnhost/kiln/sdk/go/extension"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/webhook"
)

func init() {
	mux := http.NewServeMux()
	mux.HandleFunc("/", echo)
	mux.Handle("/fetch", handler(fetch))
	mux.Handle("/together", handler(together))
	mux.Handle("/sign", handler(sign))
	mux.Handle("/extension", handler(callExtension))
	mux.HandleFunc("/gush", func(w http.ResponseWriter, _ *http.Request) {
		for part, err := make([]byte, 256<<10), error(nil); err == nil; {
			_, err = w.Write(part)
		}
	})
	kiln.HandleHTTP(mux)
	kiln.HandleJob("events", func(_ context.Context, job *kiln.Job) error {
		job.Result = fmt.Appendf(nil, "%x", sha256.Sum256(job.Payload))
		return nil
	})
}

func main() {}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Set-Cookie", "a=1")
	w.Header().Set("Clear-Site-Data", `"*"`)
	w.Header().Set("Content-Security-Policy", "img-src 'self'")
	_ = json.NewEncoder(w).Encode(map[string]any{
		"target": r.RequestURI, "client": r.RemoteAddr, "tls": r.TLS != nil, "header": r.Header, "body": string(body[:min(len(body), 100)]), "size": len(body),
	})
}

type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

// fetch passes the request on to a URL, and the response back, as streams.
func fetch(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	request, err := http.NewRequestWithContext(r.Context(), r.Method, query.Get("url"), r.Body)
	if err != nil {
		return err
	}
	request.ContentLength, request.Host, request.Header["X-A"] = r.ContentLength, query.Get("host"), []string{"1", "2"}
	timeout, _ := time.ParseDuration(query.Get("timeout"))
	client := &http.Client{Timeout: timeout}
	if query.Has("clone") {
		client.Transport = http.DefaultTransport.(*http.Transport).Clone()
	}
	return relay(w, client, request)
}

func relay(w http.ResponseWriter, client *http.Client, request *http.Request) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	w.Header()["X-B"] = response.Header["X-B"]
	w.WriteHeader(response.StatusCode)
	_, err = io.Copy(flushing{w}, response.Body)
	return err
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	defer f.ResponseWriter.(http.Flusher).Flush()
	return f.ResponseWriter.Write(p)
}

// together makes three requests at once, each with a body that another goroutine writes.
func together(w http.ResponseWriter, r *http.Request) error {
	var requests sync.WaitGroup
	answers := make([]string, 3)
	for i := range answers {
		source, sink := io.Pipe()
		go func() {
			fmt.Fprint(sink, i)
			sink.Close()
		}()
		requests.Go(func() {
			response, err := http.Post(r.URL.Query().Get("url"), "", source)
			if answers[i] = fmt.Sprint(err); err == nil {
				defer response.Body.Close()
				body, _ := io.ReadAll(response.Body)
				answers[i] = string(body)
			}
		})
	}
	requests.Wait()
	_, err := io.WriteString(w, strings.Join(answers, " "))
	return err
}

func sign(w http.ResponseWriter, r *http.Request) error {
	request, err := webhook.NewRequest(r.Context(), r.FormValue("url"), "msg_1", []byte(`{"type":"paid"}`), webhook.NewSecret(), []byte(r.FormValue("secret")))
	if err != nil {
		return err
	}
	return relay(w, http.DefaultClient, request)
}

func callExtension(w http.ResponseWriter, r *http.Request) error {
	ctx, query := r.Context(), r.URL.Query()
	if timeout, err := time.ParseDuration(query.Get("timeout")); err == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	payload, _ := io.ReadAll(r.Body)
	answer, err := extension.Call(ctx, query.Get("name"), query.Get("operation"), payload)
	if err == nil {
		_, err = w.Write(answer)
	}
	return err
}
