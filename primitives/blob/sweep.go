package blob

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// sweepRetry is how long other sweeps leave a content to the one that condemned it.
const sweepRetry = 5 * time.Minute

// Sweeps lists the ways in which expired state is reclaimed.
func (s *Service) Sweeps() []driver.Sweep {
	return []driver.Sweep{{Name: "blob.contents", Run: s.sweep}}
}

// sweep deletes the bytes of abandoned uploads and replaced objects. It never lists a folder or a bucket,
// so it deletes nothing that Kiln did not register.
func (s *Service) sweep(ctx context.Context, limit int) (int, error) {
	due, err := s.store.CondemnContents(ctx, slices.Collect(maps.Keys(s.places)), limit, sweepRetry)
	if err != nil {
		return 0, err
	}
	var deleted []driver.Content
	var failure error
	away := map[string]bool{}
	for _, content := range due {
		if away[content.Place] {
			continue
		}
		err := s.places[content.Place].Delete(ctx, content)
		if err == nil {
			deleted = append(deleted, content)
		}
		failure, away[content.Place] = cmp.Or(failure, err), errors.Is(err, fault.Unavailable)
	}
	if len(deleted) == 0 {
		return 0, failure
	}
	return len(deleted), cmp.Or(s.store.ForgetContents(ctx, deleted), failure)
}
