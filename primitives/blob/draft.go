package blob

import (
	"context"
	"errors"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// abandonTimeout bounds the clearing up after a request that has ended.
const abandonTimeout = 2 * time.Second

// draft is a content on its way to becoming an object.
type draft struct {
	driver.ObjectCommit
	service *Service
	// leasedAt is zero unless the draft has a lease that is its own to give up.
	leasedAt time.Time
	// room holds the content's bytes against the tenant's quota for as long as no measurement can see them.
	room admission.Reservation
	// uploaded says that the bytes come from a native upload.
	uploaded bool
}

// newDraft admits the object's row. The draft must be abandoned, even after its commit.
func (h *Handle) newDraft(ctx context.Context, request WriteRequest) (*draft, error) {
	d := &draft{ObjectCommit: h.commitOf(request), service: h.service, room: h.scope.Reserve(), uploaded: h.completing}
	row := admission.Rows(1, len(d.Key)+len(d.Attributes))
	row.Uploaded = d.uploaded
	return d, scope.Admit(ctx, row)
}

// reserve comes before bytes are written.
func (d *draft) reserve(ctx context.Context, bytes int64) error {
	return d.room.Add(ctx, admission.Growth{Bytes: bytes, Uploaded: d.uploaded})
}

// lease registers the content, unless the conditions already fail.
func (d *draft) lease(ctx context.Context) error {
	store := d.service.store
	if d.IfAbsent || d.IfMatch != "" {
		current, err := store.ReadObject(ctx, driver.Key{Tenant: d.Tenant, Name: d.Key})
		if err != nil {
			return err
		}
		etag := ""
		if current != nil {
			etag = current.ID
		}
		if err := rules.CheckObject(d.ObjectCommit, etag); err != nil {
			return err
		}
	}
	began := time.Now()
	if err := store.LeaseContent(ctx, d.Content, d.service.limits.Lease); err != nil {
		return driver.Definite(err)
	}
	d.leasedAt = began
	return nil
}

// renew comes before each write of bytes. It goes to the store once a tenth of the lease has passed.
func (d *draft) renew(ctx context.Context) error {
	lease := d.service.limits.Lease
	if time.Since(d.leasedAt) < lease/10 {
		return nil
	}
	d.leasedAt = time.Now()
	return driver.Definite(d.service.store.RenewContent(ctx, d.Content, lease))
}

func (d *draft) commit(ctx context.Context) (_ Info, err error) {
	// An upload may have taken long, and other hosts may have filled the quota since its last byte was reserved.
	if err := d.reserve(ctx, 1); err != nil {
		return Info{}, err
	}
	d.ModifiedAt, err = d.service.store.CommitObject(ctx, d.ObjectCommit)
	d.room.End(admission.MayBeStored(err))
	// After anything but a plain refusal the bytes may be an object's. If they are not, their lease runs out.
	if !errors.Is(err, fault.Precondition) {
		d.leasedAt = time.Time{}
	}
	if err != nil {
		return Info{}, err
	}
	return infoOf(d.Object)
}

// abandon hands bytes that were not committed to the next sweep, and frees their room.
func (d *draft) abandon(ctx context.Context) {
	d.room.End(false)
	if d.leasedAt.IsZero() {
		return
	}
	d.leasedAt = time.Time{}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abandonTimeout)
	defer cancel()
	_ = d.service.store.AbandonContent(ctx, d.Content) // If this fails, the lease runs out.
}
