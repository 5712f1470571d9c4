package webhook

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
)

const (
	// spillKey is the entry of a job's metadata that names the blob with its payload.
	spillKey = "kiln-payload-blob"
	// spillFolder starts the key of every such blob.
	spillFolder = "_kiln/webhooks/"
	// maxSpill is the size of the largest body that the gateway takes for a queue.
	maxSpill = 32 << 20
	// SpillGrace is how long after a blob was written its job may still be on its way.
	SpillGrace = time.Hour
)

// Enqueue adds a job. A payload of more than most bytes goes into a blob first, which [Sweep] deletes
// when the queue would have dropped the payload.
func Enqueue(ctx context.Context, tenant *primitives.Tenant, job queue.EnqueueRequest, most int) (queue.EnqueueResult, error) {
	if len(job.Payload) <= most {
		return tenant.Queue().Enqueue(ctx, job)
	}
	// Each attempt has a blob of its own, so a retry can neither change nor delete the first one's.
	unique := rand.Text()
	if job.ID == "" {
		job.ID = "hook-" + digest(unique)
	}
	spill := blob.WriteRequest{Key: spillFolder + unique, Attributes: blob.Attributes{Metadata: map[string]string{"queue": job.Queue, "job": job.ID}}}
	if _, err := tenant.Blob().Upload(ctx, spill, bytes.NewReader(job.Payload), int64(len(job.Payload))); err != nil {
		return queue.EnqueueResult{}, err
	}
	job.Payload, job.Metadata[spillKey] = nil, spill.Key
	result, err := tenant.Queue().Enqueue(ctx, job)
	if result.Duplicate {
		_ = tenant.Blob().Delete(ctx, spill.Key) // Failing that, the sweep does it.
	}
	return result, err
}

// Restore returns a job with the payload that [Enqueue] put in a blob, or else the job as it is.
func Restore(ctx context.Context, tenant *primitives.Tenant, job *queue.Job) (*queue.Job, error) {
	key := job.Metadata[spillKey]
	if !strings.HasPrefix(key, spillFolder) || len(job.Payload) > 0 {
		return job, nil
	}
	reader, err := tenant.Blob().Open(ctx, blob.ReadRequest{Key: key})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	if reader.Info.Size > maxSpill {
		return nil, fault.New(fault.Limit, "blob %q is larger than any webhook's body", key)
	}
	if err := meter.From(ctx).Reserve(ctx, reader.Info.Size); err != nil {
		return nil, err
	}
	whole := *job
	whole.Payload, whole.Metadata = make([]byte, reader.Info.Size), maps.Clone(job.Metadata)
	delete(whole.Metadata, spillKey)
	_, err = io.ReadFull(reader, whole.Payload)
	return &whole, err
}

// Sweep deletes the spilled payloads that were written before an instant, and that no job needs any more.
func Sweep(ctx context.Context, tenant *primitives.Tenant, before time.Time) error {
	for request := (blob.ListRequest{Prefix: spillFolder}); ; {
		page, err := tenant.Blob().List(ctx, request)
		if err != nil {
			return err
		}
		for _, object := range page.Objects {
			if !object.ModifiedAt.Before(before) {
				continue
			}
			if err := dropUnlessNeeded(ctx, tenant, object.Key); err != nil {
				return err
			}
		}
		if request.Cursor = page.Cursor; page.Cursor == "" {
			return nil
		}
	}
}

func dropUnlessNeeded(ctx context.Context, tenant *primitives.Tenant, key string) error {
	head, err := tenant.Blob().Head(ctx, key)
	owner := head.Info.Metadata
	if err != nil || owner["queue"] == "" || owner["job"] == "" { // Gone, or the tenant's own.
		return err
	}
	status, err := tenant.Queue().Status(ctx, owner["queue"], owner["job"])
	switch {
	case errors.Is(err, fault.Invalid), errors.Is(err, fault.Limit):
		return nil
	case err != nil && !errors.Is(err, fault.NotFound):
		return err
	case status.Payload != nil && status.Metadata[spillKey] == key:
		return nil
	}
	return tenant.Blob().Delete(ctx, key)
}
