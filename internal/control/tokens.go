package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// MaxTokens bounds one tenant's tokens, and the operators'.
	MaxTokens         = 1000
	maxTokenNameBytes = 100
	maxTokenTTL       = 100 * 365 * 24 * time.Hour
)

// TokenStore keeps the API's tokens. An operator's has the empty tenant. One that has expired is absent
// to every method.
type TokenStore interface {
	// AddToken stores a token, unless its tenant has most of them, and sets its times. A ttl of 0 is none.
	AddToken(ctx context.Context, token *tenants.Token, hash []byte, ttl time.Duration, most int) (added bool, err error)
	// FindToken returns the token whose secret has a hash, or nil.
	FindToken(ctx context.Context, hash []byte) (*FoundToken, error)
	// Tokens lists a tenant's tokens in the order of their ids, starting at from.
	Tokens(ctx context.Context, tenant, from string, limit int) ([]tenants.Token, error)
	// RemoveToken deletes a token and returns it, or nil.
	RemoveToken(ctx context.Context, tenant, id string) (*tenants.Token, error)
	// SweepTokens deletes at most limit tokens that have expired, and returns how many.
	SweepTokens(ctx context.Context, limit int) (int, error)
}

// FoundToken is a token with the store's clock when it was read.
type FoundToken struct {
	tenants.Token
	Now time.Time
}

var tokenID = regexp.MustCompile(`^[a-z2-7]{12}$`)

// CreateToken makes a tenant's token, or with the empty tenant an operator's. By is the maker's id.
func (p *Plane) CreateToken(ctx context.Context, tenant, by string, r tenants.TokenRequest) (made tenants.NewToken, err error) {
	if err := checkTokenRequest(tenant, r); err != nil {
		return made, err
	}
	made.Token = tenants.Token{ID: strings.ToLower(rand.Text()[:12]), Name: r.Name, Tenant: tenant, Role: r.Role, CreatedBy: by}
	made.Secret = "kiln_" + strings.TrimPrefix(tenant+"_", "_") + rand.Text()
	hash := sha256.Sum256([]byte(made.Secret))
	if added, err := p.store.(TokenStore).AddToken(ctx, &made.Token, hash[:], r.TTL.Std(), MaxTokens); !added || err != nil {
		return tenants.NewToken{}, cmp.Or[error](err, fault.New(fault.Limit, "there are %d tokens, which is the limit; revoke one first", MaxTokens))
	}
	return made, nil
}

// CheckToken refuses a tenant's token that [Plane.CreateToken] could not have made.
func CheckToken(t tenants.Token) error {
	if !tokenID.MatchString(t.ID) {
		return fault.New(fault.Invalid, "%.40q is not the id of a token", t.ID)
	}
	return checkTokenRequest(t.Tenant, tenants.TokenRequest{Name: t.Name, Role: t.Role})
}

func checkTokenRequest(tenant string, r tenants.TokenRequest) error {
	switch {
	case r.Name == "" || len(r.Name) > maxTokenNameBytes || !utf8.ValidString(r.Name) || strings.ContainsFunc(r.Name, unicode.IsControl):
		return fault.New(fault.Invalid, "a token's name is 1 to %d bytes of text on one line", maxTokenNameBytes)
	case r.TTL != 0 && (r.TTL.Std() < time.Millisecond || r.TTL.Std() > maxTokenTTL):
		return fault.New(fault.Invalid, "ttl is %s; give from 1ms to 100 years, or none for a token that does not expire", r.TTL)
	case tenant == "" && r.Role != tenants.RoleOperator:
		return fault.New(fault.Invalid, "a token of no tenant has the role operator, not %.40q", r.Role)
	case tenant != "" && !tenants.RoleAdmin.Includes(r.Role):
		return fault.New(fault.Invalid, "role is %.40q; a tenant's token has one of admin, deploy, data and read", r.Role)
	}
	return nil
}

// Tokens returns a page of a tenant's tokens, or with the empty tenant of the operators'.
func (p *Plane) Tokens(ctx context.Context, tenant, cursor string) (page tenants.TokenPage, err error) {
	from, ours := strings.CutPrefix(cursor, tenant+".")
	if cursor != "" && (!ours || !tokenID.MatchString(from)) {
		return page, badCursor()
	}
	rows, err := p.store.(TokenStore).Tokens(ctx, tenant, from, pageSize+1)
	page.Tokens, page.Cursor = paginate(rows, func(t tenants.Token) string { return tenant + "." + t.ID })
	return page, err
}

// RevokeToken ends a token: at once on this host, and within [trustFor] on the others.
func (p *Plane) RevokeToken(ctx context.Context, tenant, id string) (tenants.Token, error) {
	// The id stays out of the messages, in case it is a secret that was given by mistake.
	if !tokenID.MatchString(id) {
		return tenants.Token{}, fault.New(fault.Invalid, "that is not the id of a stored token; `kiln token list` shows them")
	}
	defer p.store.Notify(tokensChannel, "")
	removed, err := p.store.(TokenStore).RemoveToken(ctx, tenant, id)
	if removed == nil || err != nil {
		return tenants.Token{}, cmp.Or[error](err, fault.New(fault.NotFound, "there is no such token; `kiln token list` shows them, and with --operator the operators'"))
	}
	return *removed, nil
}
