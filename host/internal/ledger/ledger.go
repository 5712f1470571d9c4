// Package ledger counts what tenants hold of something that a host has only so much of.
package ledger

import "sync"

// Ledger is safe for concurrent use. Its zero value has lent nothing.
type Ledger struct {
	mu    sync.Mutex
	held  map[string]int
	total int
}

// guaranteedPart is the part of its share, as a divisor, that a tenant gets whatever the others hold.
const guaranteedPart = 16

// Take lends an amount, unless the tenant would then hold more than its share, or all tenants more than the whole. A
// tenant that holds little is not held to the whole, so that others cannot shut it out.
func (l *Ledger) Take(tenant string, amount, share, whole int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	wanted := l.held[tenant] + amount
	if wanted > share || l.total+amount > whole && wanted > share/guaranteedPart {
		return false
	}
	if l.held == nil {
		l.held = map[string]int{}
	}
	l.held[tenant] += amount
	l.total += amount
	return true
}

// Give returns what was taken.
func (l *Ledger) Give(tenant string, amount int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.total -= amount; l.held[tenant] <= amount {
		delete(l.held, tenant)
	} else {
		l.held[tenant] -= amount
	}
}
