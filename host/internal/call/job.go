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
	"github.com/kilnhost/kiln/host/internal/quota"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/host/internal/webhook"
	"github.com/kilnhost/kiln/internal/commit"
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

// Supervisor is whoever holds a job's lease. It hears what the job does, so that one which waits can make way.
type Supervisor interface {
	// Checkpoint saves what a handler has done so far. Nil leaves that part as it was.
	Checkpoint(ctx context.Context, checkpoint []byte, progress *string) error
	// Waiting says that the guest sleeps or waits in a host function, and Computing that it goes on.
	Waiting()
	Computing()
	// Committing says that an atomic handler has returned.
	Committing()
}

// jobPacer is a job's turn on the cores, which also tells its supervisor of each wait.
type jobPacer struct{ *call }

func (p jobPacer) Tick(ctx context.Context) error { return p.meter.Turn.Tick(ctx) }

func (p jobPacer) Block() {
	p.meter.Turn.Block()
	p.supervisor.Waiting()
}

func (p jobPacer) Unblock(ctx context.Context) error {
	p.supervisor.Computing()
	return p.meter.Turn.Unblock(ctx)
}

// JobResult is what came of an attempt.
type JobResult struct {
	// Settlement has no outcome if an atomic call has settled the job.
	Settlement queue.Settlement
	// Shed says that the call was stopped to free memory.
	Shed bool
}

// Job makes one attempt at a job. A call that ctx stops, or that is shed, spends no attempt.
func (p *Path) Job(ctx context.Context, version *catalog.Version, job *queue.Job, supervisor Supervisor) JobResult {
	_, outcome, err := p.attempt(ctx, version, job, supervisor)
	if errors.Is(err, runtime.ErrShed) {
		return JobResult{Settlement: queue.Settlement{Outcome: queue.Release}, Shed: true}
	}
	return JobResult{Settlement: p.settlement(ctx, version, job, outcome, err)}
}

func (p *Path) settlement(ctx context.Context, version *catalog.Version, job *queue.Job, outcome bindings.Outcome, err error) queue.Settlement {
	trigger := version.Manifest.Job(job.Queue)
	done := err == nil && outcome.Verdict == bindings.Done
	switch {
	case done && trigger != nil && trigger.Atomic:
		return queue.Settlement{}
	case done:
		return outcome.Settlement(job.Receipt)
	case ctx.Err() != nil, p.Account(version.Tenant).Tenant().State != tenants.Active:
		return queue.Settlement{Outcome: queue.Release} // Its host functions were refused.
	case err == nil:
		return outcome.Settlement(job.Receipt)
	case errors.Is(err, commit.ErrContended):
		return queue.Settlement{Outcome: queue.Nack, Error: fault.From(err).Message}
	case errors.Is(err, fault.Unavailable), errors.Is(err, fault.Throttled), errors.Is(err, fault.Uncertain):
		// Of this snooze and an unanswered commit, the lease lets only one take effect.
		return queue.Settlement{Outcome: queue.Snooze, Delay: new(outagePause)}
	}
	// Another attempt would give the same result, and repeat the handler's effects.
	return queue.Settlement{Outcome: queue.Nack, Error: err.Error(), Permanent: errors.Is(err, errResultTooLarge)}
}

var errResultTooLarge = errors.New("the job's result is larger than the limit")

// attempt returns the handler's own answer, or an error if it gave none.
func (p *Path) attempt(ctx context.Context, version *catalog.Version, job *queue.Job, supervisor Supervisor) (id string, outcome bindings.Outcome, err error) {
	ctx, c, err := p.begin(job.Context(ctx), version, telemetry.Origin{Trigger: telemetry.Job, Destination: job.Queue, Job: job.ID, Attempt: job.Attempt})
	defer func() {
		// A handler may have answered with the failure of a host function that was cut short.
		if (err != nil || outcome.Verdict != bindings.Done) && c.meter.WasShed() {
			err = quota.ErrShed
		}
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
	c.supervisor, c.scope.Checkpoint, c.sandbox.Pacer = supervisor, supervisor.Checkpoint, jobPacer{c}
	trigger := cmp.Or(version.Manifest.Job(job.Queue), &plugins.Job{Timeout: version.Manifest.Limits.Timeout})
	if !trigger.Atomic {
		outcome, err = c.runJob(ctx, trigger, job)
		return c.id, outcome, err
	}
	ctx = commit.WithPatience(ctx, c.allowedTime(trigger.Timeout.Std()))
	err = c.atomically(ctx, func(tenant *primitives.Tenant) (err error) {
		outcome, err = c.runJob(ctx, trigger, job)
		supervisor.Committing()
		switch {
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
	result := &boundedBuffer{most: most, stop: stop, memory: c.meter.Memory}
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
