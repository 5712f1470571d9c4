package postgres

import (
	"context"
	"sync"

	"github.com/kilnhost/kiln/internal/driver"
)

// shares lets each tenant have one of the pool's connections, and all tenants a bounded number beyond that. Other
// requests wait here, and so never stand in the pool's own line ahead of a quiet tenant's or of a shared commit.
type shares struct {
	// extra holds a token for each connection that is not its tenant's first.
	extra chan struct{}

	// mu guards byTenant, which has only the tenants that hold a connection or wait for one.
	mu       sync.Mutex
	byTenant map[string]*tenantShare
}

type tenantShare struct {
	// first holds a token while the tenant's own connection is taken.
	first chan struct{}
	// users counts the requests that hold a connection or wait for one.
	users int
}

// allow sets how many connections a tenant may have while no other wants more than one.
func (s *shares) allow(connections int) { s.extra = make(chan struct{}, max(connections-1, 0)) }

func (s *shares) take(ctx context.Context) (giveBack func(), err error) {
	tenant := driver.TenantOf(ctx)
	if tenant == "" {
		return func() {}, nil
	}
	share := s.join(tenant)
	taken := share.first
	select {
	case share.first <- struct{}{}:
	default:
		select {
		case share.first <- struct{}{}:
		case s.extra <- struct{}{}:
			taken = s.extra
		case <-ctx.Done():
			s.leave(tenant, share)
			return nil, ctx.Err()
		}
	}
	return func() {
		<-taken
		s.leave(tenant, share)
	}, nil
}

func (s *shares) join(tenant string) *tenantShare {
	s.mu.Lock()
	defer s.mu.Unlock()
	share := s.byTenant[tenant]
	if s.byTenant == nil {
		s.byTenant = map[string]*tenantShare{}
	}
	if share == nil {
		share = &tenantShare{first: make(chan struct{}, 1)}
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
