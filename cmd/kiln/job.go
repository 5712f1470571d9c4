package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/queue"
	"github.com/kilnhost/kiln/primitives/wire"
)

func (c *cli) jobCommand() *cobra.Command {
	cmd := noun("job", "Enqueue, inspect and cancel jobs",
		c.jobEnqueue(), c.jobList(),
		c.verb("show QUEUE ID", "Show a job", func(in *invocation) error {
			status, err := in.tenant.Queue().Status(in.ctx, in.args[0], in.args[1])
			if err != nil {
				return err
			}
			return in.showJob(status)
		}),
		c.verb("wait QUEUE ID", "Wait for a job to finish; exit with 1 unless it succeeds", func(in *invocation) error {
			return in.awaitJob(in.args[0], in.args[1])
		}),
		c.verb("cancel QUEUE ID", "Cancel a job that is waiting or running", func(in *invocation) error {
			result, err := in.tenant.Queue().Cancel(in.ctx, in.args[0], in.args[1])
			switch {
			case err != nil:
				return err
			case result.State != queue.Cancelled:
				return in.fail(result, "too late: the job's state is %s", result.State)
			}
			return in.say(result, "Cancelled.")
		}),
		c.verb("retry QUEUE ID", "Make a delayed job ready now", func(in *invocation) error {
			result, err := in.tenant.Queue().Retry(in.ctx, in.args[0], in.args[1])
			switch {
			case err != nil:
				return err
			case !result.Retried:
				return in.fail(result, "the job is not delayed; for a dead one, use `kiln queue redrive`")
			}
			return in.say(result, "The job is ready.")
		}),
	)
	cmd.AddCommand(c.consumerCommands()...)
	return cmd
}

// shownJob always has the fields that scripts look for.
type shownJob struct {
	queue.Status
	Error  string     `json:"error"`
	Result wire.Bytes `json:"result"`
}

func (in *invocation) showJob(s queue.Status) error {
	err := in.describe(shownJob{s, s.Error, s.Result},
		"id", s.ID, "queue", s.Queue, "state", s.State, "kind", s.Kind, "priority", s.Priority,
		"attempts", fmt.Sprintf("%d of %d", s.Attempts, s.MaxAttempts), "progress", s.Progress,
		"enqueued", s.EnqueuedAt, "visible", s.VisibleAt, "lease until", s.LeaseUntil, "finished", s.FinishedAt,
		"payload", excerpt(s.Payload), "result", excerpt(s.Result))
	for _, failure := range s.Errors {
		if !in.json {
			fmt.Printf("\nAttempt %d failed at %s:\n    %s\n", failure.Attempt, cell(failure.At),
				strings.ReplaceAll(printable(strings.TrimSpace(failure.Error)), "\n", "\n    "))
		}
	}
	return err
}

func excerpt(value []byte) string {
	const most = 1000
	if len(value) > most {
		return fmt.Sprintf("%s… (%d bytes; --json has them all)", value[:most], len(value))
	}
	return strings.TrimSuffix(string(value), "\n")
}

// finishedJob waits for a job. It says once why the wait is long, since a misspelt queue takes jobs too.
func (in *invocation) finishedJob(name, id string) (status queue.Status, err error) {
	request := queue.WaitRequest{Queue: name, ID: id, Timeout: wire.Duration(2 * time.Second)}
	for err == nil && !status.State.Finished() {
		if status, err = in.tenant.Queue().Wait(in.ctx, request); err != nil || in.json || request.Timeout == 0 {
			continue
		}
		if reason := in.holdUp(status); reason != "" {
			fmt.Fprintf(os.Stderr, "Waiting for job %s. %s\n", cell(id), reason)
			request.Timeout = 0
		}
	}
	if err != nil && in.ctx.Err() != nil {
		return status, fmt.Errorf("stopped waiting, which does not cancel the job; `kiln job show %s %s` has its state", name, id)
	}
	return status, err
}

// holdUp says what keeps a job from finishing, or "" if it is only a matter of its turn.
func (in *invocation) holdUp(job queue.Status) string {
	switch {
	case job.State == queue.Delayed && job.Error != "":
		cause, _, _ := strings.Cut(job.Error, "\n")
		return fmt.Sprintf("It has failed, and will be retried: %.200s", cell(cause))
	case job.State == queue.Delayed:
		return fmt.Sprintf("It is delayed until %s.", cell(job.VisibleAt))
	case job.State != queue.Ready:
		return ""
	}
	switch stats, err := in.tenant.Queue().Stats(in.ctx, job.Queue); {
	case err != nil:
	case stats.Paused:
		return fmt.Sprintf("Queue %q is paused until `kiln queue resume`.", job.Queue)
	case job.Attempts == 0 && stats.Leased+stats.Delayed+stats.Succeeded+stats.Dead == 0:
		return fmt.Sprintf("Nothing has taken a job of queue %q; check that a plugin's [[job]] names it.", job.Queue)
	}
	return ""
}

func (in *invocation) awaitJob(name, id string) error {
	status, err := in.finishedJob(name, id)
	if err != nil {
		return err
	}
	if err := in.showJob(status); err != nil || status.State == queue.Succeeded {
		return err
	}
	return fmt.Errorf("job %s is %s", id, status.State)
}

func (c *cli) jobList() *cobra.Command {
	var state string
	var limit int
	cmd := c.verb("list QUEUE", "List a queue's jobs", func(in *invocation) error {
		return list(in, limit, func(cursor string) ([]queue.Status, string, error) {
			page, err := in.tenant.Queue().List(in.ctx, queue.ListRequest{Queue: in.args[0], State: queue.State(state), Limit: 1000, Cursor: cursor})
			return page.Jobs, page.Cursor, err
		}, "ID STATE ATTEMPTS KIND ENQUEUED ERROR", func(s queue.Status) []any {
			return []any{s.ID, s.State, s.Attempts, s.Kind, s.EnqueuedAt, fmt.Sprintf("%.80s", s.Error)}
		})
	})
	cmd.Flags().StringVar(&state, "state", "", "only jobs that are ready, delayed, leased, succeeded, dead or cancelled")
	limitFlag(cmd, &limit)
	return cmd
}
