// Package greedy is a tenant that takes all that it can of a host, in each of the ways that once hurt other tenants.
// The host's tests run its loads one at a time, and the benchmarks all at once. Nothing else imports it.
package greedy

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/kv"
)

//go:embed guest.js
var guest []byte

// Queues is how many queues the plugin consumes beside "work" and "contended". They are named by [Queue].
const Queues = 450

// Queue names one of the plugin's many queues.
func Queue(number int) string { return fmt.Sprint("queue", number) }

// WebhookSecret signs deliveries to the route /hook, as GitHub does.
const WebhookSecret = "a secret of the greedy tenant"

const manifest = `name = "app"
module = "index.js"

[[http]]
path = "/"

[[http]]
path = "/atomic-read"
atomic = true

[[http]]
path = "/hook"
verify = { scheme = "github", secret = "HOOK" }
enqueue = "deliveries"

[[job]]
queue = "work"

[[job]]
queue = "contended"
atomic = true
timeout = "2s"
max_attempts = 2
`

// Upload returns the plugin, whose name is "app".
func Upload() *plugins.Upload {
	var source strings.Builder
	source.WriteString(manifest)
	for i := range Queues {
		fmt.Fprintf(&source, "[[job]]\nqueue = %q\n", Queue(i))
	}
	return &plugins.Upload{Source: []byte(source.String()), Files: map[string][]byte{"index.js": guest}}
}

// Tenant is a tenant on a host that the caller has started.
type Tenant struct {
	*client.Tenant
	// PluginURL is where the plugin answers, and APIURL where the tenant's routes begin. Neither has a last slash.
	PluginURL, APIURL string
	Token             string
	HTTP              *http.Client
}

// Install deploys the plugin, and stores the data that its loads read.
func (t Tenant) Install(ctx context.Context) error {
	_, err := t.Deploy(ctx, Upload())
	err = errors.Join(err, t.Config().SetSecret(ctx, config.SetSecretRequest{Name: "HOOK", Value: []byte(WebhookSecret)}))
	value := bytes.Repeat([]byte("x"), 1<<20)
	for i := 0; i < 31 && err == nil; i++ {
		_, err = t.KV().Set(ctx, kv.SetRequest{Key: fmt.Sprint("large", i), Value: value})
	}
	if err == nil {
		_, err = t.Blob().Put(ctx, blob.PutRequest{WriteRequest: blob.WriteRequest{Key: "large"}, Body: value})
	}
	return err
}

// send makes a request, and fails unless it succeeds.
func (t Tenant) send(request *http.Request, err error) error {
	if err != nil {
		return err
	}
	response, err := t.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %.300s", response.Status, body)
	}
	return err
}

// Call has the plugin act in one of its ways, and keep what it has taken for a time.
func (t Tenant) Call(ctx context.Context, way string, keep time.Duration) error {
	return t.send(http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s/%s?%d", t.PluginURL, way, keep.Milliseconds()), nil))
}

// Post sends a body to one of the API's routes.
func (t Tenant) Post(ctx context.Context, route, body string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.APIURL+"/"+route, strings.NewReader(body))
	if err == nil {
		request.Header.Set("Authorization", "Bearer "+t.Token)
		request.Header.Set("Content-Type", "application/json")
	}
	return t.send(request, err)
}

// EmptyCommand returns a WASI command that does nothing. It is small enough for thousands of tenants to deploy.
func EmptyCommand() []byte {
	return []byte("\x00asm\x01\x00\x00\x00" +
		"\x01\x04\x01\x60\x00\x00" + // the type () -> ()
		"\x03\x02\x01\x00" + // one function
		"\x05\x03\x01\x00\x01" + // one page of memory
		"\x07\x13\x02\x06_start\x00\x00\x06memory\x02\x00" + // both exported
		"\x0a\x04\x01\x02\x00\x0b") // an empty body
}
