package runtime

import (
	"context"
	"sync/atomic"

	"github.com/kilnhost/kiln/runtime/internal/pool"
)

// Account is the part of [Config.MemoryBudget] that one call, request or other piece of work holds. It is safe for
// concurrent use, and must be closed.
//
// Owners share the budget by weight. One may have whatever the others do not want, short of a reserve, from which an
// owner that is under its share is served at once. To refill the reserve, the youngest work of whoever is furthest
// over is shed. So is work that has waited five seconds for memory.
type Account struct {
	account pool.Account
	// results is what [Account.ReleaseResults] will release.
	results atomic.Int64
}

// OpenAccount returns an account that holds nothing yet. Shed is called with [ErrShed] if the work must stop. It may
// neither wait nor use the account. With a nil shed the work is never stopped, and may overdraw the budget
// once it is its owner's oldest.
func (e *Engine) OpenAccount(owner string, weight int, shed func(error)) *Account {
	a := &Account{}
	a.account.Open(e.budget, owner, weight, shed)
	return a
}

// Reserve charges memory that is about to be allocated. It waits while the owner has no room.
func (a *Account) Reserve(ctx context.Context, bytes int64) error {
	return a.account.Reserve(ctx, bytes, nil)
}

// TryReserve is Reserve for new work that cannot wait.
func (a *Account) TryReserve(bytes int64) bool { return a.account.TryReserve(bytes) }

// Charge counts memory that is allocated already.
func (a *Account) Charge(bytes int64) { a.account.Charge(bytes) }

// Release returns memory that was reserved or charged.
func (a *Account) Release(bytes int64) { a.account.Release(bytes) }

// KeepAsResult hands memory that has been reserved over to [Account.ReleaseResults].
func (a *Account) KeepAsResult(bytes int64) { a.results.Add(bytes) }

// ResultBytes returns what has been kept as a result.
func (a *Account) ResultBytes() int64 { return a.results.Load() }

// ReleaseResults returns what was kept as a result. In a call, that happens whenever an import returns to the guest.
func (a *Account) ReleaseResults() {
	if a.results.Load() > 0 {
		a.Release(a.results.Swap(0))
	}
}

// OwnerWaits reports whether any work of the account's owner is waiting for memory.
func (a *Account) OwnerWaits() bool { return a.account.OwnerWaits() }

// Close returns all that the account still holds.
func (a *Account) Close() { a.account.Close() }

// Reserve charges the call for memory that the host is about to allocate for an import's arguments or an export's
// result. It is released when an import next returns, or the call ends. An error stops the guest.
func (in *Instance) Reserve(bytes int64) error {
	err := in.account.account.Reserve(in.ctx, bytes, &in.turn)
	if err == nil {
		in.account.KeepAsResult(bytes)
	}
	return err
}
