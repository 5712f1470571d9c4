//go:build !wasip1

package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/config"
)

func TestAUserSignsUpLogsInAndGetsAKey(t *testing.T) {
	smtp := testenv.NewSMTP(t)
	mailer := hosttest.Extension(t, "mail", "examples/mailer", "SMTP_URL=smtp://"+smtp.Address+"?tls=off", "MAIL_FROM=accounts@example.com")
	h := hosttest.Start(t, host.Config{Edge: host.Edge{Extensions: []host.Extension{mailer}}})
	tenant := h.NewTenant(t)
	tenant.InstallExample("accounts")
	plugin := "http://" + tenant.HostName("accounts")
	hosttest.Must(0, tenant.Config().Set(t.Context(), config.SetRequest{Key: "accounts.url", Value: []byte(plugin)}))
	expect := func(status int, method, path, form string, headers ...string) hosttest.Response {
		t.Helper()
		headers = append(headers, "Host", tenant.HostName("accounts"), "Content-Type", "application/x-www-form-urlencoded")
		got := hosttest.Do(t, method, h.GatewayURL+path, form, headers...)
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
	expect(202, "POST", "/signup", "email=eve@example.com")
	tenant.Logged("mail to eve@example.com: " + plugin + "/confirm?token=")
	tenant.Change(`{"policy": {"extensions": ["mail"]}}`)
	expect(202, "POST", "/signup", "email=Ada@Example.com")
	expect(401, "POST", "/login", right)
	mail := smtp.Next(t)
	_, token, found := strings.Cut(strings.TrimSpace(mail.Text), plugin+"/confirm?token=")
	if !found || strings.Join(mail.To, " ") != "ada@example.com" || !strings.Contains(expect(200, "GET", "/confirm?token="+token, "").Body, token) {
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
