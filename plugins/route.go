package plugins

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/ratelimit"
	"github.com/kilnhost/kiln/primitives/wire"
)

// Route sends the requests under a path to the plugin's HTTP handler, or to a queue.
type Route struct {
	Path string `toml:"path" json:"path"`
	// Atomic commits a call's writes before its response leaves, if the status is below 400.
	Atomic    bool        `toml:"atomic" json:"atomic,omitempty"`
	RateLimit *RouteLimit `toml:"rate_limit" json:"rate_limit,omitempty"`
	// Verify refuses a request that its sender has not signed, before any guest runs.
	Verify *Verify `toml:"verify" json:"verify,omitempty"`
	// Enqueue names a queue. Each request becomes a job there, and no HTTP handler is called.
	Enqueue string `toml:"enqueue" json:"enqueue,omitempty"`
	// FailOpen lets requests pass RateLimit while the store does not answer.
	FailOpen bool `toml:"fail_open" json:"fail_open,omitempty"`
}

// RouteLimit gives each client of a route a budget of requests, which all hosts share.
type RouteLimit struct {
	Limit     int                 `toml:"limit" json:"limit"`
	Period    wire.Duration       `toml:"period" json:"period"`
	Burst     int                 `toml:"burst" json:"burst,omitempty"`
	Algorithm ratelimit.Algorithm `toml:"algorithm" json:"algorithm,omitempty"`
	// Header tells clients apart by its value. Without it, and for a request that lacks it, the address does.
	Header string `toml:"header" json:"header,omitempty"`
	// NewValues is how many values of Header with a full budget one address may send in a period. Zero is Limit or
	// Burst, and at least 10.
	NewValues int `toml:"new_values" json:"new_values,omitempty"`
}

// NewValuesPolicy returns the policy for NewValues.
func (l *RouteLimit) NewValuesPolicy(name string) ratelimit.Policy {
	return ratelimit.Policy{Name: name, Limit: int64(cmp.Or(l.NewValues, max(l.Limit, l.Burst, 10))), Period: l.Period}
}

// Policy returns the limit as the primitive takes it.
func (l *RouteLimit) Policy(name string) ratelimit.Policy {
	return ratelimit.Policy{Name: name, Algorithm: l.Algorithm, Limit: int64(l.Limit), Period: l.Period, Burst: int64(l.Burst)}
}

// Prefix is the route's path in its one spelling: without a last slash, and so empty for "/".
func (r *Route) Prefix() string { return strings.TrimSuffix(r.Path, "/") }

// Route returns the route with the longest prefix of the decoded request path, or nil. Prefixes
// match whole segments, after dot segments and doubled slashes are resolved, so that no other
// spelling of a path escapes its route's settings.
func (m *Manifest) Route(requestPath string) *Route {
	requestPath = path.Clean(requestPath)
	var best *Route
	for i := range m.HTTP {
		route := &m.HTTP[i]
		rest, ok := strings.CutPrefix(requestPath, route.Prefix())
		if ok && (rest == "" || rest[0] == '/') && (best == nil || len(route.Path) > len(best.Path)) {
			best = route
		}
	}
	return best
}

// NeedsHTTPHandler reports whether some route calls the guest. One that enqueues does not.
func (m *Manifest) NeedsHTTPHandler() bool {
	return slices.ContainsFunc(m.HTTP, func(r Route) bool { return r.Enqueue == "" })
}

func (m *Manifest) checkRoutes() error {
	seen := map[string]bool{}
	for _, route := range m.HTTP {
		switch {
		case !strings.HasPrefix(route.Path, "/"):
			return invalid(`[[http]] path %q must start with "/"`, route.Path)
		case strings.ContainsAny(route.Path, "*?#{"):
			return invalid(`[[http]] path %q is a plain prefix and takes no pattern or query: "/api" covers all below it`, route.Path)
		case route.Path != "/" && path.Clean(route.Path) != route.Prefix():
			return invalid("[[http]] path %q would never match; write %q", route.Path, path.Clean(route.Path))
		case seen[route.Prefix()]:
			return invalid("[[http]] path %q is listed twice; remove one", route.Path)
		case route.Enqueue != "" && route.Atomic:
			return invalid("[[http]] path %q has enqueue, so it calls no handler that could be atomic; put atomic on the [[job]]", route.Path)
		case len(route.Enqueue) > queue.MaxNameBytes || strings.Contains(route.Enqueue, "\x00"):
			return invalid("http.enqueue must name a queue: up to %d bytes, without NUL", queue.MaxNameBytes)
		case route.FailOpen && route.RateLimit == nil:
			return invalid("[[http]] path %q has fail_open, which is only for a rate_limit", route.Path)
		}
		seen[route.Prefix()] = true
		if err := cmp.Or(route.RateLimit.check(), route.Verify.check()); err != nil {
			return err
		}
	}
	return nil
}

func (l *RouteLimit) check() error {
	if l == nil {
		return nil
	}
	if err := cmp.Or(checkDuration("http.rate_limit.period", l.Period, time.Millisecond), checkHeader("http.rate_limit.header", l.Header)); err != nil {
		return err
	}
	if refusal := fault.From(l.Policy("route").Check()); refusal != nil {
		return invalid("%s", strings.Replace(refusal.Message, "policy.", "http.rate_limit.", 1))
	}
	if l.Header == "" && l.NewValues != 0 {
		return invalid("http.rate_limit.new_values needs http.rate_limit.header")
	}
	if refusal := fault.From(l.NewValuesPolicy("route").Check()); refusal != nil && l.Header != "" {
		return invalid("%s", strings.Replace(refusal.Message, "policy.limit", "http.rate_limit.new_values", 1))
	}
	return nil
}

// checkHeader checks the name of a header, which may be left out.
func checkHeader(key, name string) error {
	if name != "" && !httpguts.ValidHeaderFieldName(name) {
		return invalid(`%s is %.80q, which is not the name of a header, such as "X-Api-Key"`, key, name)
	}
	return nil
}
