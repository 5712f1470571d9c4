package catalog

import (
	"context"
	"slices"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

// ceilingsOf returns the host's ceilings, lowered to a tenant's quota.
func (c *Catalog) ceilingsOf(tenant string) Ceilings {
	ceilings, quota := c.ceilings, c.control.Roster.Get(tenant).Quota
	if quota.MemoryBytes > 0 {
		ceilings.Memory = min(ceilings.Memory, plugins.Size(quota.MemoryBytes))
	}
	if quota.Timeout > 0 {
		ceilings.Timeout = min(ceilings.Timeout, quota.Timeout.Std())
	}
	return ceilings
}

// checkGrants refuses a manifest that names a primitive which its tenant may not use.
func (c *Catalog) checkGrants(v *Version) error {
	policy := c.control.Roster.Get(v.Tenant).Policy
	if at := slices.IndexFunc(v.Manifest.Grants, func(grant string) bool { return !policy.Allows(grant) }); at >= 0 {
		return refuse(fault.Denied, "grants names %q, which the operator's policy does not let this tenant use", v.Manifest.Grants[at])
	}
	return nil
}

// admitUpload refuses an upload that its tenant's quota has no room for.
func (c *Catalog) admitUpload(ctx context.Context, tenant string, upload *plugins.Upload, room admission.Reservation) error {
	account := c.book.Of(tenant)
	if err := account.AdmitCompile(); err != nil {
		return err
	}
	if most := int(account.Tenant().Quota.Plugins); most > 0 {
		if others, err := c.control.CountPlugins(ctx, tenant, upload.Manifest.Name, most); err != nil {
			return err
		} else if others >= most {
			return fault.New(fault.Limit, "the tenant has its quota of %d plugins; delete one first", most)
		}
	}
	return room.Add(ctx, growthOf(upload))
}

// growthOf returns what an upload stores, with the queues and schedules that its manifest declares.
func growthOf(upload *plugins.Upload) admission.Growth {
	var queues []string
	for _, job := range upload.Manifest.Jobs {
		queues = append(queues, job.Queue, job.OnDead)
	}
	size := len(upload.Source)
	for _, content := range upload.Files {
		size += len(content)
	}
	growth := admission.OfQueues(queues...)
	growth.Bytes += admission.Rows(1+len(upload.Files)+len(upload.Manifest.Schedules), size).Bytes
	return growth
}

// inTurn prepares new code. A tenant prepares one version at a time, so it never has more than one place
// in the line for the compilers.
func (c *Catalog) inTurn(ctx context.Context, v *Version) error {
	release, err := c.compiling.Take(ctx, v.Tenant)
	if err != nil {
		return err
	}
	defer release()
	_, err = v.Program(ctx)
	if err == nil && v.canary != nil {
		_, err = v.canary.Program(ctx)
	}
	return err
}
