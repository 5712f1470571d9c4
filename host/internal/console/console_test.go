package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/tenants"
)

const shopFolder = "host/internal/console/testdata/shop"

// world is one host and one browser, which all of the tests share.
type world struct {
	*Host
	tab *tab
}

func TestConsole(t *testing.T) {
	h := Start(t, host.Config{})
	w := world{h, startBrowser(t, h.AdminURL)}
	for name, test := range map[string]func(*testing.T, world){
		"a dead job is found, read and redriven":    deadJobIsRedriven,
		"that needs only the keyboard":              keyboardIsEnough,
		"every page shows markup as text":           markupStaysText,
		"a tenant sees its own, within its role":    tenantSeesItsOwn,
		"a plugin on the host name obtains nothing": pluginObtainsNothing,
		"no other answer can be a document":         answersAreNoDocuments,
		"a link survives signing in":                linkSurvivesSigningIn,
		"it follows the theme and the window":       themeAndWindowAreFollowed,
		"a plugin is uploaded and rolled out":       pluginIsRolledOut,
		"jobs, schedules and streams are steered":   workIsSteered,
		"data is edited, and nothing is lost":       dataIsEdited,
		"logs are followed, filtered and paged":     logsAreFollowed,
		"an operator manages tenants and tokens":    operatorManages,
	} {
		t.Run(name, func(t *testing.T) {
			w.tab.lend(t)
			test(t, w)
		})
	}
}

// signedIn returns the tab, with one of the tenant's tokens.
func (w world) signedIn(tenant *Tenant, role tenants.Role) *tab {
	w.tab.signIn(tenant.NewToken(role).Secret)
	return w.tab
}

// operate calls operations, each given as its path and its JSON.
func (w world) operate(t *testing.T, tenant *Tenant, operations ...string) {
	t.Helper()
	for _, operation := range operations {
		path, body, _ := strings.Cut(operation, " ")
		got := Do(t, http.MethodPost, w.AdminURL+"/v1/tenants/"+tenant.Name+"/"+path, body, "Authorization", "Bearer "+Token, "Content-Type", "application/json")
		if got.Status != http.StatusOK {
			t.Fatalf("%s: %s", operation, got.Body)
		}
	}
}

// withDeadJob returns a tenant whose job died for want of a setting.
func (w world) withDeadJob(t *testing.T, id, payload string) *Tenant {
	tenant := w.NewTenant(t)
	tenant.InstallScript(shopFolder)
	if job := tenant.Run(queue.EnqueueRequest{Queue: "receipts", ID: id, Payload: []byte(payload)}); job.State != queue.Dead {
		t.Fatalf("the job is %+v", job)
	}
	return tenant
}

func deadJobIsRedriven(t *testing.T, w world) {
	tenant := w.withDeadJob(t, "order-7", "Iceland")
	b := w.signedIn(tenant, tenants.RoleAdmin)
	b.sees("1 dead job in receipts", "2 calls", "2 failed, 100% of the calls")
	b.clickOn(`document.querySelector(".findings a")`)
	b.click("order-7")
	b.sees("This job died", "Attempt 1", "Attempt 2", "no tax rate for Iceland", "handling Iceland")

	b.click("Config")
	b.click("Set a key")
	b.submit("key", "tax-rate", "value", "24%")
	eval[bool](b, "(history.back(), true)")
	b.click("Redrive")
	b.until(`document.querySelector(".heading .badge").innerText === "succeeded"`)
	b.sees("taxed at 24%")
	if job := tenant.Finished("receipts", "order-7"); job.State != queue.Succeeded {
		t.Errorf("the job is %+v", job)
	}
	b.click("Overview")
	b.sees("Nothing is stuck.", "3 calls")
}

func keyboardIsEnough(t *testing.T, w world) {
	tenant := w.withDeadJob(t, "order-8", "Peru")
	b := w.signedIn(tenant, tenants.RoleAdmin)
	focusIs := func(selector string) { b.until("document.activeElement.matches(" + quoted(selector) + ")") }
	b.do(chromedp.Reload())
	b.loaded()
	b.press(kb.Tab)
	focusIs(".skip")
	b.press(kb.Enter)
	focusIs("main")

	b.tabTo("Config")
	b.press(kb.Enter)
	b.sees("No config yet")
	focusIs("main")
	b.tabTo("Set a key")
	b.press(kb.Enter)
	focusIs("dialog [name=key]")
	b.press(kb.Escape)
	focusIs(".heading button")
	b.press(kb.Enter)
	focusIs("dialog [name=key]")
	b.press("tax-rate" + kb.Tab + "18%")
	b.tabTo("Save")
	b.press(kb.Enter)
	b.sees("Saved tax-rate.")

	for _, step := range [][2]string{{"Overview", "Needs attention"}, {"1 dead job", "Longest wait"}, {"order-8", "This job died"}, {"Redrive", "taxed at 18%"}} {
		b.tabTo(step[0])
		b.press(kb.Enter)
		b.sees(step[1])
	}
	focusIs("main") // The button has gone.
}

