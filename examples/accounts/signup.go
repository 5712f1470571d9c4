package main

import (
	"context"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/mail"
	"strings"

	"github.com/kilnhost/kiln/sdk/go/auth"
	"github.com/kilnhost/kiln/sdk/go/config"
	"github.com/kilnhost/kiln/sdk/go/extension"
	"github.com/kilnhost/kiln/sdk/go/kiln"
	"github.com/kilnhost/kiln/sdk/go/kv"
	"github.com/kilnhost/kiln/sdk/go/queue"
)

const (
	mailQueue    = "mail"
	tokenPurpose = "set-password"

	maxEmail                 = 254
	minPassword, maxPassword = 8, 1024
)

func passwordKey(email string) string { return "password:" + email }

func emailOf(r *http.Request) (string, error) {
	email := strings.ToLower(strings.TrimSpace(r.PostForm.Get("email")))
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || len(email) > maxEmail {
		return "", refusal{http.StatusBadRequest, "email must be an address, such as ada@example.com"}
	}
	return email, nil
}

// signUp answers alike whether or not the account exists. If it does, the link resets its password.
func signUp(w http.ResponseWriter, r *http.Request) error {
	email, err := emailOf(r)
	if err != nil {
		return err
	}
	if err := admit(r, mails, email); err != nil {
		return err
	}
	if _, err := queue.EnqueueJSON(r.Context(), queue.Job{Queue: mailQueue}, email); err != nil {
		return err
	}
	w.WriteHeader(http.StatusAccepted)
	_, err = fmt.Fprintln(w, "A link is on its way.")
	return err
}

// sendLink makes the token itself, so that no job holds one, and takes the link's address from config, because
// a request's Host is the client's to choose.
func sendLink(ctx context.Context, _ *kiln.Job, email string) (struct{}, error) {
	base, err := config.GetOr(ctx, "accounts.url", "http://accounts.default.localhost:8080")
	if err != nil {
		return struct{}{}, err
	}
	token, err := auth.CreateToken(ctx, tokenPurpose, []byte(email), 0)
	if err != nil {
		return struct{}{}, err
	}
	return struct{}{}, mailLink(ctx, email, strings.TrimSuffix(base, "/")+"/confirm?token="+token)
}

// mailLink uses examples/mailer. On a host that has not granted it, such as a laptop, it logs the link instead.
func mailLink(ctx context.Context, email, link string) error {
	_, err := extension.CallJSON[struct{}](ctx, "mail", "send", map[string]any{
		"to": []string{email}, "subject": "Choose your password", "text": "Open this link within 15 minutes:\n\n" + link + "\n",
	})
	switch {
	case errors.Is(err, kiln.ErrDenied):
		slog.Info(fmt.Sprintf("mail to %s: %s", email, link))
		return nil
	case errors.Is(err, kiln.ErrInvalid), errors.Is(err, kiln.ErrPrecondition):
		return kiln.Permanent(err)
	}
	return err
}

// askForPassword consumes nothing, since mail scanners follow links too.
func askForPassword(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintf(w, `<!doctype html>
<title>Choose a password</title>
<form method="post" action="confirm">
<input type="hidden" name="token" value="%s">
<label>Password <input type="password" name="password" minlength="%d" autocomplete="new-password" required></label>
<button>Save</button>
</form>
`, html.EscapeString(r.URL.Query().Get("token")), minPassword)
}

func confirm(w http.ResponseWriter, r *http.Request) error {
	ctx, password := r.Context(), r.PostForm.Get("password")
	if len(password) < minPassword || len(password) > maxPassword {
		return refusal{http.StatusBadRequest, fmt.Sprintf("password must have %d to %d bytes", minPassword, maxPassword)}
	}
	payload, consumed, err := auth.ConsumeToken(ctx, tokenPurpose, r.PostForm.Get("token"))
	if err != nil {
		return err
	}
	if !consumed {
		return refusal{http.StatusForbidden, "the link is wrong, used or expired; sign up again for a new one"}
	}
	email := string(payload)
	hash, err := auth.HashPassword(ctx, password)
	if err != nil {
		return err
	}
	if err := kv.Set(ctx, passwordKey(email), []byte(hash)); err != nil {
		return err
	}
	if _, err := auth.RevokeSessions(ctx, email); err != nil {
		return err
	}
	return welcome(w, r, email)
}
