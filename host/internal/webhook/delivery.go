package webhook

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/queue"
)

// idempotencyKey has the delivery's id where no scheme says otherwise.
const idempotencyKey = "Idempotency-Key"

// Delivery is what a request says of itself.
type Delivery struct {
	// ID is the same in each of the sender's retries. It is empty if the sender gives none.
	ID string
	// Event is the kind of event, or empty.
	Event string
	// Challenge is set if Slack is only checking the URL, and is the answer.
	Challenge string
}

// Describe reads a delivery whose claim holds. The claim is nil on a route without verify.
func Describe(c *Claim, header http.Header, body []byte) Delivery {
	if c == nil {
		return Delivery{ID: header.Get(idempotencyKey)}
	}
	d := Delivery{ID: c.id}
	var event struct {
		ID, Type, Challenge string
		EventID             string `json:"event_id"`
		Event               struct{ Type string }
	}
	if c.verify.Scheme != plugins.GitHub && c.verify.Scheme != plugins.HMAC {
		_ = json.Unmarshal(body, &event) // A body of another shape, such as a slash command's, is still a delivery.
	}
	switch c.verify.Scheme {
	case plugins.GitHub:
		d.Event = header.Get("X-GitHub-Event")
	case plugins.Standard:
		d.Event = event.Type
	case plugins.Stripe:
		d.ID, d.Event = event.ID, event.Type
	case plugins.Slack:
		if d.ID, d.Event = event.EventID, cmp.Or(event.Event.Type, event.Type); event.Type == "url_verification" {
			d.Challenge = event.Challenge
		}
	}
	if d.ID == "" && c.preamble != "" { // The same body at the same instant is a replay.
		d.ID = digest(c.preamble, string(body))
	}
	return d
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// Job returns the job for a request on a route that enqueues. Target is its path and query below the plugin.
func (d Delivery) Job(plugin string, route *plugins.Route, target string, header http.Header, body []byte) queue.EnqueueRequest {
	job := queue.EnqueueRequest{Queue: route.Enqueue, Payload: body, Metadata: map[string]string{targetKey: text(target)}}
	if d.ID != "" {
		job.ID = "hook-" + digest(plugin, route.Prefix(), d.ID)
	}
	if kind := text(d.Event); len(kind) <= queue.MaxNameBytes {
		job.Kind = kind
	}
	for name, values := range header {
		// The sender's own credentials are not stored, and "kiln-" is the host's to write.
		name = strings.ToLower(name)
		if name != "authorization" && name != "proxy-authorization" && name != "cookie" && !strings.HasPrefix(name, "kiln-") {
			job.Metadata[name] = text(strings.Join(values, ", "))
		}
	}
	return job
}

// text makes a sender's bytes fit to store as text.
func text(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}
