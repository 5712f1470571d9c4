package host

import "context"

// keepPurging removes the data of deleted tenants.
func (h *Host) keepPurging(ctx context.Context) {}
