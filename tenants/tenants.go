// Package tenants describes the owners of data and plugins, and the hosts that they share, as the HTTP
// API reports them.
package tenants

import (
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Default is the tenant that exists from the start.
const Default = "default"

// Tenant owns data and plugins. Nothing of one tenant can be reached from another.
type Tenant struct {
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
	State     State     `json:"state" enum:"active,suspended,importing,deleting,deleted"`
	Settings
}

// State says whether a tenant's code runs.
type State string

// The states. Only an active tenant's plugins are called.
const (
	Active    State = "active"
	Suspended State = "suspended"
	// Importing lasts until all of an archive has arrived.
	Importing State = "importing"
	// Deleting lasts until all of the tenant's data has gone.
	Deleting State = "deleting"
	Deleted  State = "deleted"
)

// CreateRequest makes a tenant.
type CreateRequest struct {
	Name string `json:"name" doc:"A lowercase DNS label." example:"acme"`
}

// Page is a run of tenants in name order.
type Page struct {
	Tenants []Tenant `json:"tenants"`
	Cursor  string   `json:"cursor,omitempty" doc:"Pass it back for the next page. Absent on the last."`
}

func isLabel(name string) bool {
	return len(name) > 0 && len(name) <= 63 && name[0] != '-' && name[len(name)-1] != '-' &&
		!strings.ContainsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' })
}

// CheckName refuses a name that is not a lowercase DNS label. Tenants and plugins have such names
// because they become parts of host names. What says which of them the name is for.
func CheckName(what, name string) error {
	if isLabel(name) {
		return nil
	}
	return fault.New(fault.Invalid,
		"%s name %.80q is not allowed: use 1 to 63 lowercase letters, digits and inner hyphens", what, name)
}
