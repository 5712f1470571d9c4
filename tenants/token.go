package tenants

import (
	"regexp"
	"time"

	"github.com/kilnhost/kiln/primitives/wire"
)

// Role is what a token may do.
type Role string

// The roles. All but the operator's are bound to one tenant.
const (
	// RoleOperator may do anything, to every tenant.
	RoleOperator Role = "operator"
	// RoleAdmin has the roles below, and manages tokens, secrets and how the primitives behave.
	RoleAdmin Role = "admin"
	// RoleDeploy reads, and changes or calls the tenant's code.
	RoleDeploy Role = "deploy"
	// RoleData reads, and changes the tenant's data.
	RoleData Role = "data"
	// RoleRead changes nothing.
	RoleRead Role = "read"
)

// Includes reports whether r may do all that other may.
func (r Role) Includes(other Role) bool {
	switch other {
	case RoleRead:
		return r.Includes(RoleDeploy) || r == RoleData || r == RoleRead
	case RoleDeploy, RoleData, RoleAdmin:
		return r == other || r == RoleAdmin || r == RoleOperator
	}
	return r == RoleOperator
}

// EnvironmentToken is the id of the operator's token that a host was started with. It is not stored,
// so no list has it and it cannot be revoked.
const EnvironmentToken = "environment"

// Token describes a credential for the API, without its secret.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Tenant    string    `json:"tenant,omitempty" doc:"Absent for an operator's."`
	Role      Role      `json:"role" enum:"operator,admin,deploy,data,read"`
	CreatedBy string    `json:"created_by,omitempty" doc:"The id of the token that made it."`
	CreatedAt time.Time `json:"created_at,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero" doc:"Absent if it never expires."`
}

// TokenRequest makes a token.
type TokenRequest struct {
	Name string        `json:"name" doc:"Says who or what has it, in lists and the audit log. It need not be unique." example:"ci"`
	Role Role          `json:"role" enum:"operator,admin,deploy,data,read"`
	TTL  wire.Duration `json:"ttl,omitempty" pattern:"[1-9]|^[a-z]" patternDescription:"more than zero, or left out" doc:"How long it works. Until it is revoked, unless given."`
}

// NewToken is a token with its secret, which is not stored and cannot be shown again.
type NewToken struct {
	Token
	Secret string `json:"secret" doc:"Send it as \"Authorization: Bearer …\"."`
}

// TokenPage is a run of tokens in the order of their ids.
type TokenPage struct {
	Tokens []Token `json:"tokens"`
	Cursor string  `json:"cursor,omitempty" doc:"Pass it back for the next page. Absent on the last."`
}

var secretForm = regexp.MustCompile(`^kiln_(?:([a-z0-9-]{1,63})_)?[A-Z2-7]{26,64}$`)

// ParseSecret reports whether a secret has the form of those that Kiln makes, and returns the tenant
// that it names. An operator's names none. Only a host can say whether the secret is valid.
func ParseSecret(secret string) (tenant string, ok bool) {
	if match := secretForm.FindStringSubmatch(secret); match != nil {
		return match[1], true
	}
	return "", false
}
