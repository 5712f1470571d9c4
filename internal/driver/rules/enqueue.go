package rules

import (
	"context"

	"github.com/kilnhost/kiln/internal/driver"
)

// EnqueueTx is a transaction that adds jobs.
type EnqueueTx interface {
	// LockIDs keeps other transactions from taking the jobs' ids and dedup ids, and reports who
	// holds each. It deletes a job that holds an id past its retention.
	LockIDs(ctx context.Context, jobs []driver.NewJob) ([]Holders, error)
	// InsertJobs stores jobs in order, with their dedup reservations, and makes absent queues.
	InsertJobs(ctx context.Context, jobs []driver.NewJob) error
}

// Holders says what stands in a new job's way.
type Holders struct {
	IDTaken bool
	// Dedup is the id of the job that has reserved the dedup id, or empty.
	Dedup string
}

// Enqueue inserts the jobs that repeat neither a stored job nor an earlier one of the batch. A
// duplicate reserves nothing.
func Enqueue(ctx context.Context, tx EnqueueTx, jobs []driver.NewJob) ([]driver.Enqueued, error) {
	var suspects []driver.NewJob
	for i := range jobs {
		if jobs[i].MayRepeat() {
			suspects = append(suspects, jobs[i])
		}
	}
	results := make([]driver.Enqueued, len(jobs))
	for i := range jobs {
		results[i].ID = jobs[i].ID
	}
	if len(suspects) == 0 {
		return results, tx.InsertJobs(ctx, jobs)
	}
	holders, err := tx.LockIDs(ctx, suspects)
	if err != nil {
		return nil, err
	}
	type name struct {
		driver.QueueName
		id string
	}
	taken, reserved := map[name]bool{}, map[name]string{}
	for i, job := range suspects {
		taken[name{job.QueueName, job.ID}] = holders[i].IDTaken
		reserved[name{job.QueueName, job.DedupID}] = holders[i].Dedup
	}
	fresh := make([]driver.NewJob, 0, len(jobs))
	for i, job := range jobs {
		id, dedup := name{job.QueueName, job.ID}, name{job.QueueName, job.DedupID}
		switch {
		case taken[id]:
			results[i].Duplicate = true
		case job.DedupID != "" && reserved[dedup] != "":
			results[i] = driver.Enqueued{ID: reserved[dedup], Duplicate: true}
		default:
			taken[id], reserved[dedup] = true, job.ID
			fresh = append(fresh, job)
		}
	}
	if len(fresh) == 0 {
		return results, nil
	}
	return results, tx.InsertJobs(ctx, fresh)
}
