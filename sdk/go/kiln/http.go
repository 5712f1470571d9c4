package kiln

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// HandleHTTP makes handler serve the plugin's HTTP routes. Call it once, in func init. A nil
// handler means [http.DefaultServeMux].
//
// The handler sees the path below the plugin's prefix. Bodies stream in both directions, and
// [http.Flusher] works. A panic fails the call: the client gets an error status or, if the response
// has begun, a broken connection. Trailers, 1xx responses and hijacking are not supported.
func HandleHTTP(handler http.Handler) {
	if handler == nil {
		handler = http.DefaultServeMux
	}
	if !guest.Register("http", "", warmHTTP) {
		panic("kiln: HandleHTTP was called twice; put the routes on one http.ServeMux")
	}
	raw.HTTPHandlerHandle = func(request raw.HTTPHandlerRequest, timeout time.Duration) raw.Result[raw.HTTPPart, raw.TypesFailure] {
		return serve(handler, request, timeout)
	}
}

var errAborted = errors.New("the handler aborted the response with http.ErrAbortHandler")

func serve(handler http.Handler, request raw.HTTPHandlerRequest, timeout time.Duration) (result raw.Result[raw.HTTPPart, raw.TypesFailure]) {
	w := &response{header: http.Header{}, head: request.Method == http.MethodHead, declared: -1}
	err := guest.Call(timeout, func(ctx context.Context) (err error) {
		if r, parseErr := newRequest(ctx, request); parseErr != nil {
			http.Error(w, fmt.Sprint("400 Bad Request: ", parseErr), http.StatusBadRequest)
		} else {
			handler.ServeHTTP(w, r)
		}
		result.Value, err = w.finish()
		return err
	})
	w.closed = true
	if err == nil {
		return result
	}
	if p := (*guest.Panic)(nil); errors.As(err, &p) && p.Value == any(http.ErrAbortHandler) {
		err = errAborted
	}
	result.Err, result.Failed = guest.FailureOf(err), true
	return result
}

// warmHTTP serves a request of its own, on a mux of its own.
func warmHTTP() {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /items/{id}", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "id", Value: r.PathValue("id"), Expires: time.Now()})
		fmt.Fprintln(w, r.URL.Query().Get("q"), r.Header.Get("accept"), r.Cookies())
		warmJSON()
	})
	serve(mux, raw.HTTPHandlerRequest{
		Method: http.MethodPost, Target: []byte("/items/a%2Fb?q=c"), Proto: "HTTP/1.1",
		Headers: []raw.HTTPField{{Name: "Accept", Value: []byte("*/*")}, {Name: "Cookie", Value: []byte("a=b")}},
	}, time.Minute)
}
