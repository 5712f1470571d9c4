package main

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/wire"
)

// spareThreads keeps GOMAXPROCS above the number of guests that compute, for the network and the store.
const spareThreads = 2

type serveOptions struct {
	config                      host.Config
	folder, cache               string
	memoryBudget, compileMemory plugins.Size
	limits                      []string
	logLevel                    slog.Level
	logFormat                   string
	// finishers complete the config from the flags that other files add.
	finishers []func(*host.Config) error
}

func newServeOptions() *serveOptions {
	return &serveOptions{config: host.Config{Cores: goruntime.GOMAXPROCS(0)}.WithDefaults(), compileMemory: 2 << 30}
}

func serveCommand() *cobra.Command {
	o := newServeOptions()
	cmd := &cobra.Command{
		Use: "serve", Short: "Run a host", Args: arguments,
		Long: `Run a host until SIGINT or SIGTERM.

Each flag has a variable: --max-body is KILN_MAX_BODY. The operator's token is
KILN_ADMIN_TOKEN, or else is made at the first start and kept in DIR/admin-token.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return o.serve(cmd, func(context.Context, *host.Host, string) {})
		},
	}
	o.addFlags(cmd)
	return cmd
}

func (o *serveOptions) addFlags(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &o.config
	size := func(p *plugins.Size, name, usage string) { flags.Var(textFlag{p, "size"}, name, usage) }
	duration := func(p *time.Duration, name, usage string) { durationFlag(cmd, (*wire.Duration)(p), name, usage) }
	flags.SortFlags = false
	flags.StringVar(&c.Backend.Store, "store", "", "sqlite:PATH, memory: or postgres://… (default sqlite:DIR/kiln.db)")
	flags.StringVar(&c.Backend.ListenURL, "store-listen", "", `a direct PostgreSQL URL for LISTEN when --store is a pooler, or "off"`)
	o.finishers = append(o.finishers, o.blobFlags(cmd), o.configFlags(cmd), o.streamFlags(cmd), o.sqlFlags(cmd), o.edgeFlags(cmd))
	flags.StringVar(&c.Listen, "listen", c.Listen, "the address on which plugins answer")
	flags.StringVar(&c.Admin, "admin", c.Admin, "the address of the API")
	flags.StringVar(&c.PublicURL, "public-url", "", "the URL at which clients reach --listen")
	flags.StringVar(&o.folder, "dir", stateFolder, "the folder for this host's own files")
	flags.StringVar(&o.cache, "cache", "", "the folder for compiled code and snapshots (default DIR/cache)")
	flags.IntVar(&c.Cores, "cores", c.Cores, "how many guests compute at once")
	flags.IntVar(&c.Workers, "workers", c.Workers, "the most jobs that run at once (default: as many as memory and quotas allow)")
	flags.IntVar(&c.MaxRequests, "max-requests", c.MaxRequests, "the most HTTP calls under way (default: as many as memory and quotas allow)")
	size(&c.MaxBody, "max-body", "the largest request to a plugin")
	size(&c.MaxMemory, "max-memory", "the most memory that a manifest may ask for")
	duration(&c.MaxTimeout, "max-timeout", "the longest timeout that a manifest may ask for")
	size(&o.memoryBudget, "memory-budget", "the memory of all calls and requests together (default: half of the machine's or the cgroup's)")
	size(&o.compileMemory, "compile-memory", "the memory of one compile")
	duration(&c.Sandbox.CompileTimeout, "compile-timeout", "the time for one compile (default 2m)")
	flags.StringSliceVar(&o.limits, "limit", nil, "a primitive's limit, such as kv.value-bytes=4MiB; an unknown name lists them all")
	flags.IntVar(&c.KeepVersions, "keep-versions", c.KeepVersions, "how many of each plugin's newest versions are kept")
	duration(&c.Drain, "drain", "how long running calls may take to finish at shutdown")
	duration(&c.LogAge, "guest-log-age", "how long guests' logs are kept")
	size(&c.LogBytes, "guest-log-bytes", "how much of each tenant's guests' logs is kept")
	flags.Var(textFlag{&o.logLevel, "level"}, "log-level", "the host's own log: debug, info, warn or error")
	flags.StringVar(&o.logFormat, "log-format", "text", "the host's own log: text or json")
	flags.IntVar(&c.MetricTenants, "metric-tenants", c.MetricTenants, "how many tenants have metrics under their own names")
	flags.BoolVar(&c.TrustTraceparent, "trust-traceparent", false, "let a request's traceparent decide whether it is sampled")
	flags.BoolVar(&c.TestClock, "test-clock", false, "let the API move the clock; for tests, with --store memory:")
}

// textFlag is a flag whose type parses itself.
type textFlag struct {
	value interface {
		encoding.TextUnmarshaler
		fmt.Stringer
	}
	kind string
}

func (f textFlag) Set(text string) error { return f.value.UnmarshalText([]byte(text)) }
func (f textFlag) String() string        { return f.value.String() }
func (f textFlag) Type() string          { return f.kind }

// readEnvironment gives each flag that was not set the value of its variable.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "KILN_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed {
			if refusal := flag.Value.Set(value); refusal != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, refusal))
			}
		}
	})
	return err
}

// serve runs a host, and a task beside it, until the command is interrupted.
func (o *serveOptions) serve(cmd *cobra.Command, task func(ctx context.Context, h *host.Host, token string)) error {
	if err := readEnvironment(cmd.LocalFlags()); err != nil {
		return err
	}
	var beside sync.WaitGroup
	defer beside.Wait()
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	config, err := o.hostConfig()
	if err != nil {
		return err
	}
	goruntime.GOMAXPROCS(config.Cores + spareThreads)
	h, err := host.New(ctx, config)
	if err != nil {
		return err
	}
	withdraw, err := announce(o.folder, announcement{URL: h.AdminURL(), Token: config.Token})
	if err != nil {
		config.Logger.Warn("commands in this folder will need KILN_URL and KILN_TOKEN", "error", err)
	} else {
		defer withdraw()
	}
	beside.Go(func() { task(ctx, h, config.Token) })
	return h.Run(ctx)
}

func (o *serveOptions) hostConfig() (config host.Config, err error) {
	config = o.config
	switch options := (&slog.HandlerOptions{Level: o.logLevel}); o.logFormat {
	case "text":
		config.Logger = slog.New(slog.NewTextHandler(os.Stderr, options))
	case "json":
		config.Logger = slog.New(slog.NewJSONHandler(os.Stderr, options))
	default:
		return config, fmt.Errorf("--log-format is %q; use text or json", o.logFormat)
	}
	config.Backend.Logger, config.Sandbox.Logger = config.Logger, config.Logger
	if err := setLimits(&config.Backend.Limits, o.limits); err != nil {
		return config, err
	}
	if err := os.MkdirAll(o.folder, 0o700); err != nil {
		return config, fmt.Errorf("make the host's folder (--dir chooses another): %w", err)
	}
	if config.Backend.Store == "" {
		config.Backend.Store = "sqlite:" + filepath.Join(o.folder, "kiln.db")
	}
	if config.Sandbox.CacheDir = o.cache; o.cache == "" {
		config.Sandbox.CacheDir = filepath.Join(o.folder, "cache")
	}
	config.SetMemoryLimit = os.Getenv("GOMEMLIMIT") == ""
	config.Sandbox.MemoryBudget, config.Sandbox.CompileMemory = int64(o.memoryBudget), int64(o.compileMemory)
	if config.Sandbox.Compiler, err = compiler(); err != nil {
		return config, err
	}
	for _, finish := range o.finishers {
		if err := finish(&config); err != nil {
			return config, err
		}
	}
	config.Token, err = operatorToken(o.folder)
	return config, err
}
