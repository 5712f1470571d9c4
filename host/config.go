package host

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/kilnhost/kiln/host/internal/journal"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	sandbox "github.com/kilnhost/kiln/runtime"
)

// CallLevel is the level of the entries in which [Config.Observe] hears of calls. They are not stored.
const CallLevel = journal.CallLevel

// Config describes a host. Token and Backend.Store are required, and every other zero is a default.
type Config struct {
	// Backend names the store and sets the primitives' limits.
	Backend primitives.Config
	// Sandbox sets up the engine. The host provides its Imports. Without a Compiler, modules compile
	// in this process with no limit on time or memory: set one, whose child calls [CompilerMain], before you
	// take strangers' uploads.
	Sandbox sandbox.Config
	// Token is the operator's, for the API: at least 16 random characters.
	Token string

	// Listen is the gateway's address, 127.0.0.1:8080 by default. Port 0 picks a free one.
	Listen string
	// Admin is the API's address, 127.0.0.1:8081 by default.
	Admin string
	// PublicURL is where clients reach the gateway. The default is http:// and Listen.
	PublicURL string
	// Edge has TLS, host names, proxies and extensions.
	Edge Edge

	// Cores is how many guests compute at once. It defaults to GOMAXPROCS less one. Keep it below
	// GOMAXPROCS, or guests that spin delay the network.
	Cores int
	// Workers bounds the jobs that run at once. By default only the memory budget and quotas do.
	Workers int
	// MaxRequests bounds the HTTP calls under way. By default only the memory budget and quotas do.
	MaxRequests int
	// SetMemoryLimit has the host keep Go's memory limit at what Sandbox.MemoryBudget leaves for the heap. The limit
	// is the whole process's, so set this only in a program that does little else.
	SetMemoryLimit bool
	// MaxBody bounds a request to a plugin, 128 MiB by default.
	MaxBody plugins.Size
	// MaxMemory is the most memory that a manifest may ask for, 1 GiB by default.
	MaxMemory plugins.Size
	// MaxTimeout is the longest timeout that a manifest may ask for, an hour by default.
	MaxTimeout time.Duration
	// KeepVersions is how many of each plugin's newest versions are kept, 20 by default. So are the active
	// one, the one before it, and the canary.
	KeepVersions int
	// Drain is how long running calls may take to finish at shutdown, 10 seconds by default.
	Drain time.Duration

	// LogAge and LogBytes bound what is kept of each tenant's guests' logs: 7 days and 64 MiB by default.
	LogAge   time.Duration
	LogBytes plugins.Size

	// MetricTenants is how many tenants have metrics under their own names, 100 by default. The rest are summed.
	MetricTenants int
	// TrustTraceparent lets a request's traceparent decide whether it is sampled. Set it only if no stranger's
	// header reaches the host. Exports follow the OTEL_* variables, or Backend.TracerProvider if that is set.
	TrustTraceparent bool

	// Observe, if set, hears of each guest's log entry as it is made, and of each call as it ends, in an entry
	// of [CallLevel]. It runs on the call's goroutine.
	Observe func(tenant string, entry plugins.LogEntry)
	// TestClock lets the API move the clock of the store and of guests forward. The store must be memory.
	TestClock bool

	// Logger takes the host's own log. The default is [slog.Default].
	Logger *slog.Logger
}

// WithDefaults returns the settings that are in effect.
func (c Config) WithDefaults() Config {
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:8080")
	c.Admin = cmp.Or(c.Admin, "127.0.0.1:8081")
	c.Cores = cmp.Or(c.Cores, max(runtime.GOMAXPROCS(0)-1, 1))
	c.MaxBody = cmp.Or(c.MaxBody, 128<<20)
	c.MaxMemory = cmp.Or(c.MaxMemory, 1<<30)
	c.MaxTimeout = cmp.Or(c.MaxTimeout, time.Hour)
	c.KeepVersions = cmp.Or(c.KeepVersions, 20)
	c.Drain = cmp.Or(c.Drain, 10*time.Second)
	c.LogAge = cmp.Or(c.LogAge, 7*24*time.Hour)
	c.LogBytes = cmp.Or(c.LogBytes, 64<<20)
	c.MetricTenants = cmp.Or(c.MetricTenants, 100)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.Backend.Logger = cmp.Or(c.Backend.Logger, c.Logger)
	c.Sandbox.Logger = cmp.Or(c.Sandbox.Logger, c.Logger)
	return c
}

const shortestToken = 16

func (c Config) check() error {
	if len(c.Token) < shortestToken {
		return fmt.Errorf("the operator's token has %d characters, and needs at least %d so that it cannot be guessed", len(c.Token), shortestToken)
	}
	if c.TestClock && c.Backend.Store != "memory:" {
		return errors.New("a test clock needs the store memory:, because it would expire real data")
	}
	if u, err := url.Parse(c.PublicURL); c.PublicURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return fmt.Errorf("the public URL is %q; write it whole, such as https://apps.example.com", c.PublicURL)
	}
	for name, value := range map[string]int64{
		"cores": int64(c.Cores), "workers": int64(c.Workers), "max-requests": int64(c.MaxRequests), "keep-versions": int64(c.KeepVersions),
		"metric-tenants": int64(c.MetricTenants), "max-body": int64(c.MaxBody), "max-memory": int64(c.MaxMemory), "guest-log-bytes": int64(c.LogBytes),
		"max-timeout": int64(c.MaxTimeout), "drain": int64(c.Drain), "guest-log-age": int64(c.LogAge),
	} {
		if value < 0 {
			return fmt.Errorf("the setting %s is negative", name)
		}
	}
	for name, size := range map[string]int64{"memory-budget": c.Sandbox.MemoryBudget, "compile-memory": c.Sandbox.CompileMemory} {
		if size > 0 && size < 1<<20 {
			return fmt.Errorf("the setting %s is %d bytes; give it a unit, such as 2GiB", name, size)
		}
	}
	return nil
}

// Version returns the version of the Kiln module in this program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/kilnhost/kiln" && module.Version != "" && module.Version != "(devel)" {
				return module.Version
			}
		}
	}
	return "devel"
}
