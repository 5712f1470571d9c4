// Package permits gives each tenant a semaphore, which takes memory only while it is in use. It bounds a
// tenant's compiles, initialisations and stream batches.
package permits

import (
	"context"
	"sync"
)

// Pool is safe for concurrent use.
type Pool struct {
	perTenant int

	// mu guards tenants, and the count of users in each.
	mu      sync.Mutex
	tenants map[string]*semaphore
}

type semaphore struct {
	taken chan struct{}
	// users counts those who hold a permit or wait for one.
	users int
}

// New returns a pool in which each tenant has the same number of permits.
func New(perTenant int) *Pool {
	return &Pool{perTenant: perTenant, tenants: map[string]*semaphore{}}
}

// Take waits for one of a tenant's permits, behind those who asked before. Call release once.
func (p *Pool) Take(ctx context.Context, tenant string) (release func(), err error) {
	s := p.enter(tenant)
	select {
	case s.taken <- struct{}{}:
		return func() {
			<-s.taken
			p.leave(tenant, s)
		}, nil
	case <-ctx.Done():
		p.leave(tenant, s)
		return nil, ctx.Err()
	}
}

func (p *Pool) enter(tenant string) *semaphore {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.tenants[tenant]
	if s == nil {
		s = &semaphore{taken: make(chan struct{}, p.perTenant)}
		p.tenants[tenant] = s
	}
	s.users++
	return s
}

func (p *Pool) leave(tenant string, s *semaphore) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users--
	if s.users == 0 {
		delete(p.tenants, tenant)
	}
}
