package permits

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestATenantWaitsOnlyForItselfAndLeavesNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := New(1)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		releaseA, errA := pool.Take(ctx, "a")
		releaseB, errB := pool.Take(ctx, "b")
		if errA != nil || errB != nil {
			t.Fatal(errA, errB)
		}
		if _, err := pool.Take(ctx, "a"); err == nil {
			t.Error("a tenant got more permits than it has")
		}
		releaseA()
		releaseB()
		if len(pool.tenants) != 0 {
			t.Errorf("%d semaphores are left", len(pool.tenants))
		}
	})
}
