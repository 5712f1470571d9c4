package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives/kv"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/tenants"
)

func (b *tab) choose(input string, paths ...string) {
	b.t.Helper()
	b.until("document.querySelector(" + quoted(input) + ")")
	b.do(chromedp.SetUploadFiles(chromedp.CSS(input), paths))
	b.until("document.querySelector(" + quoted(input) + ").files.length")
}

func pluginIsRolledOut(t *testing.T, w world) {
	tenant, folder := w.NewTenant(t), t.TempDir()
	Must(0, os.CopyFS(folder, os.DirFS(filepath.Join(testenv.Root(t), shopFolder))))
	Must(0, os.WriteFile(filepath.Join(folder, ".env"), []byte("KEY=private"), 0o600))
	b := w.signedIn(tenant, tenants.RoleDeploy)
	b.click("Plugins")
	b.click("Upload a version")
	b.click("Upload")
	b.sees("There is no kiln.toml")
	b.choose("[multiple]", filepath.Join(folder, "kiln.toml"), filepath.Join(folder, "index.js"))
	b.submit()
	b.sees("Version 1 of shop serves.", "/"+tenant.Name+"/shop/")

	b.click("Upload a version")
	b.choose("[webkitdirectory]", folder)
	b.clickOn(`top().querySelector("[name=activate]")`)
	b.submit()
	b.click("Canary")
	b.submit("percent", "25")
	b.sees("canary, 25%")
	b.click("Promote")
	b.submit()
	b.sees("Version 2 serves.")
	b.click("Roll back")
	b.submit()
	b.sees("Version 1 serves.")
	versions := Must(tenant.Versions(t.Context(), "shop", "")).Versions
	if len(versions) != 2 || !versions[1].Active || strings.Contains(fmt.Sprint(versions[0].Files), ".env") {
		t.Errorf("the versions are %+v", versions)
	}
}

func workIsSteered(t *testing.T, w world) {
	tenant := w.NewTenant(t)
	b := w.signedIn(tenant, tenants.RoleAdmin)
	stateIs := func(state string) {
		b.until(`document.querySelector(".heading .badge")?.innerText === ` + quoted(state))
	}
	b.click("Queues")
	b.click("Enqueue a job")
	b.submit("queue", "mail", "value", `{"id":12345678901234567890}`, "delay", "1h")
	stateIs("delayed")
	b.sees(`"id": 12345678901234567890`)
	b.click("Run now")
	stateIs("ready")
	b.click("Cancel job")
	b.submit()
	stateIs("cancelled")
	b.click("mail")
	b.click("Pause")
	stateIs("paused")
	b.click("Policy")
	b.submit("attempts", "4")
	if stats := Must(tenant.Queue().Stats(t.Context(), "mail")); !stats.Paused || stats.Cancelled != 1 || stats.Policy.MaxAttempts != 4 {
		t.Errorf("the queue is %+v", stats)
	}

	b.click("Schedules")
	b.click("New schedule")
	b.submit("name", "yearly", "cron", "0 12 15 6 *", "queue", "mail")
	b.click("Next runs")
	b.until(`document.querySelectorAll("dialog dd").length === 8`)
	b.click("Edit")
	b.submit("cron", "0 12 15 7 *")
	b.sees("0 12 15 7 *")
	b.click("Run now")
	stateIs("ready")

	w.operate(t, tenant, `stream/create {"stream":"s","model":"ack"}`, `stream/create-group {"stream":"s","group":"g"}`, `stream/append {"stream":"s","records":[{},{}]}`,
		`stream/read-group {"stream":"s","group":"g","consumer":"worker-9","max":1}`, `stream/pause {"stream":"s","group":"g","reason":"poison"}`)
	b.click("Overview")
	b.sees("is paused for group")
	b.clickOn(`document.querySelector(".findings a")`)
	b.sees("poison", "Lag 2")
	b.click("Pending entries")
	b.sees("worker-9")
	b.click("Resume")
	b.sees("Resumed partition 0.", "active")
}

