package quota

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// Book has every tenant's account on this host. No question to an account waits for the store: what
// tenants have used is settled with it in the background.
type Book struct {
	backend *primitives.Backend
	control *control.Plane
	logger  *slog.Logger

	accounts sync.Map // by name
	// forgotten has the accounts of tenants that have gone, as keys, until the next report.
	forgotten sync.Map

	// ctx ends the errands, which accounts start.
	ctx     context.Context
	stop    context.CancelFunc
	mu      sync.Mutex
	errands sync.WaitGroup
	// measuring lets one scan of a tenant's data run at a time.
	measuring chan struct{}

	// reporting holds a token during a report, which alone uses unsent.
	reporting chan struct{}
	unsent    control.UsageReport
	// unpruned says that activity was stored since the last pruning.
	unpruned atomic.Bool
}

// NewBook returns a book, which must be closed.
func NewBook(backend *primitives.Backend, plane *control.Plane, logger *slog.Logger) *Book {
	b := &Book{
		backend: backend, control: plane, logger: logger, measuring: make(chan struct{}, 1), reporting: make(chan struct{}, 1),
		unsent: control.UsageReport{Reporter: driver.NewToken()},
	}
	b.ctx, b.stop = context.WithCancel(context.Background())
	b.errand(b.keepReporting)
	b.errand(b.keepCountingBacklogs)
	return b
}

// Close stores the last usage.
func (b *Book) Close() error {
	b.mu.Lock()
	b.stop()
	b.mu.Unlock()
	b.errands.Wait()
	if err := b.Flush(context.Background()); err != nil {
		b.logger.Warn("the last seconds of usage were not stored", "error", err)
	}
	return nil
}

func (b *Book) errand(run func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() == nil {
		b.errands.Go(run)
	}
}

// pause reports whether the book is still open after a time.
func (b *Book) pause(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-b.ctx.Done():
		return false
	}
}

// Account is one tenant's standing on this host. It is safe for concurrent use.
type Account struct {
	book *Book
	name string
	// calls counts those under way, of every kind.
	calls atomic.Int64

	requests, jobs rate
	holdings       holdings
	usage          usage
	activity       activity
}

// Of returns a tenant's account.
func (b *Book) Of(tenant string) *Account {
	if a, ok := b.accounts.Load(tenant); ok {
		return a.(*Account)
	}
	a := &Account{book: b, name: tenant}
	a.requests.account, a.requests.name = a, "requests"
	a.jobs.account, a.jobs.name = a, "jobs"
	a.holdings.init(a)
	stored, _ := b.accounts.LoadOrStore(tenant, a)
	return stored.(*Account)
}

// Forget drops the account of a tenant that has gone. What it has used is still reported.
func (b *Book) Forget(tenant string) {
	if account, ok := b.accounts.LoadAndDelete(tenant); ok {
		b.forgotten.Store(account, nil)
	}
}

// Tenant returns the tenant as it is now.
func (a *Account) Tenant() *tenants.Tenant { return a.book.control.Roster.Get(a.name) }

func throttled(wait time.Duration, format string, args ...any) error {
	err := fault.New(fault.Throttled, format, args...)
	err.RetryAfter = wait
	return err
}

// AdmitRequest spends one of the tenant's requests, or refuses.
func (a *Account) AdmitRequest() error {
	perSecond := a.Tenant().Quota.RequestsPerSecond
	if a.requests.take(perSecond, 1) == 0 {
		return throttled(time.Second, "the tenant is past its quota of %d requests a second", perSecond)
	}
	return nil
}

// TakeJobs spends as many as it can of so many job starts. [Account.ReturnJobs] gives back unused ones.
func (a *Account) TakeJobs(count int) int { return a.jobs.take(a.Tenant().Quota.JobsPerSecond, count) }

// ReturnJobs undoes part of [Account.TakeJobs].
func (a *Account) ReturnJobs(count int) { a.jobs.giveBack(count) }
