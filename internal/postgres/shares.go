package postgres

import (
	"context"
	"sync"

	"github.com/kilnhost/kiln/internal/driver"
)

// shares lets each tenant have at most a part of the pool's connections. Its other requests wait here,
// and so never stand in the pool's own line ahead of another tenant's or of a shared commit.
type shares struct {
	each int

	// mu guards byTenant, which has only the tenants that hold a connection or wait for one.
	mu       sync.Mutex
	byTenant map[string]*tenantShare
}

type tenantShare struct {
	// taken holds a token for each connection.
	taken chan struct{}
	// users counts the requests that hold a connection or wait for one.
	users int
}

func (s *shares) take(ctx context.Context) (giveBack func(), err error) {
	tenant := driver.TenantOf(ctx)
	if tenant == "" {
		return func() {}, nil
	}
	share := s.join(tenant)
	select {
	case share.taken <- struct{}{}:
		return func() {
			<-share.taken
			s.leave(tenant, share)
		}, nil
	case <-ctx.Done():
		s.leave(tenant, share)
		return nil, ctx.Err()
	}
}

func (s *shares) join(tenant string) *tenantShare {
	s.mu.Lock()
	defer s.mu.Unlock()
	share := s.byTenant[tenant]
	if s.byTenant == nil {
		s.byTenant = map[string]*tenantShare{}
	}
	if share == nil {
		share = &tenantShare{taken: make(chan struct{}, s.each)}
		s.byTenant[tenant] = share
	}
	share.users++
	return share
}

func (s *shares) leave(tenant string, share *tenantShare) {
	s.mu.Lock()
	defer s.mu.Unlock()
	share.users--
	if share.users == 0 {
		delete(s.byTenant, tenant)
	}
}
