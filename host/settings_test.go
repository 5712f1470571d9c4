package host_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/open-feature/go-sdk-contrib/providers/ofrep"
	"github.com/open-feature/go-sdk/openfeature"

	"github.com/kilnhost/kiln/host"
	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/primitives/queue"
)

func variants(off, on string) []config.Variant {
	return []config.Variant{{Name: "old", Value: []byte(off)}, {Name: "new", Value: []byte(on)}}
}

func TestGuestsReadConfigFlagsAndTheSecretsThatTheyAreGranted(t *testing.T) {
	ctx, tenant := t.Context(), Start(t, host.Config{}).NewTenant(t)
	settings := tenant.Config()
	Must(settings.SetFlag(ctx, config.Flag{Name: "size", Enabled: true, Allow: []string{"ann"}, Variants: variants("10", "20")}))
	if err := errors.Join(settings.Set(ctx, config.SetRequest{Key: "theirs", Value: []byte("2")}),
		settings.SetSecret(ctx, config.SetSecretRequest{Name: "token", Value: []byte("hush")})); err != nil {
		t.Fatal(err)
	}
	said := func(manifest string) string {
		tenant.Install("app", listener(t), manifest+doesJobs)
		return string(tenant.Run(queue.EnqueueRequest{Queue: "do", Kind: "settings", Payload: []byte("ann")}).Result)
	}
	const open = "<nil>\nfallback <nil>\nmap[mine:1 theirs:2] <nil>\n{mine 1} <nil>\ntrue <nil>\ntrue new allowed <nil>\n10 <nil>\nfalse <nil>\nfallback true\n"
	if got := said(""); got != open+"HUSH <nil>\ntrue\n" {
		t.Errorf("got %q", got)
	}
	if got := said("grants = [\"config\", \"flags\"]\n"); !strings.HasPrefix(got, open+" denied: the plugin may not use secrets") {
		t.Errorf("got %q", got)
	}
}

func TestOpenFeaturesOwnProviderEvaluatesFlags(t *testing.T) {
	ctx, h := t.Context(), Start(t, host.Config{})
	tenant := h.NewTenant(t)
	for _, flag := range []config.Flag{
		{Name: "beta", Enabled: true, Allow: []string{"ann"}},
		{Name: "killed"},
		{Name: "half", Enabled: true, Percent: new(50.0)},
		{Name: "team/new colour", Enabled: true, Variants: variants(`"grey"`, `"red"`)},
		{Name: "size", Enabled: true, Variants: variants("10", "20")},
		{Name: "ratio", Variants: variants("0.5", "0.75")},
		{Name: "layout", Enabled: true, Variants: variants("{}", `{"columns": 3}`)},
	} {
		Must(tenant.Config().SetFlag(ctx, flag))
	}
	base := h.AdminURL + "/v1/tenants/" + tenant.Name
	if err := openfeature.SetNamedProviderAndWait(t.Name(), ofrep.NewProvider(base, ofrep.WithBearerToken(Token))); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(openfeature.Shutdown)
	client := openfeature.NewClient(t.Name())
	as := func(subject string) openfeature.EvaluationContext {
		return openfeature.NewEvaluationContext(subject, map[string]any{"plan": "pro"})
	}
	boolean := func(name, subject string) string {
		d, _ := client.BooleanValueDetails(ctx, name, true, as(subject))
		return fmt.Sprintf("%v %s %s%s", d.Value, d.Reason, d.Variant, d.ErrorCode)
	}
	for _, c := range [][2]string{
		{boolean("beta", "ann"), "true TARGETING_MATCH on"},
		{boolean("beta", "bob"), "false DEFAULT off"},
		{boolean("killed", "ann"), "false STATIC off"},
		{boolean("half", ""), "true ERROR TARGETING_KEY_MISSING"},
		{boolean("none", "ann"), "true ERROR FLAG_NOT_FOUND"},
		{boolean("size", "ann"), "true ERROR TYPE_MISMATCH"},
		{client.String(ctx, "team/new colour", "", as("ann")), "red"},
		{fmt.Sprint(client.Int(ctx, "size", 0, as("ann")), client.Float(ctx, "ratio", 0, as("ann"))), "20 0.5"},
		{fmt.Sprint(client.Object(ctx, "layout", nil, as("ann"))), "map[columns:3]"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
	for _, subject := range strings.Split("abcdefghijkl", "") {
		own := Must(tenant.Config().Evaluate(ctx, config.EvaluateRequest{Name: "half", Subject: subject}))
		if got, want := boolean("half", subject), fmt.Sprintf("%v SPLIT %s", own.On, own.Variant); got != want {
			t.Errorf("%s: got %q, want %q", subject, got, want)
		}
	}

	ask := func(path, body, etag string) Response {
		return Do(t, http.MethodPost, base+"/ofrep/v1/evaluate/flags"+path, body,
			"Authorization", "Bearer "+Token, "Content-Type", "application/json", "If-None-Match", etag)
	}
	const ann = `{"context": {"targetingKey": "ann"}}`
	if got := ask("/team%2Fnew%20colour", "{}", ""); !strings.Contains(got.Body, `"value":"red"`) {
		t.Errorf("an escaped key: got %+v", got)
	}
	if got := ask("/beta", `{"context": 1}`, ""); got.Status != http.StatusBadRequest || !strings.Contains(got.Body, "INVALID_CONTEXT") {
		t.Errorf("a bad context: got %+v", got)
	}
	all := ask("", ann, "")
	if strings.Count(all.Body, `"key"`) != 7 || ask("", ann, all.Header.Get("ETag")).Status != http.StatusNotModified {
		t.Errorf("all flags: got %+v", all)
	}
	Must(tenant.Config().DeleteFlag(ctx, "beta"))
	if got := ask("", ann, all.Header.Get("ETag")); got.Status != http.StatusOK {
		t.Errorf("after a change: got %+v", got)
	}
}
