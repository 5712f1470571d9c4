package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const (
	auditTimeout = 10 * time.Second
	// On one host, each role of a tenant may add changeBurst changes to the log, then one a second, and
	// refusalBurst refusals, then one a minute. So no token can fill the store, or hold up a higher role.
	changeBurst, refusalBurst = 1000, 100
)

func (a *api) auditRoutes() {
	register(a, route{id: "audit-list-all", method: http.MethodGet, path: "/v1/audit", role: roleOperator, summary: "List changes, newest first"},
		func(ctx context.Context, in *struct {
			Paged
			Tenant string `query:"tenant" doc:"Only those about tenants of this name, deleted ones included."`
		}) (tenants.AuditPage, error) {
			return a.Control.Audit(ctx, in.Tenant, in.Cursor)
		})

	register(a, route{id: "audit-list", method: http.MethodGet, path: tenantPath + "/audit", role: roleAdmin, summary: "List changes to a tenant, newest first"},
		func(ctx context.Context, in *struct {
			OfTenant
			Paged
		}) (tenants.AuditPage, error) {
			return a.Control.TenantAudit(ctx, in.Tenant, in.Cursor)
		})
}

// isAudited follows from the role, so that a new route cannot be forgotten.
func (r route) isAudited() bool {
	return r.method != http.MethodGet && !strings.HasSuffix(r.path, "/read") && !roleData.Includes(r.role)
}

type entryKey struct{}

func newEntry(token *tenants.Token, asked access, outcome string) *control.StoredAudit {
	return &control.StoredAudit{AuditEntry: tenants.AuditEntry{
		Tenant: asked.tenant, TokenID: token.ID, TokenName: token.Name, Role: token.Role,
		Operation: asked.route.id, Target: map[string]string{}, Outcome: outcome,
	}}
}

// audit records a change before it is made, or refuses it. Its outcome is stored before the answer leaves.
func (a *api) audit(ctx context.Context, c echo.Context, asked access) (context.Context, error) {
	if !asked.route.isAudited() {
		return ctx, nil
	}
	token := caller(ctx)
	if token.Role != roleOperator && !a.changes.allow(token, time.Second, changeBurst) {
		return ctx, &fault.Error{Code: fault.Throttled, RetryAfter: time.Second,
			Message: fmt.Sprintf("the tenant's %s tokens have made more than %d changes in a row; from here on they may make one a second", token.Role, changeBurst)}
	}
	entry := newEntry(token, asked, tenants.OutcomeUnknown)
	if plugin := c.Param("plugin"); plugin != "" {
		entry.Target["plugin"] = clip(plugin)
	}
	if err := a.record(ctx, entry); errors.Is(err, fault.Uncertain) {
		return ctx, fault.Wrap(fault.Unavailable, err, "the change could not be recorded, so it was not made; try again later")
	} else if err != nil {
		return ctx, err
	}
	c.Response().Before(func() {
		if entry.Outcome == tenants.OutcomeUnknown { // The body could not be read, so no handler ran.
			entry.Outcome = outcomeOf(c.Response().Status)
		}
		if err := a.record(ctx, entry); err != nil {
			a.Logger.Warn("cannot record the outcome of a change", "operation", entry.Operation, "tenant", entry.Tenant,
				"token", entry.TokenID, "outcome", entry.Outcome, "error", err)
		}
	})
	return context.WithValue(ctx, entryKey{}, entry), nil
}

func outcomeOf(status int) string {
	switch {
	case status < http.StatusBadRequest:
		return tenants.OutcomeOK
	case status == fault.Limit.HTTPStatus():
		return string(fault.Limit)
	case status < http.StatusInternalServerError:
		return string(fault.Invalid)
	}
	return string(fault.Internal)
}

// conclude notes what a handler was asked and what came of it, if its request is audited.
func conclude(ctx context.Context, input, result any, err error) {
	entry, audited := ctx.Value(entryKey{}).(*control.StoredAudit)
	if !audited {
		return
	}
	addNames(entry.Target, input)
	if err != nil {
		entry.Outcome = string(fault.From(err).Code)
		return
	}
	entry.Outcome = tenants.OutcomeOK
	addNames(entry.Target, result)
	if tenant, ok := result.(tenants.Tenant); ok { // A new tenant is in no path.
		entry.Tenant = tenant.Name
		delete(entry.Target, "name")
	}
}

// auditRefusal records in the log of the token's own tenant, since no token may write in another's.
func (a *api) auditRefusal(ctx context.Context, token *tenants.Token, asked access) {
	if !a.refusals.allow(token, time.Minute, refusalBurst) {
		return
	}
	entry := newEntry(token, asked, string(fault.Denied))
	if entry.Tenant = token.Tenant; asked.route.isOfTenant() && asked.tenant != token.Tenant {
		entry.Target["tenant"] = clip(asked.tenant)
	}
	_ = a.record(ctx, entry) // The request is refused either way.
}

func (a *api) record(ctx context.Context, entry *control.StoredAudit) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), auditTimeout)
	defer cancel()
	return a.Control.Record(ctx, entry)
}

// allowances has a bucket for each role of each tenant.
type allowances struct{ buckets sync.Map }

func (a *allowances) allow(token *tenants.Token, every time.Duration, burst int) bool {
	bucket, _ := a.buckets.LoadOrStore(token.Tenant+" "+string(token.Role), rate.NewLimiter(rate.Every(every), burst))
	return bucket.(*rate.Limiter).Allow()
}
