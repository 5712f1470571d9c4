package host_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/greedy"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/tenants"
)

// hookSecret is base64, so that every scheme can use it.
const hookSecret = "whsec_a2lsbi10ZXN0LXNlY3JldA=="

// signHook returns the headers with which a provider would send a body.
func signHook(scheme, secret, id, body string, at time.Time) []string {
	stamp := fmt.Sprint(at.Unix())
	mac := func(key []byte, preamble string) []byte {
		h := hmac.New(sha256.New, key)
		h.Write([]byte(preamble + body))
		return h.Sum(nil)
	}
	inHex := func(preamble string) string { return hex.EncodeToString(mac([]byte(secret), preamble)) }
	switch scheme {
	case "standard":
		key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
		return []string{"Webhook-Id", id, "Webhook-Timestamp", stamp, "Webhook-Signature", "v1," + base64.StdEncoding.EncodeToString(mac(key, id+"."+stamp+"."))}
	case "github":
		return []string{"X-GitHub-Delivery", id, "X-GitHub-Event", "paid", "X-Hub-Signature-256", "sha256=" + inHex("")}
	case "stripe":
		return []string{"Stripe-Signature", "t=" + stamp + ",v1=" + inHex(stamp+".")}
	case "slack":
		return []string{"X-Slack-Request-Timestamp", stamp, "X-Slack-Signature", "v0=" + inHex("v0:"+stamp+":")}
	}
	return []string{"Idempotency-Key", id, "X-Signature", inHex("")}
}

func setSecret(t *testing.T, tenant *Tenant, name, value string) {
	Must(0, tenant.Config().SetSecret(t.Context(), config.SetSecretRequest{Name: name, Value: []byte(value)}))
}

func hookRoute(scheme, queue string) string {
	return fmt.Sprintf("[[http]]\npath = \"/%s\"\nverify = { scheme = %[1]q, secret = \"HOOK\", previous_secret = \"OLD\" }\nenqueue = %q\n", scheme, queue)
}

func enqueued(t *testing.T, got Response) (result queue.EnqueueResult) {
	t.Helper()
	if err := json.Unmarshal([]byte(got.Body), &result); err != nil || got.Status != 202 {
		t.Fatalf("got %+v", got)
	}
	return result
}

