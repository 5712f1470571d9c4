// Package runtime runs untrusted WebAssembly. Every call starts from a snapshot, within limits on
// memory, stack and time, and sees nothing of the host but the imports that the [Engine] was given.
//
// [Engine.Prepare] bounds, instruments, compiles and initialises a module once. [Program.Call]
// lends an [Instance] of it, and resets the instance afterwards.
package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	goruntime "runtime"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/kilnhost/kiln/internal/permits"
	"github.com/kilnhost/kiln/runtime/internal/cache"
	"github.com/kilnhost/kiln/runtime/internal/compile"
	"github.com/kilnhost/kiln/runtime/internal/memory"
	"github.com/kilnhost/kiln/runtime/internal/pool"
	"github.com/kilnhost/kiln/runtime/internal/share"
)

// Config sets up an [Engine]. The zero value of every field is a default.
type Config struct {
	// CacheDir holds compiled code and snapshots. Processes may share it. Whoever can write to it
	// can run code in this process. The default is a temporary directory that Close removes.
	CacheDir string
	// CacheSize bounds CacheDir, in bytes. The default is 8 GiB.
	CacheSize int64

	// Compiler is the command line of a child process that calls [CompilerMain]. If it is empty,
	// modules compile in this process, where CompileTimeout and CompileMemory do not apply: do that
	// only with modules that you trust.
	Compiler []string
	// CompileTimeout defaults to 2 minutes.
	CompileTimeout time.Duration
	// CompileMemory defaults to 2 GiB.
	CompileMemory int64

	// MemoryBudget bounds, in bytes, all instances with their native stacks, loaded code, and whatever else is
	// charged to an [Account]. When it is full, idle instances are evicted, and then calls wait or are shed.
	// The default is half of the memory that the machine has, or that the process's cgroup allows.
	MemoryBudget int64
	// IdleUnload is how long an instance or a program stays in memory unused. The default is 5 minutes.
	IdleUnload time.Duration
	// PortableReset keeps memories on the Go heap and resets all their pages, as outside Linux.
	PortableReset bool

	// Imports is what guests can import, beside WASI preview 1.
	Imports []Import
	// Clock is what guests read as the time of day. It defaults to [time.Now].
	Clock func() time.Time
	// Logger defaults to none.
	Logger *slog.Logger
}

func (c Config) withDefaults() (Config, error) {
	if c.Clock == nil {
		c.Clock = time.Now
	}
	if min(c.CacheSize, c.CompileMemory, c.MemoryBudget, int64(c.CompileTimeout), int64(c.IdleUnload)) < 0 {
		return c, errors.New("a size or duration in the runtime's config is negative; use zero for the default")
	}
	c.CacheSize = cmp.Or(c.CacheSize, 8<<30)
	c.CompileTimeout = cmp.Or(c.CompileTimeout, 2*time.Minute)
	c.CompileMemory = cmp.Or(c.CompileMemory, 2<<30)
	if c.MemoryBudget == 0 {
		c.MemoryBudget = defaultMemoryBudget()
	}
	c.IdleUnload = cmp.Or(c.IdleUnload, 5*time.Minute)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	return c, nil
}

// defaultMemoryBudget leaves the other half for compiles, the page cache, and a database on the same machine.
func defaultMemoryBudget() int64 {
	available, err := memlimit.FromSystem()
	if err != nil {
		return 2 << 30
	}
	if allowed, err := memlimit.FromCgroup(); err == nil {
		available = min(available, allowed)
	}
	return int64(available / 2)
}

// abandonedLoad is how long a compile or an initialisation goes on with nobody waiting for it.
const abandonedLoad = 15 * time.Second

// Engine prepares and runs programs. It is safe for concurrent use.
type Engine struct {
	config       Config
	imports      map[importName]Import
	target       string
	started      time.Time
	cache        *cache.Cache
	temporary    string // the cache directory, if it is to be removed
	space        *memory.Space
	budget       *pool.Budget
	compiling    gate
	initialising gate
	// ownerInits lets an owner have one place at that gate, inside or in line.
	ownerInits *permits.Pool
	codes      *share.Group[*compile.Code]
	snapshots  *share.Group[*snapshot]

	sweepNow chan struct{}
	stop     context.CancelCauseFunc
	sweeper  sync.WaitGroup
	closing  sync.Once

	mu       sync.Mutex
	programs map[*Program]struct{} // nil once closed
}

