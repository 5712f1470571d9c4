package postgres

import (
	"context"
	"sync"

	"github.com/kilnhost/kiln/internal/driver"
)

// shares lets each tenant have at most a part of the pool's connections. Its other requests wait here,
// and so never stand in the pool's own line ahead of another tenant's or of a shared commit.
type shares struct {
	each     int
	byTenant sync.Map
}

func (s *shares) take(ctx context.Context) (giveBack func(), err error) {
	tenant := driver.TenantOf(ctx)
	if tenant == "" {
		return func() {}, nil
	}
	found, ok := s.byTenant.Load(tenant)
	if !ok {
		found, _ = s.byTenant.LoadOrStore(tenant, make(chan struct{}, s.each))
	}
	taken := found.(chan struct{})
	select {
	case taken <- struct{}{}:
		return func() { <-taken }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
