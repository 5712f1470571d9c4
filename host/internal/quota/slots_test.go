package quota

import "testing"

func TestNoTenantTakesEverySlot(t *testing.T) {
	slots := NewSlots(64)
	for i, tenant := range []string{"a", "b", "c", "d", "e"} {
		taken := 0
		for slots.Take(tenant) == nil {
			taken++
		}
		if want := []int{48, 12, 3, 1, 0}[i]; taken != want {
			t.Errorf("%s took %d, want %d", tenant, taken, want)
		}
	}
	slots.Give("a")
	if slots.Take("a") == nil || slots.Take("e") != nil {
		t.Error("a freed slot did not go to the tenant that had none")
	}
}
