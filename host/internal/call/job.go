package call

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/host/internal/bindings"
	"github.com/kilnhost/kiln/host/internal/catalog"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/host/internal/webhook"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/runtime"
	"github.com/kilnhost/kiln/tenants"
)

// outagePause is how long a job waits after the host, and not its handler, failed it.
const outagePause = wire.Duration(time.Second)

// Checkpoint saves what a handler has done so far. Nil leaves that part as it was.
type Checkpoint = func(ctx context.Context, checkpoint []byte, progress *string) error

// Job makes one attempt at a job, and returns how to settle it, which is with no outcome if an atomic
// call has done so. A call that ctx stops spends no attempt.
func (p *Path) Job(ctx context.Context, version *catalog.Version, job *queue.Job, checkpoint Checkpoint) queue.Settlement {
	_, outcome, err := p.attempt(ctx, version, job, checkpoint)
	switch trigger := version.Manifest.Job(job.Queue); {
	case err == nil && outcome.Verdict == bindings.Done && trigger != nil && trigger.Atomic:
		return queue.Settlement{}
	case outcome.Verdict != bindings.Done && p.Account(version.Tenant).Tenant().State != tenants.Active:
		return queue.Settlement{Outcome: queue.Release} // Its host functions were refused.
	case err == nil:
		return outcome.Settlement(job.Receipt)
	case ctx.Err() != nil:
		return queue.Settlement{Outcome: queue.Release}
	case errors.Is(err, fault.Unavailable), errors.Is(err, fault.Throttled), errors.Is(err, fault.Uncertain):
		// Of this snooze and an unanswered commit, the lease lets only one take effect.
		return queue.Settlement{Outcome: queue.Snooze, Delay: new(outagePause)}
	}
	// Another attempt would give the same result, and repeat the handler's effects.
	return queue.Settlement{Outcome: queue.Nack, Error: err.Error(), Permanent: errors.Is(err, errResultTooLarge)}
}

var errResultTooLarge = errors.New("the job's result is larger than the limit")

// attempt returns the handler's own answer, or an error if it gave none.
func (p *Path) attempt(ctx context.Context, version *catalog.Version, job *queue.Job, checkpoint Checkpoint) (id string, outcome bindings.Outcome, err error) {
	ctx, c, err := p.begin(job.Context(ctx), version, telemetry.Origin{Trigger: telemetry.Job, Destination: job.Queue, Job: job.ID, Attempt: job.Attempt})
	defer func() {
		if err == nil && outcome.Failure != nil {
			c.end(ctx, outcome.Failure)
		} else {
			c.end(ctx, err)
		}
	}()
	if err != nil {
		return c.id, outcome, err
	}
	if job, err = webhook.Restore(ctx, c.scope.Tenant, job); err != nil {
		return c.id, outcome, err
	}
	c.scope.Checkpoint = checkpoint
	trigger := cmp.Or(version.Manifest.Job(job.Queue), &plugins.Job{Timeout: version.Manifest.Limits.Timeout})
	if !trigger.Atomic {
		outcome, err = c.runJob(ctx, trigger, job)
		return c.id, outcome, err
	}
	err = c.atomically(ctx, func(tenant *primitives.Tenant) (err error) {
		switch outcome, err = c.runJob(ctx, trigger, job); {
		case err != nil:
			return err
		case outcome.Verdict != bindings.Done:
			return errNoCommit
		case job.Receipt == "": // A trial.
			return nil
		}
		return tenant.Queue().Ack(ctx, queue.AckRequest{Receipt: job.Receipt, Result: outcome.Result})
	})
	return c.id, outcome, err
}

func (c *call) runJob(ctx context.Context, trigger *plugins.Job, job *queue.Job) (outcome bindings.Outcome, err error) {
	deadline, most := c.deadline(trigger.Timeout.Std()), c.path.config.Backend.Limits().Queue.ResultBytes
	if c.program.IsCommand() {
		outcome, err = c.runJobCommand(ctx, deadline, job, most)
	} else {
		err = c.run(ctx, deadline, func(in *runtime.Instance) (err error) {
			outcome, err = bindings.HandleJob(in, job)
			return err
		})
	}
	if len(outcome.Result) > most || errors.Is(err, errTooLarge) {
		err = fmt.Errorf("%w of %s; store it elsewhere and return its key", errResultTooLarge, plugins.Size(most))
	}
	return outcome, err
}

// runJobCommand gives a plain program the payload on stdin, and takes stdout as its result.
func (c *call) runJobCommand(ctx context.Context, deadline time.Time, job *queue.Job, most int) (bindings.Outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	result := &boundedBuffer{most: most, stop: stop}
	env := []string{
		"KILN_QUEUE=" + job.Queue, "KILN_JOB_ID=" + job.ID, "KILN_JOB_KIND=" + job.Kind,
		"KILN_ATTEMPT=" + strconv.Itoa(job.Attempt), "KILN_MAX_ATTEMPTS=" + strconv.Itoa(job.MaxAttempts),
	}
	err := c.runCommand(ctx, deadline, env, bytes.NewReader(job.Payload), result)
	if result.overflowed {
		err = errTooLarge
	}
	return bindings.Outcome{Verdict: bindings.Done, Result: result.bytes}, err
}
