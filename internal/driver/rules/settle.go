package rules

import (
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// SettleTx is a transaction that moves jobs from state to state.
type SettleTx interface {
	EnqueueTx
	// LockJobs locks those of the jobs that are live, in the order given, and then reads the clock.
	// It returns them and the finished ones.
	LockJobs(ctx context.Context, jobs []int64) ([]Job, time.Time, error)
	// MoveJobs stores jobs that were live when they were locked. Each is now either finished, or
	// live with no lease. A dead or cancelled job gives up its dedup reservation.
	MoveJobs(ctx context.Context, jobs []Job) error
	// Wake has a wake sent if the transaction commits.
	Wake(queue driver.QueueName, from time.Time)
}

// Settle applies settlements in order. One whose receipt does not hold changes nothing, and fails
// unless it repeats the settlement that the receipt has already made.
func Settle(ctx context.Context, tx SettleTx, settlements []driver.Settlement) ([]error, error) {
	numbers := make([]int64, len(settlements))
	for i := range settlements {
		numbers[i] = settlements[i].Job
	}
	refusals := make([]error, len(settlements))
	_, err := change(ctx, tx, numbers, func(jobs *lockedJobs) {
		for i, settlement := range settlements {
			switch job := jobs.byNumber[settlement.Job]; {
			case job == nil || job.Tenant != settlement.Tenant:
				refusals[i] = driver.LeaseLost()
			case jobs.holds(settlement.Receipt):
				job.settle(settlement, jobs.now)
			case !job.wasSettled(settlement):
				refusals[i] = driver.LeaseLost()
				if job.Finished == driver.Cancelled {
					refusals[i] = fault.New(fault.Precondition, "the job was cancelled")
				}
			}
		}
	})
	return refusals, err
}

// Expire fails the attempt of each job whose lease has lapsed, and returns how many there were.
func Expire(ctx context.Context, tx SettleTx, numbers []int64) (int, error) {
	return change(ctx, tx, numbers, func(jobs *lockedJobs) {
		for _, job := range jobs.byNumber {
			job.expire(jobs.now)
		}
	})
}

// Cancel cancels a job unless it has finished.
func Cancel(ctx context.Context, tx SettleTx, number int64) (result driver.Cancellation, err error) {
	_, err = change(ctx, tx, []int64{number}, func(jobs *lockedJobs) {
		job := jobs.byNumber[number]
		if job == nil {
			return
		}
		if job.expire(jobs.now); job.Finished == "" {
			job.endLease()
			job.Finished, result.Changed = driver.Cancelled, true
		}
		result.State = job.Finished
	})
	return result, err
}

// change locks jobs, lets decide change them, and stores them. It returns how many changed.
func change(ctx context.Context, tx SettleTx, numbers []int64, decide func(*lockedJobs)) (int, error) {
	locked, err := lockJobs(ctx, tx, numbers)
	if err != nil {
		return 0, err
	}
	decide(&locked)
	return locked.store(ctx, tx)
}

type lockedJobs struct {
	all      []Job
	byNumber map[int64]*Job
	now      time.Time
}

func lockJobs(ctx context.Context, tx SettleTx, numbers []int64) (locked lockedJobs, err error) {
	locked.all, locked.now, err = tx.LockJobs(ctx, slices.Compact(slices.Sorted(slices.Values(numbers))))
	locked.byNumber = make(map[int64]*Job, len(locked.all))
	for i := range locked.all {
		locked.byNumber[locked.all[i].Job] = &locked.all[i]
	}
	return locked, err
}

func (l *lockedJobs) holds(receipt driver.Receipt) bool {
	job := l.byNumber[receipt.Job]
	return job != nil && job.Tenant == receipt.Tenant && job.Token == receipt.Token && job.Finished == "" && job.LeaseUntil.After(l.now)
}

// store stores the jobs that changed, with the notices and wakes that follow, and returns how many.
func (l *lockedJobs) store(ctx context.Context, tx SettleTx) (int, error) {
	jobs, now := slices.DeleteFunc(l.all, func(job Job) bool { return !job.changed }), l.now
	if len(jobs) == 0 {
		return 0, nil
	}
	var notices []driver.NewJob
	for i := range jobs {
		job := &jobs[i]
		switch {
		case job.Finished == "" && !job.VisibleAt.After(now):
			tx.Wake(job.QueueName, job.VisibleAt)
		case job.ConcurrencyKey != "" || job.Policy.Concurrency > 0:
			tx.Wake(job.QueueName, now) // Its slot is free.
		}
		if job.needsNotice() {
			notices = append(notices, job.notice(now))
		}
	}
	if err := tx.MoveJobs(ctx, jobs); err != nil || len(notices) == 0 {
		return len(jobs), err
	}
	return len(jobs), tx.InsertJobs(ctx, notices)
}
