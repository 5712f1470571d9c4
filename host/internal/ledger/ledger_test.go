package ledger

import "testing"

func TestOthersCannotShutATenantOut(t *testing.T) {
	var l Ledger
	for tenant, want := range []int{32, 32, 2, 2} {
		taken := 0
		for l.Take(string(rune('a'+tenant)), 1, 32, 64) {
			taken++
		}
		if taken != want {
			t.Errorf("tenant %d took %d, want %d", tenant, taken, want)
		}
	}
}
