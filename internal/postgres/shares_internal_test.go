package postgres

import (
	"context"
	"testing"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

func TestATenantsShareIsForgottenOnceItIsUnused(t *testing.T) {
	var s shares
	s.allow(1)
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

func TestBusyTenantsTogetherHaveOneShareBeyondAConnectionEach(t *testing.T) {
	var s shares
	s.allow(4)
	taken := 0
	for _, tenant := range []string{"a", "b", "c"} {
		ctx, cancel := context.WithTimeout(driver.WithTenant(t.Context(), tenant), 50*time.Millisecond)
		for _, err := s.take(ctx); err == nil; _, err = s.take(ctx) {
			taken++
		}
		cancel()
	}
	if taken < 3 || taken > 3+3 {
		t.Errorf("three tenants took %d connections", taken)
	}
}
