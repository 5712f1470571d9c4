package rules

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
)

// ClaimTx is a transaction that leases jobs of one queue.
type ClaimTx interface {
	SettleTx
	// LockQueue waits for other runs of [Claim] on the queue. An absent queue has a zero config.
	LockQueue(ctx context.Context, queue driver.QueueName) (driver.QueueConfig, error)
	// Leases returns the leased jobs, lapsed or not, or at least all that a concurrency limit counts.
	Leases(ctx context.Context, queue driver.QueueName) ([]Candidate, error)
	// Candidates locks and returns the first visible jobs that have no lease and whose key is not
	// full, in the order in which they leave. It includes lapsed leases that Leases leaves out.
	Candidates(ctx context.Context, queue driver.QueueName, running map[string]int, limit int) ([]Candidate, error)
	// LeaseJobs leases jobs, spending an attempt of each, and returns them in the same order.
	LeaseJobs(ctx context.Context, claim driver.Claim, jobs []int64) ([]driver.Claimed, error)
}

// Candidate is a live job, as a claim sees it.
type Candidate struct {
	Job            int64
	Attempts       int
	MaxAttempts    int // the job's own
	Size           int
	ConcurrencyKey string
	KeyLimit       int
	Lapsed         bool
}

const (
	// claimRounds bounds how often a claim looks again after keys filled up or leases had lapsed.
	claimRounds = 16
	// minCandidates is how far a small claim looks ahead for jobs behind a key that it fills.
	minCandidates = 32
)

// Claim leases the first jobs that the queue's and their keys' concurrency limits allow. It records
// the lapsed leases that it meets.
func Claim(ctx context.Context, tx ClaimTx, claim driver.Claim) (claimed []driver.Claimed, err error) {
	config, err := tx.LockQueue(ctx, claim.QueueName)
	if err != nil || config.Paused {
		return nil, err
	}
	leases, err := currentLeases(ctx, tx, claim.QueueName)
	if err != nil {
		return nil, err
	}
	if limit := config.Policy.Concurrency; limit > 0 {
		claim.Max = min(claim.Max, limit-len(leases))
	}
	running := map[string]int{}
	for _, lease := range leases {
		if lease.ConcurrencyKey != "" {
			running[lease.ConcurrencyKey]++
		}
	}
	for round := 0; round < claimRounds && !claim.Full(); round++ {
		limit := max(claim.Max, minCandidates<<min(round, 5))
		candidates, err := tx.Candidates(ctx, claim.QueueName, running, limit)
		if err != nil {
			return nil, err
		}
		if lapsed := lapsedJobs(candidates); len(lapsed) > 0 {
			if _, err := Expire(ctx, tx, lapsed); err != nil {
				return nil, err
			}
			continue
		}
		if picked := pick(&claim, candidates, config.Policy, running); len(picked) > 0 {
			leased, err := tx.LeaseJobs(ctx, claim, picked)
			if err != nil {
				return nil, err
			}
			claimed = append(claimed, leased...)
		}
		if len(candidates) < limit {
			break
		}
	}
	return claimed, nil
}

func currentLeases(ctx context.Context, tx ClaimTx, queue driver.QueueName) ([]Candidate, error) {
	leases, err := tx.Leases(ctx, queue)
	lapsed := lapsedJobs(leases)
	if err != nil || len(lapsed) == 0 {
		return leases, err
	}
	if _, err := Expire(ctx, tx, lapsed); err != nil {
		return nil, err
	}
	return tx.Leases(ctx, queue)
}

// lapsedJobs returns as many as one transaction should expire.
func lapsedJobs(candidates []Candidate) (jobs []int64) {
	const most = 2000
	for _, candidate := range candidates {
		if candidate.Lapsed && len(jobs) < most {
			jobs = append(jobs, candidate.Job)
		}
	}
	return jobs
}

// pick chooses among candidates, and counts its choices in claim and running.
func pick(claim *driver.Claim, candidates []Candidate, policy driver.Policy, running map[string]int) (jobs []int64) {
	for _, job := range candidates {
		if job.ConcurrencyKey != "" && running[job.ConcurrencyKey] >= job.KeyLimit {
			continue
		}
		last := job.Attempts+1 >= policy.Attempts(job.MaxAttempts)
		if claim.Full() || last && claim.LastAttempts <= 0 {
			claim.Max = 0 // Nothing overtakes a job that is only waiting for a slot.
			break
		}
		claim.Spend(job.Size, last)
		if job.ConcurrencyKey != "" {
			running[job.ConcurrencyKey]++
		}
		jobs = append(jobs, job.Job)
	}
	return jobs
}
