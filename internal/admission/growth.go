package admission

import "github.com/kilnhost/kiln/internal/driver"

// These functions foresee what control.UsageStore will measure once the write is stored.

// OfJobs returns the growth of new jobs. A job has two rows, and a third while its dedup id is reserved.
func OfJobs(jobs []driver.NewJob) Growth {
	growth := Growth{Jobs: int64(len(jobs))}
	for i := range jobs {
		job := &jobs[i]
		names := len(job.Queue) + len(job.ID) + len(job.Kind) + len(job.ConcurrencyKey) + len(job.DedupID)
		growth.Bytes += int64(2*RowBytes + names + job.Size())
		if job.DedupID != "" {
			growth.Bytes += int64(RowBytes + len(job.Queue) + len(job.DedupID) + len(job.ID))
		}
		if i == 0 || job.Queue != jobs[i-1].Queue {
			growth.Queues = append(growth.Queues, job.Queue)
		}
	}
	return growth
}

// OfQueues returns the growth of settings that put queues to use. It passes over empty names.
func OfQueues(names ...string) Growth {
	var growth Growth
	for _, name := range names {
		if name != "" {
			growth.Bytes += int64(RowBytes + len(name))
			growth.Queues = append(growth.Queues, name)
		}
	}
	return growth
}

// OfRecords returns the growth of a stream's new records.
func OfRecords(records []driver.StreamRecord) Growth {
	size := 0
	for i := range records {
		size += records[i].Size()
	}
	return Rows(len(records), size)
}
