package blob

import (
	"context"
	"errors"
	"slices"

	"github.com/kilnhost/kiln/internal/driver"
)

// S3 takes whatever is sent to a native URL, and tells nobody. So a host looks for such bytes, counts them
// against their tenant's quota, and deletes those for which that has no room.

// TenantsWithNativeUploads returns the tenants that have a native upload's URL. It is for Kiln's own host.
func (s *Service) TenantsWithNativeUploads(ctx context.Context) ([]string, error) {
	if s.place != driver.PlaceBucket {
		return nil, nil
	}
	return s.store.TenantsWithNativeUploads(ctx)
}

// FitNativeUploads returns the size of a tenant's native uploads that await completion. It first deletes those that
// do not fit in room bytes, keeping the oldest. It is for Kiln's own host.
func (s *Service) FitNativeUploads(ctx context.Context, tenant string, room int64) (kept int64, err error) {
	provider, ok := s.places[s.place].(driver.Provider)
	if !ok {
		return 0, nil
	}
	registered, err := s.store.NativeUploads(ctx, tenant)
	if err != nil || len(registered) == 0 {
		return 0, err
	}
	sent, err := provider.List(ctx, tenant, driver.NativePrefix)
	if err != nil {
		return 0, err
	}
	slices.SortFunc(sent, func(a, b driver.ListedContent) int { return a.ModifiedAt.Compare(b.ModifiedAt) })

	var failures error
	for _, upload := range sent {
		// As in a sweep, nothing is deleted that this store did not register.
		_, known := slices.BinarySearch(registered, upload.ID)
		if !known {
			continue
		}
		if kept+upload.Size <= room {
			kept += upload.Size
			continue
		}
		s.env.Logger.WarnContext(ctx, "deleting a native upload that its tenant's quota has no room for", "tenant", tenant, "bytes", upload.Size)
		failures = errors.Join(failures, provider.Delete(ctx, upload.Content))
	}
	return kept, failures
}
