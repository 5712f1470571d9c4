package control

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/tenants"
)

// auditRetention is how long an entry of the audit log is kept.
const auditRetention = 90 * 24 * time.Hour

// AuditStore keeps the audit log.
type AuditStore interface {
	// AppendAudit stores an entry at the store's time, and sets its number.
	AppendAudit(ctx context.Context, entry *StoredAudit) error
	// AmendAudit replaces all of an entry but its time.
	AmendAudit(ctx context.Context, entry *StoredAudit) error
	// Audit lists entries from a number downwards. The empty tenant and the incarnation 0 match all.
	Audit(ctx context.Context, tenant string, incarnation, from int64, limit int) ([]StoredAudit, error)
	// SweepAudit deletes at most limit entries that are older than age, and returns how many.
	SweepAudit(ctx context.Context, age time.Duration, limit int) (int, error)
}

// StoredAudit is an entry's row.
type StoredAudit struct {
	tenants.AuditEntry
	Number, Incarnation int64
}

// Record stores an entry of the audit log, or stores it again with what has been learnt since.
func (p *Plane) Record(ctx context.Context, entry *StoredAudit) error {
	if entry.Incarnation == 0 {
		entry.Incarnation = p.Roster.Incarnation(entry.Tenant)
	}
	if entry.Number == 0 {
		return p.store.(AuditStore).AppendAudit(ctx, entry)
	}
	return p.store.(AuditStore).AmendAudit(ctx, entry)
}

// Audit returns a page of all entries, or of those about any tenant that has had a name.
func (p *Plane) Audit(ctx context.Context, tenant, cursor string) (tenants.AuditPage, error) {
	if err := tenants.CheckName("tenant", tenant); tenant != "" && err != nil {
		return tenants.AuditPage{}, err
	}
	return p.audit(ctx, tenant, 0, cursor)
}

// TenantAudit returns a page of the entries about the tenant that has a name now.
func (p *Plane) TenantAudit(ctx context.Context, tenant, cursor string) (tenants.AuditPage, error) {
	incarnation := p.Roster.Incarnation(tenant)
	if incarnation == 0 {
		return tenants.AuditPage{}, noTenant(tenant)
	}
	return p.audit(ctx, tenant, incarnation, cursor)
}

func (p *Plane) audit(ctx context.Context, tenant string, incarnation int64, cursor string) (page tenants.AuditPage, err error) {
	from := int64(math.MaxInt64)
	if cursor != "" {
		number, ours := strings.CutPrefix(cursor, tenant+".")
		if from, err = strconv.ParseInt(number, 10, 64); err != nil || !ours {
			return page, badCursor()
		}
	}
	rows, err := p.store.(AuditStore).Audit(ctx, tenant, incarnation, from, pageSize+1)
	rows, page.Cursor = paginate(rows, func(e StoredAudit) string { return tenant + "." + strconv.FormatInt(e.Number, 10) })
	page.Entries = make([]tenants.AuditEntry, len(rows))
	for i, row := range rows {
		page.Entries[i] = row.AuditEntry
	}
	return page, err
}

// AccessSweeps reclaim expired tokens and old entries of the audit log.
func (p *Plane) AccessSweeps() []driver.Sweep {
	return []driver.Sweep{
		{Name: "tokens", Run: p.store.(TokenStore).SweepTokens},
		{Name: "audit", Run: func(ctx context.Context, limit int) (int, error) {
			return p.store.(AuditStore).SweepAudit(ctx, auditRetention, limit)
		}},
	}
}