// New returns an Engine, which runs until Close whatever becomes of ctx.
func New(ctx context.Context, config Config) (*Engine, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	e := &Engine{
		config:       config,
		target:       compile.Target(),
		started:      time.Now(),
		compiling:    make(gate, max(2, goruntime.GOMAXPROCS(0)/4)),
		initialising: make(gate, max(8, goruntime.GOMAXPROCS(0))),
		ownerInits:   permits.New(1),
		sweepNow:     make(chan struct{}, 1),
		programs:     map[*Program]struct{}{},
	}
	if e.imports, err = indexImports(config.Imports); err != nil {
		return nil, err
	}
	if config.CacheDir == "" {
		if e.temporary, err = os.MkdirTemp("", "kiln-cache-"); err != nil {
			return nil, fmt.Errorf("make a directory for compiled code: %w", err)
		}
	}
	if e.cache, err = cache.Open(cmp.Or(config.CacheDir, e.temporary), config.CacheSize); err != nil {
		return nil, fmt.Errorf("open the directory for compiled code: %w", err)
	}
	e.space = memory.NewSpace(config.PortableReset)
	e.budget = pool.NewBudget(config.MemoryBudget, memory.MaxMemories())

	ctx, e.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	e.codes = share.NewGroup(ctx, abandonedLoad, func(c *compile.Code) {
		e.warn("free compiled code", c.Close())
		e.countCode(-c.Bytes)
	})
	e.snapshots = share.NewGroup(ctx, abandonedLoad, func(s *snapshot) { e.warn("free a snapshot", s.close()) })
	e.sweeper.Go(func() { e.sweep(ctx) })
	config.Logger.DebugContext(ctx, "sandbox ready", "dirty_page_reset", e.space.FindsDirtyPages())
	return e, nil
}

// Close stops preparations, waits for running calls, and closes every program.
func (e *Engine) Close() (err error) {
	e.closing.Do(func() {
		e.stop(ErrClosed)
		e.sweeper.Wait()
		e.mu.Lock()
		programs := e.programs
		e.programs = nil
		e.mu.Unlock()
		for p := range programs {
			p.Close()
		}
		e.snapshots.Wait()
		e.codes.Wait()
		err = errors.Join(e.space.Close(), os.RemoveAll(e.temporary))
	})
	return err
}

// Stats is what an [Engine] holds at one moment.
type Stats struct {
	// Modules and Snapshots count what is loaded or loading. Programs share both.
	Modules, Snapshots int
	// Instances counts all instances, and Idle those that no call is using.
	Instances, Idle int
	// Waiting counts the calls that wait for room in the memory budget.
	Waiting int
	// Shed counts the calls and requests that have been shed so far.
	Shed int64
	// Memory is how many bytes of the budget are taken. InstanceMemory and CodeMemory are the parts of it for
	// instances and for loaded modules, most of which is outside Go's heap.
	Memory, InstanceMemory, CodeMemory int64
}

// Stats returns the present figures.
func (e *Engine) Stats() Stats {
	u := e.budget.Usage()
	return Stats{
		Modules: e.codes.Len(), Snapshots: e.snapshots.Len(),
		Instances: u.Slots, Idle: u.Idle, Waiting: u.Waiting, Shed: u.Shed,
		Memory: u.Bytes, InstanceMemory: u.Instances, CodeMemory: u.Code,
	}
}

// MemoryBudget returns [Config.MemoryBudget] as it is in effect.
func (e *Engine) MemoryBudget() int64 { return e.config.MemoryBudget }

// monotonic never goes back, and counts from the Unix epoch so that it also moves forward from one
// process to the next: a snapshot holds readings of it.
func (e *Engine) monotonic() int64 { return e.started.UnixNano() + int64(time.Since(e.started)) }

// warn logs a failure that no caller can act on.
func (e *Engine) warn(attempt string, err error) {
	if err != nil {
		e.config.Logger.Warn("sandbox: could not "+attempt, "error", err)
	}
}

// cached opens a cache entry, and builds it first if it is missing or cannot be opened.
func cached[T any](e *Engine, key string, build func(dir string) error, open func(dir string) (T, error)) (value T, err error) {
	if dir, found := e.cache.Find(key); found {
		if value, err = open(dir); err == nil {
			return value, nil
		}
		e.warn("use "+dir+", so it is built again", err)
		e.cache.Remove(key)
	}
	dir, err := e.cache.Add(key, build)
	if err != nil {
		return value, err
	}
	if value, err = open(dir); err != nil {
		return value, fmt.Errorf("load %s: %w", dir, err)
	}
	return value, nil
}
