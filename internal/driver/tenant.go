package driver

import "context"

type tenantKey struct{}

// WithTenant says on whose behalf a store is used, so that it can share out its connections.
func WithTenant(ctx context.Context, tenant string) context.Context {
	return context.WithValue(ctx, tenantKey{}, tenant)
}

// TenantOf returns the tenant of [WithTenant], or "".
func TenantOf(ctx context.Context) string {
	tenant, _ := ctx.Value(tenantKey{}).(string)
	return tenant
}
