// Package client calls a Kiln host's HTTP API.
//
//	c := client.New(client.Config{URL: "http://127.0.0.1:8081", Token: token})
//	result, err := c.Tenant("default").Queue().Enqueue(ctx, queue.EnqueueRequest{Queue: "receipts"})
//
// Requests and results are the structs of the primitives, and errors are *[fault.Error]. A host that
// could not be reached is [fault.Unavailable]. A request that was sent and never answered is
// [fault.Uncertain]. The client repeats nothing by itself.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// Config describes a host.
type Config struct {
	// URL is the host's admin address, such as http://127.0.0.1:8081.
	URL   string
	Token string
	// HTTPClient is [http.DefaultClient] by default.
	HTTPClient *http.Client
}

// Client is safe for concurrent use.
type Client struct {
	url, token string
	http       *http.Client
}

// New returns a client. It connects on first use.
func New(config Config) *Client {
	return &Client{url: strings.TrimSuffix(config.URL, "/"), token: config.Token, http: cmp.Or(config.HTTPClient, http.DefaultClient)}
}

// Host describes the host that answers.
func (c *Client) Host(ctx context.Context) (tenants.Host, error) {
	return exchange[tenants.Host](ctx, c, http.MethodGet, "/v1/host", nil)
}

// Capabilities describes each primitive as it is configured.
func (c *Client) Capabilities(ctx context.Context) (capability.Reports, error) {
	return exchange[capability.Reports](ctx, c, http.MethodGet, "/v1/capabilities", nil)
}

// Maintain reclaims expired state now. Hosts also do that by themselves.
func (c *Client) Maintain(ctx context.Context) (tenants.Maintenance, error) {
	return exchange[tenants.Maintenance](ctx, c, http.MethodPost, "/v1/maintain", nil)
}

// Tenant acts on one tenant.
type Tenant struct {
	client *Client
	path   string
}

// Tenant returns the client of one tenant.
func (c *Client) Tenant(name string) *Tenant {
	return &Tenant{client: c, path: "/v1/tenants/" + url.PathEscape(name)}
}

// post makes a data operation, such as "kv/get".
func post[Result any](ctx context.Context, t *Tenant, operation string, request any) (Result, error) {
	return exchange[Result](ctx, t.client, http.MethodPost, t.path+"/"+operation, request)
}

// act is post for an operation without a result.
func act(ctx context.Context, t *Tenant, operation string, request any) error {
	_, err := post[struct{}](ctx, t, operation, request)
	return err
}

// exchange sends request, unless it is nil, as JSON.
func exchange[Result any](ctx context.Context, c *Client, method, path string, request any) (result Result, err error) {
	var body []byte
	if request != nil {
		if err := checkText(request); err != nil {
			return result, err
		}
		if body, err = json.Marshal(request); err != nil {
			return result, fault.Wrap(fault.Invalid, err, "the request cannot be written as JSON: %v", err)
		}
	}
	err = c.call(ctx, method, path, "application/json", bytes.NewReader(body), &result)
	return result, err
}

func (c *Client) call(ctx context.Context, method, path, contentType string, body io.Reader, result any) error {
	response, err := c.send(ctx, method, path, http.Header{"Content-Type": {contentType}}, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(result); err != nil {
		return fault.Wrap(fault.Uncertain, err, "the answer from %s broke off or is not Kiln's: %v", c.url, err)
	}
	return nil
}

// send returns a successful response, or the error that the host gave.
func (c *Client) send(ctx context.Context, method, path string, header http.Header, body io.Reader) (*http.Response, error) {
	// A request that got no connection, as when TLS fails, has certainly not been sent.
	var unconnected atomic.Bool
	trace := &httptrace.ClientTrace{
		GetConn: func(string) { unconnected.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { unconnected.Store(false) },
	}
	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), method, c.url+path, body)
	if err != nil || (request.URL.Scheme != "http" && request.URL.Scheme != "https") {
		return nil, fault.Wrap(fault.Invalid, err, "%q is not a host's URL, such as http://127.0.0.1:8081", c.url)
	}
	request.Header = header
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.explain(err, unconnected.Load())
	}
	if response.StatusCode < 300 {
		return response, nil
	}
	defer response.Body.Close()
	var failure fault.Error
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&failure) == nil && failure.Code != "" {
		return nil, &failure
	}
	if response.StatusCode >= 500 {
		return nil, fault.New(fault.Uncertain, "a proxy at %s answered %s", c.url, response.Status)
	}
	return nil, fault.New(fault.Invalid, "%s answered %s, and not as Kiln's API does; use the host's admin address", c.url, response.Status)
}

// explain says what is known of a request that got no answer.
func (c *Client) explain(err error, unsent bool) error {
	dial, isDial := errors.AsType[*net.OpError](err)
	untrusted, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isDial && dial.Op == "dial":
		return fault.Wrap(fault.Unavailable, err, "no host answers at %s (%v); start one with `kiln serve`", c.url, dial.Err)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fault.Wrap(fault.Invalid, err, "%s does not speak TLS, so nothing was sent; use http://, or give the host a certificate", c.url)
	case isUntrusted:
		return fault.Wrap(fault.Invalid, err, "the certificate of %s is not trusted, so nothing was sent: %v", c.url, untrusted.Err)
	case unsent:
		return fault.Wrap(fault.Unavailable, err, "no connection to %s was made: %v", c.url, err)
	}
	return fault.Wrap(fault.Uncertain, err, "the host did not answer: %v", err)
}
