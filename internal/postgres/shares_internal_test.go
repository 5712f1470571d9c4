package postgres

import (
	"context"
	"testing"

	"github.com/kilnhost/kiln/internal/driver"
)

func TestATenantsShareIsForgottenOnceItIsUnused(t *testing.T) {
	s := shares{each: 1}
	ctx := driver.WithTenant(t.Context(), "acme")
	giveBack, err := s.take(ctx)
	if err != nil {
		t.Fatal(err)
	}
	impatient, cancel := context.WithCancel(ctx)
	cancel()
	// The second try fails only if the first, in giving up, left the share as it was.
	for range 2 {
		if _, err := s.take(impatient); err == nil {
			t.Fatal("the tenant took two connections of a share of one")
		}
	}
	giveBack()
	if len(s.byTenant) != 0 {
		t.Errorf("%d shares are left", len(s.byTenant))
	}
}
