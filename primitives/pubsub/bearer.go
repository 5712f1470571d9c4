package pubsub

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// tiedClaims is what the token of a URL that is tied to a session holds. That of another holds only its topics.
type tiedClaims struct {
	Topics []string `json:"topics"`
	// Session is the hash of the session's secret, which is no use as one.
	Session []byte `json:"session"`
}

// Pass is the token of a signed URL, once its signature and its expiry have been checked.
type Pass struct {
	Tenant string

	service *Service
	claims  tiedClaims
	expires time.Time
}

// ReadPass checks the token of a signed URL.
func (s *Service) ReadPass(token string) (pass Pass, err error) {
	pass.service = s
	if s.env.Signer.IsFor(tiedPurpose, token) {
		pass.Tenant, pass.expires, err = s.env.Signer.Verify(tiedPurpose, token, &pass.claims)
	} else {
		pass.Tenant, pass.expires, err = s.env.Signer.Verify(purpose, token, &pass.claims.Topics)
	}
	return pass, err
}

// CheckSession refuses a pass whose session has ended. It does not count as a use of the session.
func (p Pass) CheckSession(ctx context.Context) error {
	if p.claims.Session == nil {
		return nil
	}
	secret := driver.Secret{Tenant: p.Tenant, Kind: driver.SessionKind, Hash: p.claims.Session}
	session, _, err := p.service.env.Store.FindCredential(driver.WithTenant(ctx, p.Tenant), secret)
	if err == nil && session == nil {
		return fault.New(fault.Denied, "the session that the URL was made for has ended")
	}
	return err
}

// Redeem subscribes to the pass's topics, and says how long that may last.
func (p Pass) Redeem(ctx context.Context) (*Subscription, time.Duration, error) {
	if err := p.CheckSession(ctx); err != nil {
		return nil, 0, err
	}
	subscription, err := p.service.subscribe(p.Tenant, p.claims.Topics)
	return subscription, p.expires.Sub(p.service.env.Clock()), err
}
