package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/host/internal/webhook"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// maxWebhook bounds a body that is verified or enqueued, which is held in memory. GitHub sends up to 25 MB.
	maxWebhook plugins.Size = 32 << 20
	// hookAlertPause is the least time between two alerts of a kind about one route.
	hookAlertPause = time.Minute
)

var (
	errUnsigned = errors.New("the request's signature is missing, wrong or too old")
	errNoSecret = fault.New(fault.Unavailable, "this route cannot check signatures now; try again later")
	errMethod   = errors.New("this route takes POST or PUT")
)

// serveHook does what a route's verify and enqueue ask for. If that has not answered the request, the
// handler is to.
func (g *gateway) serveHook(v *visit, x *exchange) (answered bool, err error) {
	r, verify := v.r, v.route.Verify
	slack := verify != nil && verify.Scheme == plugins.Slack
	if v.route.Enqueue != "" && r.Method != http.MethodPost && r.Method != http.MethodPut {
		return false, errMethod
	}
	var claim *webhook.Claim
	if verify != nil {
		if claim, err = webhook.ReadClaim(verify, r.Header, time.Now()); err != nil {
			if slack && isSlackCertificateCheck(x) {
				return true, nil
			}
			return false, g.reject(v, err)
		}
	}
	body, err := x.gather(int64(min(g.MaxBody, maxWebhook)), false)
	if err != nil {
		return false, err
	}
	if r.ContentLength = int64(len(body)); verify != nil {
		keys, err := g.keys(v)
		if err != nil {
			return false, err
		}
		if !claim.Holds(body, keys...) {
			return false, g.reject(v, fmt.Errorf("secret %q did not sign it", verify.Secret))
		}
	}
	if v.route.Enqueue == "" && !slack {
		return false, nil
	}
	delivery := webhook.Describe(claim, r.Header, body)
	if delivery.Challenge != "" {
		writeText(x.w, http.StatusOK, delivery.Challenge)
		return true, nil
	}
	if v.route.Enqueue == "" {
		return false, nil
	}
	// Only now, so that forgeries spend none of the tenant's quota.
	if err := g.Calls.Admit(r.Context(), v.tenant); err != nil {
		return false, err
	}
	job := delivery.Job(v.plugin, v.route, v.target, r.Header, body)
	result, err := webhook.Enqueue(r.Context(), g.Backend.Tenant(v.tenant), job, g.Backend.Limits().Queue.PayloadBytes)
	if err != nil {
		g.hookAlert(v, "enqueue", fmt.Errorf("a delivery was not stored: %w", fault.From(err)))
		return false, err
	}
	if !slack { // Slack wants a 200, and shows its users any body.
		x.w.Header().Set("Content-Type", "application/json")
		x.w.WriteHeader(http.StatusAccepted)
		_ = json.NewEncoder(x.w).Encode(result) // The job is stored, whether or not the sender hears.
	}
	return true, nil
}

// isSlackCertificateCheck recognises the unsigned request with which Slack tests a command's URL.
func isSlackCertificateCheck(x *exchange) bool {
	body, _ := x.gather(1<<10, false)
	form, _ := url.ParseQuery(string(body))
	return form.Get("ssl_check") == "1"
}

// keys returns those of the route's secrets that are live, of which there must be one.
func (g *gateway) keys(v *visit) (keys [][]byte, err error) {
	verify := v.route.Verify
	for _, name := range []string{verify.Secret, verify.PreviousSecret} {
		if name == "" {
			continue
		}
		secret, err := g.Backend.Tenant(v.tenant).Config().Secret(v.r.Context(), name)
		if err != nil {
			g.hookAlert(v, "secret", fmt.Errorf("secret %q cannot be read: %w", name, fault.From(err)))
			return nil, errNoSecret
		}
		if key, err := webhook.Key(verify.Scheme, secret.Value); err == nil {
			keys = append(keys, key)
		} else if secret.Found {
			g.hookAlert(v, "secret", fmt.Errorf("secret %q %w", name, err))
		} else if name == verify.Secret {
			g.hookAlert(v, "secret", fmt.Errorf("secret %q is not set; store it with: kiln secret set %[1]s", name))
		}
	}
	if len(keys) == 0 {
		return nil, errNoSecret
	}
	return keys, nil
}

// reject tells the plugin's owner why, and the sender nothing.
func (g *gateway) reject(v *visit, why error) error {
	g.hookAlert(v, "refused", fmt.Errorf("a request from %s was refused, because %w", v.client.address.Addr(), why))
	g.Telemetry.Refused(v.tenant, telemetry.Signature)
	return errUnsigned
}

func (g *gateway) hookAlert(v *visit, topic string, message error) {
	if g.alerts.due(v.version, topic+v.route.Path, hookAlertPause) {
		g.Calls.Alert(v.r.Context(), v.version, fmt.Errorf("webhook %s: %w", v.route.Path, message))
	}
}
