package group

import (
	"slices"
	"strings"
	"testing"
)

func TestALightWriteWaitsForOneHeavyBatchAtMost(t *testing.T) {
	c := New(Config[string]{}) // With no flights, the test takes the batches.
	add := func(weight int, tenants ...string) {
		for _, tenant := range tenants {
			if err := c.add(tenant, &write[string]{value: tenant, weight: weight}); err != nil {
				t.Fatal(err)
			}
		}
	}
	add(batchWeight, "a", "b", "c")
	add(1, "quiet", "chatty", "chatty")
	var batches []string
	for c.queued > 0 {
		var tenants []string
		for _, w := range c.take() {
			tenants = append(tenants, w.value)
		}
		batches, c.flying = append(batches, strings.Join(tenants, " ")), 0
	}
	if want := []string{"quiet chatty", "a", "chatty", "b", "c"}; !slices.Equal(batches, want) {
		t.Errorf("got %q, want %q", batches, want)
	}
}
