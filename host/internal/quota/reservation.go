package quota

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// Reserve returns an empty reservation against a tenant's quotas of jobs, bytes, queues and partitions. Every write
// of a tenant's data goes through one.
func (b *Book) Reserve(tenant string) admission.Reservation {
	return &reservation{account: b.Of(tenant)}
}

// reservation implements [admission.Reservation].
type reservation struct {
	account *Account
	held    amounts
}

// amounts are what a write has reserved.
type amounts struct {
	jobs, bytes, partitions int64
	queues                  []queueKey
}

func (r *reservation) Add(ctx context.Context, growth admission.Growth) error {
	tenant := r.account.Tenant()
	if tenant.State == tenants.Deleting || tenant.State == tenants.Deleted {
		return fault.New(fault.Denied, "the tenant is %s", tenant.State)
	}
	if growth.Jobs > 0 {
		r.account.activity.stir()
	}

	var taken amounts
	for _, take := range [...]func(*reservation, context.Context, *tenants.Quota, *admission.Growth, *amounts) error{
		(*reservation).takeJobs, (*reservation).takeBytes, (*reservation).takePartitions, (*reservation).takeQueues,
	} {
		if err := take(r, ctx, &tenant.Quota, &growth, &taken); err != nil {
			r.account.holdings.release(taken, false)
			return err
		}
	}
	r.held.jobs += taken.jobs
	r.held.bytes += taken.bytes
	r.held.partitions += taken.partitions
	r.held.queues = append(r.held.queues, taken.queues...)
	return nil
}

func (r *reservation) Prepare(ctx context.Context) {
	h, quota := &r.account.holdings, r.account.Tenant().Quota
	prepare := func(refresher *refresher, limit int64) {
		if limit > 0 {
			_ = refresher.refresh(ctx, measureLater, waitIfUnknown) // Add reports a failure.
		}
	}
	prepare(&h.jobs.refresher, quota.QueueDepth)
	prepare(&h.bytes.refresher, quota.StoredBytes)
	prepare(&h.queues.refresher, quota.Queues)
}

func (r *reservation) End(stored bool) {
	r.account.holdings.release(r.held, stored)
	r.held = amounts{}
}

func (r *reservation) takeJobs(ctx context.Context, quota *tenants.Quota, growth *admission.Growth, taken *amounts) error {
	if growth.Jobs == 0 {
		return nil
	}
	c := claim{amount: growth.Jobs, held: r.held.jobs, limit: quota.QueueDepth, growth: growth}
	fits, err := r.account.holdings.jobs.reserve(ctx, c)
	if !fits {
		return cmp.Or(err, throttled(time.Second,
			"the tenant's queues would hold more than its quota of %d jobs; wait for some to finish", quota.QueueDepth))
	}
	taken.jobs = growth.Jobs
	return nil
}

func (r *reservation) takeBytes(ctx context.Context, quota *tenants.Quota, growth *admission.Growth, taken *amounts) error {
	if growth.Bytes == 0 && !growth.Unsized {
		return nil
	}
	c := claim{amount: growth.Bytes, held: r.held.bytes, limit: quota.StoredBytes, growth: growth}
	fits, err := r.account.holdings.bytes.reserve(ctx, c)
	if !fits {
		return cmp.Or[error](err, fault.Wrap(fault.Limit, admission.ErrNoRoom,
			"the tenant would store more than its quota of %s; delete something, or ask the operator for more",
			plugins.Size(quota.StoredBytes)))
	}
	taken.bytes = growth.Bytes
	return nil
}

func (r *reservation) takePartitions(ctx context.Context, quota *tenants.Quota, growth *admission.Growth, taken *amounts) error {
	if growth.Partitions == 0 {
		return nil
	}
	c := claim{amount: growth.Partitions, held: r.held.partitions, limit: quota.StreamPartitions, growth: growth}
	fits, err := r.account.holdings.partitions.reserve(ctx, c)
	if !fits {
		return cmp.Or[error](err, fault.Wrap(fault.Limit, admission.ErrNoRoom,
			"the tenant's streams would have more than its quota of %d partitions; ask for fewer, or delete a stream",
			quota.StreamPartitions))
	}
	taken.partitions = growth.Partitions
	return nil
}

func (r *reservation) takeQueues(ctx context.Context, quota *tenants.Quota, growth *admission.Growth, taken *amounts) error {
	counter := &r.account.holdings.queues
	if len(growth.Queues) == 0 {
		return nil
	}
	if quota.Queues == 0 {
		// Without a quota nothing would bound the names, so none is kept.
		counter.refresher.forget()
		return nil
	}
	keys := counter.keysOf(growth.Queues)
	room, err := counter.reserve(ctx, keys, quota.Queues, growth)
	switch {
	case err != nil:
		return err
	case room == tooManyInUse:
		return fault.Wrap(fault.Limit, admission.ErrNoRoom, "the tenant would have more than its quota of %d queues in use; "+
			"one stops counting when it has no unfinished or dead job, no policy and no pause", quota.Queues)
	case room == tooManyIdle:
		return fault.Wrap(fault.Limit, admission.ErrNoRoom, "the tenant has %d times its quota of %d queues, counting those that keep only finished jobs; "+
			"use one of those again, or wait until their jobs are past retention", idleQueuesFactor, quota.Queues)
	}
	taken.queues = keys
	return nil
}