func TestWebhooks(t *testing.T) {
	h := Start(t, host.Config{})
	tenant := h.NewTenant(t)
	schemes := []string{"standard", "github", "stripe", "slack", "hmac"}
	manifest := "[[job]]\nqueue = \"events\"\n[[http]]\npath = \"/open\"\nenqueue = \"events\"\n"
	for _, scheme := range schemes {
		manifest += hookRoute(scheme, scheme)
	}
	plugin := tenant.Install("edge", edgeGuest(t), manifest)
	direct := tenant.Install("direct", edgeGuest(t), hookRoute("github", "")+hookRoute("slack", ""))
	deliver := func(plugin, scheme, secret, id, body string) Response {
		return Do(t, "POST", plugin+"/"+scheme, body, signHook(scheme, secret, id, body, time.Now())...)
	}
	jobs := func(name string) []queue.Status {
		return Must(tenant.Queue().List(t.Context(), queue.ListRequest{Queue: name, State: queue.Ready})).Jobs
	}

	t.Run("without its secret a route accepts nothing, and the sender tries again", func(t *testing.T) {
		expect(t, deliver(plugin, "github", "", "1", "{}"), 503, "cannot check signatures")
		tenant.Logged("kiln secret set HOOK")
	})
	setSecret(t, tenant, "HOOK", hookSecret+"\n")

	for _, scheme := range schemes {
		t.Run(scheme+" makes one job of a delivery, and none of a forgery", func(t *testing.T) {
			event := func(id string) string {
				return fmt.Sprintf("{\"id\":%q, \"event_id\":%[1]q,\r\n\"type\":\"paid\"} ", id)
			}
			url, body := plugin+"/"+scheme, event("1")
			forgeries := []Response{
				Do(t, "POST", url, body),
				Do(t, "POST", plugin+"/open/../"+scheme, body),
				deliver(plugin, scheme, "whsec_b3RoZXI=", "1", body),
				Do(t, "POST", url, strings.TrimSpace(body), signHook(scheme, hookSecret, "1", body, time.Now())...),
			}
			for _, off := range []time.Duration{-6 * time.Minute, 6 * time.Minute} {
				if scheme != "github" && scheme != "hmac" {
					forgeries = append(forgeries, Do(t, "POST", url, body, signHook(scheme, hookSecret, "1", body, time.Now().Add(off))...))
				}
			}
			for _, got := range forgeries {
				expect(t, got, 401, forgeries[0].Body)
			}
			tenant.Logged("webhook /" + scheme + ": a request from 127.0.0.1 was refused")

			status := map[bool]int{false: 202, true: 200}[scheme == "slack"]
			headers := append(signHook(scheme, hookSecret, "1", body, time.Now().Add(-time.Minute)), "X-Note", "caf\xe9", "Authorization", "x", "Kiln-Payload-Blob", "y")
			expect(t, Do(t, "POST", url+"?a=b", body, headers...), status, "")
			expect(t, deliver(plugin, scheme, hookSecret, "1", body), status, "")
			if len(jobs(scheme)) != 1 {
				t.Fatalf("got %+v", jobs(scheme))
			}
			job := Must(tenant.Queue().Status(t.Context(), scheme, jobs(scheme)[0].ID))
			if m := job.Metadata; string(job.Payload) != body || (job.Kind == "paid") == (scheme == "hmac") ||
				m["x-note"] != "caf\uFFFD" || m["kiln-target"] != "/"+scheme+"?a=b" || m["authorization"]+m["kiln-payload-blob"] != "" {
				t.Errorf("got %+v", job)
			}
			if expect(t, deliver(plugin, scheme, hookSecret, "2", event("2")), status, ""); len(jobs(scheme)) != 2 {
				t.Error("a second delivery made no job")
			}
		})
	}
	t.Run("Slack gets its answers", func(t *testing.T) {
		for _, plugin := range []string{plugin, direct} {
			if got := deliver(plugin, "slack", hookSecret, "", `{"type":"url_verification","challenge":"<b>"}`); got.Body != "<b>" || !strings.HasPrefix(got.Header.Get("Content-Type"), "text/plain") {
				t.Errorf("got %+v", got)
			}
		}
		expect(t, Do(t, "POST", plugin+"/slack", "ssl_check=1&token=x"), 200, "")
		if got := deliver(plugin, "slack", hookSecret, "", "command=%2Fdeploy"); got.Status != 200 || got.Body != "" || len(jobs("slack")) != 3 {
			t.Errorf("got %+v and %d jobs", got, len(jobs("slack")))
		}
	})
	t.Run("without enqueue the handler gets only what is signed", func(t *testing.T) {
		expect(t, deliver(direct, "github", hookSecret, "1", strings.Repeat("x", 300_000)), 200, `"size":300000`)
		expect(t, deliver(direct, "github", "other", "1", "{}"), 401, "signature")
		expect(t, Get(t, direct+"/github"), 401, "signature")
	})
	t.Run("a large body reaches the job whole, and a retry leaves no second copy", func(t *testing.T) {
		body := strings.Repeat("\x00\xff345", 5_000_000)
		first := enqueued(t, Do(t, "POST", plugin+"/open", body, "Idempotency-Key", "big"))
		expectJob(t, tenant.Finished("events", first.ID), queue.Succeeded, 1, fmt.Sprintf("%x", sha256.Sum256([]byte(body))))
		again := enqueued(t, Do(t, "POST", plugin+"/open", body[:2<<20], "Idempotency-Key", "big"))
		if objects := Must(tenant.Blob().List(t.Context(), blob.ListRequest{})).Objects; !again.Duplicate || again.ID != first.ID || len(objects) != 1 {
			t.Errorf("got %+v and %+v", again, objects)
		}
		expect(t, answer(t, dial(t, plugin, "POST PREFIX/open HTTP/1.1\r\nHost: x\r\nContent-Length: 40000000\r\n\r\n")), 413, "32MiB")
	})
	t.Run("requests without an id are each a job, and a GET is none", func(t *testing.T) {
		if first := enqueued(t, Do(t, "POST", plugin+"/open", "")); first.ID == enqueued(t, Do(t, "POST", plugin+"/open", "")).ID {
			t.Error("two requests made one job")
		}
		expect(t, Get(t, plugin+"/open"), 405, "POST")
	})
	t.Run("two secrets are live during a rotation", func(t *testing.T) {
		setSecret(t, tenant, "OLD", hookSecret)
		setSecret(t, tenant, "HOOK", "new")
		expect(t, deliver(plugin, "github", hookSecret, "3", "{}"), 202, "")
		expect(t, deliver(plugin, "github", "new", "4", "{}"), 202, "")
		Must(tenant.Config().DeleteSecret(t.Context(), "OLD"))
		expect(t, deliver(plugin, "github", hookSecret, "5", "{}"), 401, "")
	})
}

func TestAReadTokenSeesNothingThatCouldRepeatADelivery(t *testing.T) {
	h := Start(t, host.Config{})
	tenant := h.NewTenant(t)
	url := tenant.Install("hooks", greedy.EmptyCommand(), "[[http]]\npath = \"/\"\nenqueue = \"events\"")
	headers := []string{"Content-Type", "text/plain", "X-Hub-Signature-256", "hunter2", "X-Api-Key", "hunter2", "X-Gitlab-Token", "hunter2", "X-Odd", "hunter2"}
	var accepted struct{ ID string }
	Must(0, json.Unmarshal([]byte(Do(t, "POST", url+"/in?token=hunter2", "body", headers...).Body), &accepted))

	reader := h.With(tenant.NewToken(tenants.RoleRead).Secret).Tenant(tenant.Name).Queue()
	status := Must(reader.Status(t.Context(), "events", accepted.ID))
	waited := Must(reader.Wait(t.Context(), queue.WaitRequest{Queue: "events", ID: accepted.ID, Timeout: wire.Duration(time.Millisecond)}))
	listed := Must(reader.List(t.Context(), queue.ListRequest{Queue: "events"}))
	if seen := fmt.Sprint(status, waited, listed); strings.Contains(seen, "hunter2") || status.Metadata["content-type"] != "text/plain" {
		t.Errorf("got %s", seen)
	}
	if job := Must(tenant.Queue().Dequeue(t.Context(), queue.DequeueRequest{Queue: "events"})).Jobs[0]; job.Metadata["x-gitlab-token"] != "hunter2" {
		t.Errorf("its consumer got %v", job.Metadata)
	}
}
