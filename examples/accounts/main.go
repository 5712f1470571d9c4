// Command accounts is a Kiln plugin with sign-up by e-mail, login, and API keys behind a flag.
package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/kilnhost/kiln/sdk/go/auth"
	"github.com/kilnhost/kiln/sdk/go/kiln"
)

const maxForm = 16 << 10

var sessions auth.Sessions

func init() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", usage)
	mux.Handle("POST /signup", handler(signUp))
	mux.HandleFunc("GET /confirm", askForPassword)
	mux.Handle("POST /confirm", handler(confirm))
	mux.Handle("POST /login", handler(logIn))
	mux.Handle("POST /logout", handler(sessions.Logout))
	mux.Handle("GET /me", sessions.Require(handler(showSession)))
	mux.Handle("POST /keys", sessions.Require(handler(createKey)))
	mux.Handle("GET /api/me", auth.RequireKey(handler(showKey), profileScope))
	// Another site's form could otherwise log a visitor in to an account that is not theirs.
	kiln.HandleHTTP(http.NewCrossOriginProtection().Handler(mux))
	kiln.HandleJSON(mailQueue, sendLink)
}

func main() {}

func usage(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, "POST an email to signup, and follow the link that it gets. Without a mailer, `kiln logs` shows the link.")
}

// refusal is an error that is the client's to fix.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// handler reads a request's form, and answers for an error.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if err := r.ParseForm(); err != nil {
		http.Error(w, "the form is malformed or too large: "+err.Error(), http.StatusBadRequest)
		return
	}
	err := h(w, r)
	if refused, ok := errors.AsType[refusal](err); ok {
		http.Error(w, refused.text, refused.status)
	} else if denied, ok := errors.AsType[tooMany](err); ok {
		denied.Refuse(w)
	} else if err != nil {
		slog.Error("the request failed", "error", err)
		http.Error(w, "that did not work; try again later", http.StatusServiceUnavailable)
	}
}
