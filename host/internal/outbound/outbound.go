// Package outbound sends guests' HTTP requests, to where their manifests and their tenants' policies allow.
package outbound

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/idna"

	"github.com/kilnhost/kiln/host/internal/ledger"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// tenantRequests and hostRequests bound the requests under way.
	tenantRequests, hostRequests = 2048, 8192
	// maxPools bounds the tenants that keep connections, and maxIdle the connections that each keeps.
	maxPools, maxIdle = 256, 16

	connectTimeout, idleTimeout = 10 * time.Second, 30 * time.Second
	maxHeadBytes                = 64 << 10
)

var errNotPublic = errors.New("the address is not public")

// Sender is safe for concurrent use. Its zero value trusts the system's certificate authorities.
type Sender struct {
	// Roots replaces those authorities.
	Roots *x509.CertPool

	requests ledger.Ledger
	mu       sync.Mutex
	pools    map[string]*pool
}

// pool is one tenant's connections, all of which were dialled under one set of exemptions.
type pool struct {
	*http.Transport
	exempt []string
	used   time.Time
}

// Send makes one request, and follows no redirect. It counts as under way until its context ends, which
// the caller must see to. Its errors are safe to show the tenant.
func (s *Sender) Send(tenant string, policy tenants.Policy, allowHosts []string, request *http.Request) (*http.Response, error) {
	if err := checkDestination(request, allowHosts, policy.AllowHosts); err != nil {
		return nil, err
	}
	if !s.requests.Take(tenant, 1, tenantRequests, hostRequests) {
		return nil, &fault.Error{Code: fault.Throttled, Message: "too many outbound requests are under way on this host", RetryAfter: time.Second}
	}
	context.AfterFunc(request.Context(), func() { s.requests.Give(tenant, 1) })
	response, err := s.poolOf(tenant, policy.AllowPrivate).RoundTrip(request)
	if err != nil {
		return nil, explain(request.URL.Host, err)
	}
	return response, nil
}

// checkDestination also puts the URL's host in the form in which it is both checked and looked up.
func checkDestination(request *http.Request, manifest, policy []string) error {
	target := request.URL
	port := map[string]string{"http": "80", "https": "443"}[target.Scheme]
	switch {
	case port == "" || target.Hostname() == "":
		return fault.New(fault.Invalid, "the URL must start with http:// or https:// and a host")
	case request.Method == http.MethodConnect:
		return fault.New(fault.Denied, "a guest may not open a tunnel with CONNECT")
	}
	if slices.ContainsFunc([]byte(target.Host), func(b byte) bool { return b > '~' }) {
		ascii, err := idna.Lookup.ToASCII(target.Hostname())
		if err != nil {
			return fault.New(fault.Invalid, "%.80q is not a host name", target.Hostname())
		}
		if target.Port() != "" {
			ascii += ":" + target.Port()
		}
		target.Host = ascii
	}
	// A Host header of the guest's own could reach another site behind the same address.
	for _, host := range []*url.URL{target, {Host: cmp.Or(request.Host, target.Host)}} {
		destination := net.JoinHostPort(host.Hostname(), cmp.Or(host.Port(), target.Port(), port))
		if !tenants.HostAllowed(manifest, destination) {
			return fault.New(fault.Denied, "the plugin may not send requests to %.300s; add it to allow_hosts in kiln.toml", destination)
		}
		if !tenants.HostAllowed(policy, destination) {
			return fault.New(fault.Denied, "the operator's policy does not let this tenant send requests to %.300s", destination)
		}
	}
	return nil
}

func (s *Sender) poolOf(tenant string, exempt []string) *pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.pools[tenant]
	if p != nil && !slices.Equal(p.exempt, exempt) {
		p.CloseIdleConnections()
		p = nil
	} else if p == nil && len(s.pools) >= maxPools {
		s.dropOldest()
	}
	if s.pools == nil {
		s.pools = map[string]*pool{}
	}
	if p == nil {
		p = &pool{Transport: s.newTransport(exempt), exempt: exempt}
		s.pools[tenant] = p
	}
	p.used = time.Now()
	return p
}

func (s *Sender) dropOldest() {
	oldest := ""
	for tenant, p := range s.pools {
		if oldest == "" || p.used.Before(s.pools[oldest].used) {
			oldest = tenant
		}
	}
	s.pools[oldest].CloseIdleConnections()
	delete(s.pools, oldest)
}

// newTransport has no proxy, and checks each address just before it connects, when no lookup can change it.
func (s *Sender) newTransport(cidrs []string) *http.Transport {
	var exempt []netip.Prefix
	for _, cidr := range cidrs {
		if network, err := netip.ParsePrefix(cidr); err == nil { // The policy was checked when it was set.
			exempt = append(exempt, network)
		}
	}
	dialer := &net.Dialer{Timeout: connectTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		own, err := ownNetworks()
		if err != nil {
			return err
		}
		if parsed, err := netip.ParseAddrPort(address); err != nil || !Permitted(parsed.Addr(), own, exempt) {
			return errNotPublic
		}
		return nil
	}}
	return &http.Transport{
		DialContext: dialer.DialContext, TLSClientConfig: &tls.Config{RootCAs: s.Roots}, ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: connectTimeout, IdleConnTimeout: idleTimeout, MaxResponseHeaderBytes: maxHeadBytes,
		MaxIdleConns: maxIdle, MaxIdleConnsPerHost: maxIdle, MaxConnsPerHost: tenantRequests,
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 256 << 10},
	}
}

// Close drops the connections that are idle.
func (s *Sender) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pools {
		p.CloseIdleConnections()
	}
	return nil
}

// explain says what went wrong without the addresses of the host's own network. Another server's failure
// is no outage of Kiln's, and so is not fault.Unavailable, which would stall a stream for ever.
func explain(host string, err error) error {
	if errors.Is(err, errNotPublic) {
		return fault.New(fault.Denied, "%.300s is at a private or special address, or on one of the host's own networks; the operator can allow it with allow_private", host)
	}
	if errors.Is(err, errNoInterfaces) {
		return fault.New(fault.NotConfigured, "%v, so it sends no requests; the operator must let it use netlink sockets", errNoInterfaces)
	}
	why := "the connection broke, or the answer was not HTTP"
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		why = "no such host"
	} else if ok {
		why = "its name could not be looked up"
	} else if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		why = untrusted.Error()
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		why = "the server does not speak TLS; try http://"
	} else if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		why = "it timed out"
	} else if errno, ok := errors.AsType[syscall.Errno](err); ok {
		why = errno.Error()
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		why = "the server closed the connection"
	}
	return fault.New(fault.Precondition, "the request to %.300s failed: %.500s", host, why)
}
