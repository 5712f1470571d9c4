package plugins_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

const head = "name = \"orders\"\nmodule = \"orders.wasm\"\n"

const whole = head + `grants = ["kv"]

[limits]
memory = "64MiB"
timeout = "5s"

[[http]]
path = "/"

[[http]]
path = "/hooks/github"

[[job]]
queue = "receipts"
backoff = { initial = "2s", max = "1m" }
`

func parse(t *testing.T, text string) *plugins.Manifest {
	t.Helper()
	m, err := plugins.ParseManifest([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestManifestGetsDefaults(t *testing.T) {
	if m := parse(t, head); m.Limits.Memory != 128<<20 || m.Limits.Timeout.Std() != 30*time.Second || m.Grants != nil {
		t.Errorf("got %+v", m)
	}
	job := parse(t, whole).Job("receipts")
	if job.Timeout.Std() != 5*time.Second || job.Lease.Std() != 30*time.Second || job.Backoff.Max.Std() != time.Minute {
		t.Errorf("got %+v", job)
	}
	if m := parse(t, head+"grants = []"); m.Grants == nil {
		t.Error("an empty list of grants reads as all grants")
	}
}

func TestManifestReadsTheSameHoweverItIsSaved(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(whole)
	bigEndian, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(whole)
	for name, text := range map[string]string{
		"UTF-16, big end": bigEndian,
		"byte-order mark": "\ufeff" + whole,
		"CRLF":            strings.ReplaceAll(whole, "\n", "\r\n"),
		"blank lines":     "\n\n" + strings.ReplaceAll(whole, "\n", " \n\n"),
		"no last newline": strings.TrimSpace(whole),
		"UTF-16":          utf16,
		"Windows path":    strings.Replace(whole, `"orders.wasm"`, `'.\orders.wasm'`, 1),
	} {
		if got := parse(t, text); !reflect.DeepEqual(got, parse(t, whole)) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestBadManifestIsRefusedWithCauseAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "name is missing",
		`name = "x"`:                            "module is missing",
		"name = \"My App\"\nmodule = \"a\"":     "lowercase letters",
		"name = \"x\"\nmodule = \"../a.wasm\"":  "inside the plugin's folder",
		head + `biuld = "x"`:                    `line 3: unknown key "biuld"; the keys there are name, module, build`,
		head + "[limits]\ntimout = \"1s\"":      `line 4: unknown key "limits.timout"; the keys there are memory, timeout`,
		head + "[[jobs]]\nqueue = \"a\"":        `unknown key "jobs"`,
		head + "[[job]]\nmax-attempts = 3":      "max_attempts",
		head + "[limits]\ntimeout = \"soon\"":   `"soon" is not a duration`,
		head + "[limits]\ntimeout = 30":         `"30s"`,
		head + "[limits]\nmemory = 128":         `"64MiB"`,
		head + "[[job]]\nconcurrency = \"3\"":   "job.concurrency must be a whole number",
		head + `grants = "kv"`:                  "grants must be a list",
		head + `grants = ["kw"]`:                `"kw", which is not one of`,
		head + "[[http]]\npath = \"api\"":       `must start with "/"`,
		head + "[[http]]\npath = \"/api/*\"":    "plain prefix",
		head + "[[http]]\npath = \"/a//b\"":     `write "/a/b"`,
		head + "[[job]]":                        "has no queue",
		whole + "[[job]]\nqueue = \"receipts\"": "listed twice",
		whole + "[[http]]\npath = \"/\"":        "listed twice",
		head + "# caf\xe9":                      "save it as UTF-8",
		"n\x00a\x00m\x00e\x00=\x00":             "save it as UTF-8",
		head + "build = “go build”":             "line 3: it has the character U+201C (left double quotation mark)",
		head + "build\u00a0= \"x\"":             "line 3: it has the character U+00A0 (no-break space)",
		head + "build =\u00a0\"x\"":             "U+00A0",
		head + "\u00a0\u00a0build = \"x\"":      "U+00A0",
		head + "build = \"x\"\u00a0":            "U+00A0",
	} {
		_, err := plugins.ParseManifest([]byte(text))
		if !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := plugins.ParseManifest(make([]byte, plugins.MaxManifestBytes+1)); !errors.Is(err, fault.Limit) {
		t.Errorf("a huge manifest: got %v", err)
	}
	if _, err := plugins.ParseManifest([]byte("a = " + strings.Repeat("[", 60_000))); !errors.Is(err, fault.Invalid) {
		t.Errorf("a deeply nested manifest: got %v", err)
	}
}

func TestLongestRouteWinsHoweverThePathIsSpelt(t *testing.T) {
	m := parse(t, whole)
	for path, want := range map[string]string{
		"/":                   "/",
		"/hooks/githubx":      "/",
		"/hooks/github":       "/hooks/github",
		"/hooks/github/":      "/hooks/github",
		"/hooks/github/push":  "/hooks/github",
		"//hooks/./github":    "/hooks/github",
		"/a/../hooks/github/": "/hooks/github",
	} {
		if got := m.Route(path).Path; got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	if got := parse(t, head+"[[http]]\npath = \"/api/\"").Route("/apiary"); got != nil {
		t.Errorf("/apiary matched %v", got)
	}
}

func TestBadEdgeSettingsAreRefusedWithCauseAndFix(t *testing.T) {
	const route = head + "[[http]]\npath = \"/\"\n"
	for text, want := range map[string]string{
		head + `allow_hosts = ["https://a.example"]`:                                    "no scheme or path",
		route + `rate_limit = { period = "1m" }`:                                        "http.rate_limit.limit is 0",
		route + `rate_limit = { limit = 1, period = 60 }`:                               "write a unit",
		route + `rate_limit = { limit = 1, period = "1m", header = "a b" }`:             "not the name of a header",
		route + `rate_limit = { limit = 1, period = "1m", algorithm = "x" }`:            "token-bucket",
		route + "[http.rate_limit]\nby = \"ip\"":                                        "the keys there are limit, period",
		route + `fail_open = true`:                                                      "only for a rate_limit",
		route + "enqueue = \"q\"\natomic = true":                                        "put atomic on the [[job]]",
		route + `verify = { scheme = "gitlab", secret = "S" }`:                          "not one of standard, github",
		route + `verify = { scheme = "github" }`:                                        "has no secret",
		route + `verify = { scheme = "stripe", secret = "whsec_abc" }`:                  "holds a secret itself",
		route + `verify = { scheme = "github", secret = "S", tolerance = "1m" }`:        "covers no timestamp",
		route + `verify = { scheme = "slack", secret = "S", tolerance = 300 }`:          "write a unit",
		route + `verify = { scheme = "slack", secret = "S", header = "X-A" }`:           "slack fixes its own",
		route + `verify = { scheme = "hmac", secret = "S", algorithm = "md5" }`:         "not one of sha256",
		route + `verify = { scheme = "hmac", secret = "S", timestamp_header = "X-T:" }`: "not the name of a header",
	} {
		_, err := plugins.ParseManifest([]byte(text))
		if !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if hooks := route + "enqueue = \"q\"\n"; parse(t, hooks).NeedsHTTPHandler() || !parse(t, hooks+"[[http]]\npath = \"/a\"").NeedsHTTPHandler() {
		t.Error("only a route that does not enqueue needs a handler")
	}
}
