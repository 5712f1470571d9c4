package gateway

import (
	"net/http"
	"net/netip"
	"reflect"
	"testing"
)

func TestOnlyTrustedProxiesSpeakForAClient(t *testing.T) {
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for name, c := range map[string]struct {
		peer          string
		hops, schemes []string
		want          string
	}{
		"a stranger":               {"192.0.2.1:5", []string{"192.0.2.9"}, []string{"https"}, "http 192.0.2.1:5"},
		"a proxy's own request":    {"10.0.0.1:5", nil, nil, "http 10.0.0.1:5"},
		"one proxy":                {"10.0.0.1:5", []string{"192.0.2.1"}, []string{"HTTPS"}, "https 192.0.2.1:0"},
		"a client's own claims":    {"10.0.0.1:5", []string{"10.0.0.7, 192.0.2.1"}, []string{"https, http"}, "http 192.0.2.1:0"},
		"two proxies, two lines":   {"10.0.0.1:5", []string{"192.0.2.9, 192.0.2.1", "10.0.0.2"}, []string{"https", "http"}, "https 192.0.2.1:0"},
		"ports and mapped IPv4":    {"[::ffff:10.0.0.1]:5", []string{"[2001:db8::1]:7, ::ffff:10.0.0.2"}, nil, "http [2001:db8::1]:7"},
		"nonsense stops the chain": {"10.0.0.1:5", []string{"192.0.2.9, unknown"}, []string{"gopher"}, "http 10.0.0.1:5"},
	} {
		for _, header := range []string{"X-Forwarded-For", "Cf-Connecting-Ip"} {
			r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {"192.0.2.66"}, "X-Forwarded-Proto": c.schemes}}
			r.Header[header] = c.hops
			if got := (Proxies{trusted, header}).client(r); got.scheme+" "+got.address.String() != c.want {
				t.Errorf("%s in %s: got %v, want %s", name, header, got, c.want)
			}
		}
	}
}

func TestAClientsOwnClaimsDoNotPassATrustedProxy(t *testing.T) {
	r := &http.Request{RemoteAddr: "10.0.0.1:5", Header: http.Header{
		"X-Forwarded-For": {"10.9.9.9, 192.0.2.1"}, "X-Real-Ip": {"10.9.9.9"}, "True-Client-Ip": {"10.9.9.9"}, "Forwarded": {"for=10.9.9.9"},
		"X-Forwarded-Proto": {"https, http"},
	}}
	Proxies{Trusted: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")}}.client(r)
	known := []string{"192.0.2.1"}
	if want := (http.Header{"X-Forwarded-For": known, "X-Real-Ip": known, "True-Client-Ip": known, "X-Forwarded-Proto": {"http"}}); !reflect.DeepEqual(r.Header, want) {
		t.Errorf("got %v", r.Header)
	}
}
