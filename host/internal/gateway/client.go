package gateway

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// forwardingHeaders are a proxy's word about a request. From anyone else they are dropped, so that no
// library in a guest believes them.
var forwardingHeaders = append([]string{"Forwarded", "X-Forwarded-Host", "X-Forwarded-Port", "X-Forwarded-Proto"}, addressHeaders...)

// addressHeaders are where libraries look for the client's address.
var addressHeaders = []string{"X-Forwarded-For", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip"}

// Proxies says whose word the gateway takes about a client.
type Proxies struct {
	Trusted []netip.Prefix
	// Header lists the addresses that a request has passed, the client's first. Empty is X-Forwarded-For.
	Header string
}

// client is who sent a request.
type client struct {
	address netip.AddrPort
	scheme  string
}

func (p Proxies) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(p.Trusted, func(network netip.Prefix) bool { return network.Contains(address.Unmap().WithZone("")) })
}

// client follows the chain of proxies back from the connection, for as long as they are trusted. What a
// client wrote into the header itself lies beyond that.
func (p Proxies) client(r *http.Request) client {
	c := client{scheme: "http"}
	if c.address, _ = netip.ParseAddrPort(r.RemoteAddr); r.TLS != nil {
		c.scheme = "https"
	}
	if !p.trusts(c.address.Addr()) {
		for _, name := range forwardingHeaders {
			delete(r.Header, name)
		}
		if p.Header != "" {
			r.Header.Del(p.Header)
		}
		return c
	}
	hops, schemes := listed(r.Header, cmp.Or(p.Header, "X-Forwarded-For")), listed(r.Header, "X-Forwarded-Proto")
	passed := 0
	for _, hop := range slices.Backward(hops) {
		next, err := netip.ParseAddrPort(hop)
		if address, notBare := netip.ParseAddr(hop); notBare == nil {
			next, err = netip.AddrPortFrom(address, 0), nil
		}
		if err != nil || !p.trusts(c.address.Addr()) {
			break
		}
		c.address = netip.AddrPortFrom(next.Addr().Unmap().WithZone(""), next.Port())
		passed++
	}
	// Proxies that each add a scheme are read as far back as their addresses were.
	if scheme := strings.ToLower(schemes[max(len(schemes)-max(passed, 1), 0)]); scheme == "http" || scheme == "https" {
		c.scheme = scheme
	}
	p.restate(r.Header, c)
	return c
}

// restate has the forwarding headers say only what is known. A proxy passes on those that it does not set itself.
func (p Proxies) restate(header http.Header, c client) {
	delete(header, "Forwarded")
	replace := func(name, value string) {
		if header.Values(name) != nil {
			header.Set(name, value)
		}
	}
	address := c.address.Addr().Unmap().String()
	for _, name := range addressHeaders {
		replace(name, address)
	}
	replace(p.Header, address)
	replace("X-Forwarded-Proto", c.scheme)
}

// listed returns the items of a header that is a list. An absent header has one empty item.
func listed(header http.Header, name string) []string {
	items := strings.Split(strings.Join(header.Values(name), ","), ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}
