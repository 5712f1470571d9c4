package control

import (
	"testing"
	"time"

	"github.com/kilnhost/kiln/tenants"
)

func TestDeletedTenantsAreForgottenInTheEnd(t *testing.T) {
	r := &Roster{byName: map[string]*tenants.Tenant{}}
	r.apply(&tenants.Tenant{Name: "gone", State: tenants.Deleted})
	r.apply(&tenants.Tenant{Name: "back", State: tenants.Deleted})
	r.apply(&tenants.Tenant{Name: "back", State: tenants.Suspended})
	r.dropTombstones(time.Now())
	if r.Get("gone").State != tenants.Deleted {
		t.Error("a tenant was forgotten while its calls may still be running")
	}
	r.dropTombstones(time.Now().Add(2 * tombstoneLife))
	if len(r.byName) != 1 || len(r.tombstones) != 0 || r.Get("back").State != tenants.Suspended {
		t.Errorf("the roster has %v", r.byName)
	}
}
