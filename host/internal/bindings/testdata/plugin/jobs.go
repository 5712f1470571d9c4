package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kilnhost/kiln/sdk/go/kiln"
)

type sum struct{ Terms []int }

func handleJobs() {
	kiln.HandleJob("work", func(ctx context.Context, job *kiln.Job) error {
		deadline, _ := ctx.Deadline()
		job.Result = fmt.Appendf(nil, "%s %s %s %q %v %d/%d %q %d %v", job.Queue, job.ID, job.Kind, job.Payload, job.Metadata,
			job.Attempt, job.MaxAttempts, job.Checkpoint, job.EnqueuedAt.Year(), time.Until(deadline).Round(time.Hour))
		return nil
	})
	for kind, err := range map[string]error{
		"error":     errors.New("it broke \xff"),
		"later":     fmt.Errorf("wrapped: %w", kiln.RetryAfter(time.Minute, errors.New("busy"))),
		"snooze":    kiln.Snooze(1<<63 - 1),
		"permanent": kiln.Permanent(errors.New("hopeless")),
	} {
		kiln.HandleJob("work", func(context.Context, *kiln.Job) error { return err }, kiln.Kind(kind))
	}
	kiln.HandleJob("work", divide, kiln.Kind("panic"))
	kiln.HandleJob("work", func(ctx context.Context, job *kiln.Job) error {
		return errors.Join(job.SaveCheckpoint(ctx, []byte("step 2")), job.SaveProgress(ctx, "half"), job.SaveCheckpoint(ctx, nil))
	}, kiln.Kind("save"))
	kiln.HandleJSON("sums", func(_ context.Context, _ *kiln.Job, in sum) (total int, _ error) {
		for _, term := range in.Terms {
			total += term
		}
		return total, nil
	}, kiln.Kind("add"))
}

func divide(_ context.Context, job *kiln.Job) error { return fmt.Errorf("%d", 1/len(job.Payload)) }
