package control

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/memo"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// tokensChannel carries the hint that some token has been revoked.
	tokensChannel = "tokens"
	// trustFor bounds how late a host hears of a revocation whose hint was lost.
	trustFor = time.Second
	// maxStrangers bounds the queries for secrets that this host has not seen, which anyone can send.
	maxStrangers  = 2
	maxKnown      = 100_000
	lookupTimeout = 5 * time.Second
)

// Verifier says whose a secret is. A token that is in use costs one query a second, and in an outage it
// is trusted for no longer than that.
type Verifier struct {
	store       TokenStore
	environment secretHash
	known       memo.Cache[secretHash, knownToken]
	// revocations counts hints. What was read before the last one is read again.
	revocations atomic.Uint64
	lookups     singleflight.Group
	strangers   *semaphore.Weighted
}

type secretHash = [sha256.Size]byte

type knownToken struct {
	*tenants.Token
	until       time.Time
	revocations uint64
}

var environmentToken = &tenants.Token{ID: tenants.EnvironmentToken, Name: "KILN_ADMIN_TOKEN", Role: tenants.RoleOperator}

// NewVerifier accepts the store's tokens, and environment as an operator's. It listens for as long as
// the store is open.
func NewVerifier(store driver.Store, environment string) *Verifier {
	v := &Verifier{
		store: store.(TokenStore), environment: sha256.Sum256([]byte(environment)), strangers: semaphore.NewWeighted(maxStrangers),
		known: otter.Must(&otter.Options[secretHash, knownToken]{MaximumSize: maxKnown}),
	}
	store.Listen(tokensChannel, func(string) { v.revocations.Add(1) }, nil)
	return v
}

// Verify returns the token, which the caller must not change, or nil if the secret is wrong, expired or
// revoked. An error is the store's.
func (v *Verifier) Verify(ctx context.Context, secret string) (*tenants.Token, error) {
	hash := sha256.Sum256([]byte(secret))
	if subtle.ConstantTimeCompare(hash[:], v.environment[:]) == 1 {
		return environmentToken, nil
	}
	revocations := v.revocations.Load()
	known, seen := v.known.GetIfPresent(hash)
	if seen && known.revocations == revocations && time.Now().Before(known.until) {
		return known.Token, nil
	}
	if _, ok := tenants.ParseSecret(secret); !ok {
		return nil, nil
	}
	select {
	case result := <-v.lookups.DoChan(string(hash[:])+strconv.FormatUint(revocations, 10), func() (any, error) {
		return v.lookUp(context.WithoutCancel(ctx), hash, seen)
	}):
		return result.Val.(*tenants.Token), result.Err
	case <-ctx.Done():
		return nil, fault.From(ctx.Err())
	}
}

func (v *Verifier) lookUp(ctx context.Context, hash secretHash, seen bool) (*tenants.Token, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if !seen {
		if err := v.strangers.Acquire(ctx, 1); err != nil {
			return nil, fault.Wrap(fault.Unavailable, err, "the token could not be checked in time; try again later")
		}
		defer v.strangers.Release(1)
	}
	began, revocations := time.Now(), v.revocations.Load()
	found, err := v.store.FindToken(ctx, hash[:])
	if err != nil {
		return nil, err
	}
	if found == nil {
		v.known.Invalidate(hash)
		return nil, nil
	}
	lasts := trustFor
	if !found.ExpiresAt.IsZero() {
		lasts = min(lasts, found.ExpiresAt.Sub(found.Now))
	}
	v.known.Set(hash, knownToken{Token: &found.Token, until: began.Add(lasts), revocations: revocations})
	return &found.Token, nil
}
