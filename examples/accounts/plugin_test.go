//go:build !wasip1

package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/config"
)

func TestAUserSignsUpLogsInAndGetsAKey(t *testing.T) {
	tenant := hosttest.Start(t, host.Config{}).NewTenant(t)
	plugin := tenant.InstallExample("accounts")
	hosttest.Must(0, tenant.Config().Set(t.Context(), config.SetRequest{Key: "accounts.url", Value: []byte(plugin)}))
	expect := func(status int, method, path, form string, headers ...string) hosttest.Response {
		t.Helper()
		got := hosttest.Do(t, method, plugin+path, form, append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
		if got.Status != status {
			t.Fatalf("%s %s %s: got %+v, want %d", method, path, form, got, status)
		}
		return got
	}
	cookieOf := func(r hosttest.Response) string {
		cookie, _, _ := strings.Cut(r.Header.Get("Set-Cookie"), ";")
		return cookie
	}
	const right = "email=ada@example.com&password=correct+horse"

	expect(400, "POST", "/signup", "email=ada")
	expect(202, "POST", "/signup", "email=Ada@Example.com", "Host", "elsewhere.example")
	expect(401, "POST", "/login", right)
	_, token, found := strings.Cut(tenant.Logged("mail to ada@example.com").Message, plugin+"/confirm?token=")
	if !found || !strings.Contains(expect(200, "GET", "/confirm?token="+token, "").Body, token) {
		t.Fatal("the link does not lead to a form with its token")
	}
	if page := expect(200, "GET", "/confirm?token=%22%3E%3Cscript%3E", "").Body; strings.Contains(page, "<script>") {
		t.Errorf("a token became markup: %s", page)
	}
	expect(400, "POST", "/confirm", "password=short&token="+token)
	first := cookieOf(expect(200, "POST", "/confirm", "password=correct+horse&token="+token))
	expect(403, "POST", "/confirm", "password=another+horse&token="+token)

	expect(200, "POST", "/logout", "", "Cookie", first)
	expect(401, "GET", "/me", "", "Cookie", first)
	cookie := cookieOf(expect(200, "POST", "/login", right))
	if got := expect(200, "GET", "/me", "", "Cookie", cookie).Body; got != "ada@example.com\n" {
		t.Errorf("got %q", got)
	}

	expect(403, "POST", "/keys", "", "Cookie", cookie)
	hosttest.Must(tenant.Config().SetFlag(t.Context(), config.Flag{Name: keysFlag, Enabled: true, Allow: []string{"ada@example.com"}}))
	key := strings.TrimSpace(expect(200, "POST", "/keys", "", "Cookie", cookie).Body)
	expect(200, "GET", "/api/me", "", "Authorization", "Bearer "+key)
	expect(401, "GET", "/api/me", "", "Cookie", cookie)

	for range guesses.Limit {
		expect(401, "POST", "/login", "email=ada@example.com&password=guess")
	}
	if expect(http.StatusTooManyRequests, "POST", "/login", right).Header.Get("Retry-After") == "" {
		t.Error("the refusal does not say how long to wait")
	}
	expect(401, "POST", "/login", "email=bob@example.com&password=guess")
}