func dataIsEdited(t *testing.T, w world) {
	ctx, tenant := t.Context(), w.NewTenant(t)
	for i := range 51 {
		w.operate(t, tenant, fmt.Sprintf(`kv/set {"key":"k%02d","value":"a\r\nb","ttl":"1h"}`, i))
	}
	b := w.signedIn(tenant, tenants.RoleAdmin)
	b.click("KV")
	b.sees("k49")
	b.lacks("k50")
	b.click("Next")
	b.sees("k50", "Page 2")
	b.click("Edit")
	b.submit()
	if entry := Must(tenant.KV().Get(ctx, "k50")); string(entry.Value) != "a\r\nb" || time.Until(entry.ExpiresAt).Round(time.Hour) != time.Hour {
		t.Errorf("saving it unchanged made %+v", entry)
	}
	b.click("Edit")
	b.fill("value", "mine", "encoding", "text")
	Must(tenant.KV().Set(ctx, kv.SetRequest{Key: "k50", Value: []byte("a plugin's")}))
	b.click("Save")
	b.sees("The key has changed")
	b.press(kb.Escape)
	b.click("Delete")
	b.submit()
	if Must(tenant.KV().Get(ctx, "k50")).Found {
		t.Error("the key is still there")
	}

	picture, downloads := filepath.Join(testenv.Root(t), "examples", "thumbnails", "sample.png"), t.TempDir()
	Must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads}))
	b.click("Blobs")
	b.click("Upload a blob")
	b.choose("[type=file]", picture)
	b.submit()
	b.click("sample.png")
	b.until(`document.querySelector("dialog canvas")`)
	b.click("Download")
	Eventually(t, "the download", func() bool {
		saved, _ := os.ReadFile(filepath.Join(downloads, "sample.png"))
		return slices.Equal(saved, Must(os.ReadFile(picture)))
	})
	b.click("Close")

	b.click("Flags")
	b.click("New flag")
	b.submit("name", "big", "allow", "ann", "variants", `[{"name":"a","value":1},{"name":"b","value":9007199254740993}]`)
	b.click("big")
	b.sees("Disabled big.")
	if flag := Must(tenant.Config().Flag(ctx, "big")); flag.Enabled || string(flag.Variants[1].Value) != "9007199254740993" || flag.Allow[0] != "ann" {
		t.Errorf("the flag is %+v", flag)
	}
	b.click("Test")
	b.submit("subject", "ann")
	b.sees("disabled")
}

func logsAreFollowed(t *testing.T, w world) {
	tenant := w.NewTenant(t)
	page := tenant.InstallScript(shopFolder) + "/"
	b := w.signedIn(tenant, tenants.RoleRead)
	b.click("Logs")
	b.sees("No log entries")
	tenant.Run(queue.EnqueueRequest{Queue: "receipts", Payload: []byte("Chile")})
	b.sees("handling Chile", "no tax rate for Chile")

	b.fill("level", "error")
	b.click("Filter")
	b.until(`document.querySelector(".log") && !document.querySelector(".log .info")`)
	b.sees("no tax rate for Chile")

	for range 200 {
		Get(t, page)
	}
	Do(t, "GET", page, "", "X-Marker", "the-last")
	b.open(tenant.Name + "/logs?plugin=shop")
	b.sees("the-last")
	b.lacks("Chile")
	b.click("Older")
	b.sees("handling Chile")
	b.click("Newer")
	b.sees("the-last")
	b.click("call")
	b.until(`document.querySelectorAll(".log li").length === 1`)
}

func operatorManages(t *testing.T, w world) {
	b := w.tab
	b.signIn(Token)
	b.click("Tenants")
	b.click("New tenant")
	b.submit("name", "acme")
	b.click("Usage")
	b.clickOn(`document.querySelector("button.tenant")`)
	b.submit("tenant", "acme")
	b.sees("0% of 100")
	b.click("Change quotas")
	b.submit("plugins", "7", "cpu_per_hour", "2h")
	b.sees("0% of 7", "0% of 2 h")

	b.click("Tokens")
	b.click("New token")
	b.submit("name", "ci", "role", "deploy")
	b.sees("cannot be shown again")
	holder := w.With(eval[string](b, `document.querySelector("dialog pre").innerText`)).Tenant("acme")
	Must(holder.Plugins(t.Context(), ""))
	b.click("Close")
	b.click("Revoke")
	b.submit()
	if _, err := holder.Plugins(t.Context(), ""); err == nil {
		t.Error("the token still works")
	}
}
