package host_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/auth"
)

func TestGuestsUseAuthAndRateLimits(t *testing.T) {
	plugin := Start(t, host.Config{}).NewTenant(t).Install("keeper", keeper(t), route)
	expect(t, Get(t, plugin+"/auth"), 200, `passwords {true false} {false false}
session true true 1 false
key ci [a b] 1h0m0s true <nil>
revoked false true
token payload true <nil>
token  false <nil>
`)
	expect(t, Get(t, plugin+"/ratelimit"), 200, `checked {true 2 5 3 0s 1h0m0s false}
taken 3 true 1
reset <nil> 5 limit
`)
}

func TestMiddlewareTellsABadCredentialFromAnOutage(t *testing.T) {
	server := testenv.NewPostgres(t)
	config := on(server.URL())
	config.Edge.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	h := Start(t, config)
	tenant := h.NewTenant(t)
	tenant.Install("keeper", keeper(t), route)
	ask := func(method, path string, headers ...string) Response {
		return Do(t, method, h.GatewayURL+path, "", append(headers, "Host", tenant.HostName("keeper"))...)
	}
	newKey := func(scopes ...string) string {
		return Must(tenant.Auth().CreateKey(t.Context(), auth.CreateKeyRequest{Subject: "bob", Scopes: scopes})).Secret
	}
	key, narrow := newKey("write", "read"), newKey("read")
	cookie, attributes, _ := strings.Cut(ask("POST", "/login", "X-Forwarded-Proto", "https").Header.Get("Set-Cookie"), "; ")
	if want := "Path=/; Max-Age=3600; HttpOnly; Secure; SameSite=Lax"; attributes != want {
		t.Errorf("the cookie has %q, want %q", attributes, want)
	}
	bearer := "Bearer " + strings.TrimPrefix(cookie, "sid=")
	for _, c := range []struct {
		method, path string
		headers      []string
		status       int
		text         string
	}{
		{"GET", "/required", nil, 401, "log in"},
		{"GET", "/required", []string{"Cookie", cookie + "x"}, 401, "log in"},
		{"GET", "/required", []string{"Authorization", "Bearer \xff"}, 401, "log in"},
		{"GET", "/required", []string{"Cookie", cookie, "Sec-Fetch-Site", "cross-site"}, 200, "[ada data ]"},
		{"POST", "/required", []string{"Cookie", cookie, "Sec-Fetch-Site", "same-origin"}, 200, "[ada data ]"},
		{"POST", "/required", []string{"Cookie", cookie, "Sec-Fetch-Site", "same-site"}, 403, "another origin"},
		{"POST", "/required", []string{"Authorization", bearer, "Sec-Fetch-Site", "cross-site"}, 200, "[ada data ]"},
		{"GET", "/optional", []string{"Cookie", "sid=old"}, 200, "[  ]"},
		{"GET", "/optional", []string{"Cookie", cookie}, 200, "[ada data ]"},
		{"GET", "/keyed", nil, 401, "send an API key"},
		{"GET", "/keyed", []string{"Authorization", bearer}, 401, "wrong"},
		{"GET", "/keyed", []string{"X-API-Key", narrow}, 403, "scope write"},
		{"GET", "/keyed", []string{"Authorization", "bearer " + key}, 200, "[  bob]"},
	} {
		expect(t, ask(c.method, c.path, c.headers...), c.status, c.text)
	}

	server.Stop()
	for _, path := range []string{"/required", "/optional", "/keyed"} {
		expect(t, ask("GET", path, "Cookie", cookie, "X-API-Key", key), 503, "could not be checked")
	}
	server.Start()
	Eventually(t, "the session to work again", func() bool { return ask("GET", "/required", "Cookie", cookie).Status == 200 })
}
