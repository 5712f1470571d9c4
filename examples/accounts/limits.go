package main

import (
	"net"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/sdk/go/ratelimit"
)

var (
	// guesses protects one account from many clients, and mails one inbox.
	guesses = ratelimit.Policy{Name: "accounts.guesses", Algorithm: ratelimit.SlidingWindow, Limit: 5, Period: 15 * time.Minute}
	mails   = ratelimit.Policy{Name: "accounts.mails", Limit: 3, Period: time.Hour}
	// attempts protects many accounts from one client.
	attempts = ratelimit.Policy{Name: "accounts.attempts", Limit: 60, Period: time.Minute}
)

// tooMany is the error of a request that was denied.
type tooMany struct{ ratelimit.Decision }

func (tooMany) Error() string { return "too many requests" }

// admit charges a request to its client, and to an e-mail address under a policy.
func admit(r *http.Request, policy ratelimit.Policy, email string) error {
	client, _, _ := net.SplitHostPort(r.RemoteAddr)
	decision, err := attempts.Check(r.Context(), client, 1)
	if decision.Allowed {
		decision, err = policy.Check(r.Context(), email, 1)
	}
	if err == nil && !decision.Allowed {
		return tooMany{decision}
	}
	return err
}