func markupStaysText(t *testing.T, w world) {
	const markup = `<img src=x id=injected onerror=alert(1)>'"&#?/`
	tenant := w.withDeadJob(t, markup, markup)
	text, name := quoted(markup), url.QueryEscape(markup)
	for _, operation := range []string{
		`kv/set {"key":$,"value":$}`, `config/set {"key":"k","value":$}`, `blob/put {"key":$,"body":$,"content_type":"text/html"}`,
		`flag/set {"name":"f","enabled":true,"variants":[{"name":$,"value":1},{"name":"b","value":2}]}`,
		`queue/enqueue {"queue":$,"kind":$}`, `schedule/set {"name":"s","cron":"@yearly","queue":$}`, `tokens {"name":$,"role":"read"}`,
		`stream/create {"stream":"s","model":"ack"}`, `stream/create-group {"stream":"s","group":"g"}`, `stream/append {"stream":"s","records":[{"payload":$}]}`,
		`stream/read-group {"stream":"s","group":"g","consumer":$}`, `stream/pause {"stream":"s","group":"g","reason":$}`,
	} {
		w.operate(t, tenant, strings.ReplaceAll(operation, "$", text))
	}
	b := w.tab
	b.signIn(Token)
	pages := map[string]string{
		"overview": markup, "logs": markup, "plugins": "shop", "plugin?name=shop": markup, "queues": markup, "queue?name=" + name: markup,
		"job?queue=receipts&id=" + name: markup, "schedules": markup, "streams": "1 partition paused", "stream?name=s&group=g": markup,
		"kv": markup, "blobs": markup, "config": markup, "flags": markup, "secrets": "No secrets yet", "usage": "1% of 100",
		"tokens": markup, "audit": markup, "tenants": tenant.Name, "doctor": "clock", "capabilities": "memory",
	}
	untested := eval[map[string]any](b, `Object.fromEntries((await import("./routes.js")).routes)`)
	for address, want := range pages {
		page, _, _ := strings.Cut(address, "?")
		delete(untested, page)
		b.open(tenant.Name + "/" + address)
		b.sees(want)
		if page == "blobs" || page == "kv" {
			b.click(markup)
			b.until(`document.querySelector("dialog pre")?.innerText === ` + text)
		}
		if found := eval[string](b, `document.querySelector("#injected, .failure *")?.outerHTML ?? ""`); found != "" {
			t.Errorf("%s has %s", address, found)
		}
	}
	for page := range untested {
		t.Errorf("the page %s is not in this test", page)
	}

	if eval[string](b, `new Promise(() => document.body.innerHTML = "<p>").catch((e) => e.name)`) != "TypeError" {
		t.Error("a string can become markup")
	}
	b.expectComplaint("TrustedHTML")
	eval[bool](b, `fetch(`+quoted(w.GatewayURL)+`).then(() => true, () => false)`)
	b.expectComplaint("Content Security Policy")
}

func tenantSeesItsOwn(t *testing.T, w world) {
	own, other := w.NewTenant(t), w.NewTenant(t)
	w.operate(t, own, `kv/set {"key":"ours","value":"1"}`, `flag/set {"name":"f","enabled":true}`)
	w.operate(t, other, `kv/set {"key":"theirs","value":"1"}`)
	controls := map[string]string{"kv": "New key", "plugins": "Upload a version", "flags": "New flag"}
	for role, allowed := range map[tenants.Role]string{tenants.RoleRead: "", tenants.RoleData: "kv", tenants.RoleDeploy: "plugins"} {
		b := w.signedIn(own, role)
		b.lacks("Tenants", "Tokens", "Audit log", "Doctor")
		for page, control := range controls {
			if b.open(own.Name + "/" + page); page == allowed {
				b.sees(control)
			} else {
				b.lacks(control)
			}
		}
	}
	b := w.signedIn(own, tenants.RoleAdmin)
	b.open(own.Name + "/kv")
	b.sees("ours")
	b.open(other.Name + "/kv")
	b.sees("and no other")
	b.lacks("theirs")
	b.open(own.Name + "/tenants")
	b.sees("needs a token with the role operator")
	if eval[bool](b, `!!document.querySelector("button.tenant")`) {
		t.Error("a tenant has the tenant switcher")
	}
}

