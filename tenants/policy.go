package tenants

import (
	"net/netip"
	"slices"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Allows reports whether the tenant's plugins may use a primitive.
func (p Policy) Allows(grant string) bool {
	return slices.Contains(p.Grants, "*") || slices.Contains(p.Grants, grant)
}

func (p Policy) check() error {
	for _, network := range p.AllowPrivate {
		if _, err := netip.ParsePrefix(network); err != nil {
			return fault.New(fault.Invalid, "policy.allow_private has %.80q, which is not a network such as 10.0.0.0/8", network)
		}
	}
	for _, name := range p.Extensions {
		if err := CheckName("extension", name); err != nil {
			return err
		}
	}
	return CheckAllowHosts("policy.allow_hosts", p.AllowHosts)
}