func pluginObtainsNothing(t *testing.T, w world) {
	tenant := w.NewTenant(t)
	page := tenant.InstallScript(shopFolder) + "/"
	secret := tenant.NewToken(tenants.RoleAdmin).Secret
	b := w.tab
	b.signIn(secret)
	if kept := eval[string](b, `document.cookie + JSON.stringify(localStorage) + location.href + window.name`); strings.Contains(kept, secret) {
		t.Errorf("the token is outside sessionStorage: %s", kept)
	}

	// The same tab and the same host name, as when a user follows a link.
	b.review()
	b.expected = []string{""} // What that page does is the plugin's affair.
	b.do(chromedp.Navigate(page))
	b.sees("Shop")
	if found := eval[string](b, `JSON.stringify(await Promise.all([
		() => document.cookie, () => sessionStorage.getItem("kiln.token"), () => localStorage.getItem("kiln.token"), () => window.name, () => document.referrer,
		() => fetch(`+quoted(w.AdminURL+"/v1/token")+`, {credentials: "include"}).then((r) => r.text()),
	].map((look) => Promise.resolve().then(look).then((value) => value ?? "", () => ""))))`); found != `["","","","","",""]` {
		t.Errorf("the plugin's page obtained %s", found)
	}
	eval[bool](b, `new Promise((done) => document.body.append(Object.assign(document.createElement("iframe"), {src: `+quoted(b.console)+`, onload: () => done(true)})))`)
	b.expectComplaint("frame-ancestors")
	if sent := strings.ToLower(tenant.Logged("headers").Message); strings.Contains(sent, "cookie") || strings.Contains(sent, "authorization") || !strings.Contains(sent, "user-agent") {
		t.Errorf("the plugin was sent %s", sent)
	}
	b.do(chromedp.Navigate(b.console))
	b.sees("Nothing is stuck.") // So the token was there all along.
}

func answersAreNoDocuments(t *testing.T, w world) {
	tenant := w.NewTenant(t)
	w.operate(t, tenant, `blob/put {"key":"page","body":"<script></script>","content_type":"text/html","content_disposition":"inline"}`)
	blob := Do(t, http.MethodGet, w.AdminURL+"/v1/tenants/"+tenant.Name+"/blob/download?key=page", "", "Authorization", "Bearer "+Token)
	if blob.Header.Get("Content-Type") != "application/octet-stream" || blob.Header.Get("Content-Disposition") != "attachment" {
		t.Errorf("a blob has the headers %v", blob.Header)
	}
	for _, got := range []Response{blob, Get(t, w.AdminURL+"/<p>"), Get(t, w.AdminURL+"/v1/token"), Get(t, w.AdminURL+"/openapi.json")} {
		if !strings.HasSuffix(got.Header.Get("Content-Security-Policy"), "sandbox") || got.Header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%.80s has the headers %v", got.Body, got.Header)
		}
	}
	file := w.AdminURL + "/console/app.js"
	if again := Do(t, http.MethodGet, file, "", "If-None-Match", Get(t, file).Header.Get("ETag")); again.Status != http.StatusNotModified {
		t.Errorf("a file that the browser has got %d", again.Status)
	}
}

func linkSurvivesSigningIn(t *testing.T, w world) {
	tenant := w.NewTenant(t)
	Must(0, tenant.Config().Set(t.Context(), config.SetRequest{Key: "wanted", Value: []byte("1")}))
	token, b := tenant.NewToken(tenants.RoleRead), w.tab
	eval[string](b, "location.hash = "+quoted("#/"+tenant.Name+"/config?prefix=w"))
	b.do(chromedp.Reload())
	b.typeToken("wrong")
	b.sees("wrong, expired or revoked")
	b.expectComplaint("status of 401")
	b.typeToken(token.Secret)
	b.sees("wanted")

	b.open(tenant.Name + "/job?queue=q&id=gone")
	b.sees(`queue "q" has no job "gone"`, "Try again")
	b.open(tenant.Name + "/constructor")
	b.sees("No such page")
	b.expectComplaint("status of 404")

	b.open(tenant.Name + "/logs")
	Must(tenant.Tokens().Revoke(t.Context(), token.ID))
	b.sees("Sign in to Kiln")
	b.expectComplaint("status of 401")
	b.typeToken(Token)
	b.click("Sign out")
	if b.sees("Sign in to Kiln"); eval[int](b, "sessionStorage.length") != 0 {
		t.Error("the token outlasts signing out")
	}
}

func themeAndWindowAreFollowed(t *testing.T, w world) {
	tenant := w.NewTenant(t)
	w.operate(t, tenant, fmt.Sprintf(`queue/enqueue {"queue":"q","id":%q,"payload":%[1]q}`, strings.Repeat("long", 60)))
	b := w.signedIn(tenant, tenants.RoleAdmin)
	const isDark = `parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128`
	for _, scheme := range []string{"light", "dark"} {
		Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}))
		b.until(fmt.Sprint("(", isDark, ") === ", scheme == "dark"))
	}
	b.click("Theme: system")
	b.until("!(" + isDark + ")")

	b.do(chromedp.EmulateViewport(360, 700))
	defer b.do(chromedp.EmulateViewport(1280, 900))
	b.click("Menu")
	b.click("Queues")
	for _, address := range []string{"overview", "queue?name=q", "job?queue=q&id=" + strings.Repeat("long", 60), "usage", "logs", "audit"} {
		if b.open(tenant.Name + "/" + address); eval[bool](b, "document.documentElement.scrollWidth > innerWidth") {
			t.Errorf("%s is wider than a phone", address)
		}
	}
}
