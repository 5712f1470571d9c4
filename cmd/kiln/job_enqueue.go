package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/queue"
)

// A batch of lines ends at either bound.
const batchLines, batchBytes = 1000, 2 << 20

func (c *cli) jobEnqueue() *cobra.Command {
	var request queue.EnqueueRequest
	var file, jsonl string
	var wait bool
	cmd := c.verb("enqueue QUEUE [PAYLOAD]", "Add a job and print its id", func(in *invocation) (err error) {
		request.Queue = in.args[0]
		if jsonl != "" {
			if len(in.args) > 1 {
				return errors.New("give a PAYLOAD or --jsonl, not both")
			}
			return in.enqueueLines(request, jsonl, wait)
		}
		if request.Payload, err = in.value(1, file); err != nil {
			return err
		}
		result, err := in.tenant.Queue().Enqueue(in.ctx, request)
		if err != nil {
			return err
		}
		if result.Duplicate && !in.json {
			fmt.Fprintln(os.Stderr, "An earlier job has this id or dedup id, so nothing was added.")
		}
		if wait {
			return in.awaitJob(request.Queue, result.ID)
		}
		return in.say(result, "%s", result.ID)
	})
	flags := cmd.Flags()
	fileFlag(cmd, &file, "PAYLOAD")
	flags.StringVar(&jsonl, "jsonl", "", `add a job for each line of a JSON Lines file, or "-" for standard input`)
	flags.StringVar(&request.ID, "id", "", "the job's id, which makes the command safe to repeat; with --jsonl, line N gets ID-N")
	flags.StringVar(&request.Kind, "kind", "", "a label on which the handler can route")
	flags.StringVar((*string)(&request.Priority), "priority", "", "high, normal or low")
	flags.IntVar(&request.MaxAttempts, "max-attempts", 0, "how often the job is tried (default: the queue's setting)")
	durationFlag(cmd, &request.Delay, "delay", "how long until the job may start")
	flags.StringToStringVar(&request.Metadata, "metadata", nil, "NAME=VALUE pairs that travel with the job")
	flags.StringVar(&request.DedupID, "dedup-id", "", "drop later jobs with this dedup id, for the window")
	durationFlag(cmd, &request.DedupWindow, "dedup-window", "how long the dedup id holds (default 5m)")
	flags.StringVar(&request.ConcurrencyKey, "concurrency-key", "", "limit how many jobs with this key run at once")
	flags.IntVar(&request.ConcurrencyLimit, "concurrency-limit", 0, "how many that is (default 1)")
	flags.BoolVar(&wait, "wait", false, "wait for the outcome; exit with 1 unless it is success")
	cmd.MarkFlagsMutuallyExclusive("file", "jsonl")
	cmd.MarkFlagsMutuallyExclusive("dedup-id", "jsonl")
	return cmd
}

// lineTally is what came of a JSON Lines file.
type lineTally struct {
	Enqueued   int `json:"enqueued"`
	Duplicates int `json:"duplicates"`
	Refused    int `json:"refused"`
	// Failed counts, with --wait, the jobs that did not succeed.
	Failed int `json:"failed"`
}

// lineBatch streams a file's lines to a queue.
type lineBatch struct {
	in    *invocation
	path  string
	tally lineTally
	jobs  []queue.EnqueueRequest
	lines []int
	bytes int
	// ids has the jobs to wait for, if wait is set.
	wait bool
	ids  []string
}

// enqueueLines makes each line a payload. A bad line is named and fails alone.
func (in *invocation) enqueueLines(template queue.EnqueueRequest, path string, wait bool) error {
	source, err := open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	b := &lineBatch{in: in, path: path, wait: wait}
	lines, number := bufio.NewScanner(text(source)), 0
	lines.Buffer(nil, maxValueBytes)
	for lines.Scan() {
		number++
		if err := b.add(template, number, bytes.TrimSpace(lines.Bytes())); err != nil {
			return err
		}
	}
	if err := b.flush(); err != nil {
		return err
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("%s line %d is longer than %s; only the lines before it were sent", path, number+1, plugins.Size(maxValueBytes))
	} else if err != nil {
		return err
	}
	for _, id := range b.ids {
		status, err := in.finishedJob(template.Queue, id)
		if err != nil {
			return err
		}
		if status.State != queue.Succeeded {
			b.tally.Failed++
			fmt.Fprintf(os.Stderr, "job %s is %s: %.200s\n", id, status.State, cell(status.Error))
		}
	}
	t := b.tally
	if err := in.say(t, "Enqueued %d; %d duplicate, %d refused.", t.Enqueued, t.Duplicates, t.Refused); err != nil || t.Refused+t.Failed == 0 {
		return err
	}
	return exitCode(1)
}

func (b *lineBatch) add(job queue.EnqueueRequest, number int, line []byte) error {
	if len(line) == 0 {
		return nil
	}
	// Some inner lines of such a document are values by themselves, and would become jobs.
	if first := len(b.jobs) == 0 && b.tally == (lineTally{}); first && (string(line) == "[" || string(line) == "{") {
		return fmt.Errorf("%s spreads a JSON value over several lines, and --jsonl needs one value a line, as `jq -c` writes; nothing was enqueued", b.path)
	}
	if err := checkText(line); err != nil {
		b.refuse(number, err)
		return nil
	}
	if err := json.Unmarshal(line, new(json.RawMessage)); err != nil {
		b.refuse(number, fmt.Errorf("not one JSON value: %w", err))
		return nil
	}
	if len(b.jobs) == batchLines || b.bytes+len(line) > batchBytes {
		if err := b.flush(); err != nil {
			return err
		}
	}
	if job.Payload = bytes.Clone(line); job.ID != "" {
		job.ID = fmt.Sprintf("%s-%d", job.ID, number)
	}
	b.jobs, b.lines, b.bytes = append(b.jobs, job), append(b.lines, number), b.bytes+len(line)
	return nil
}

func (b *lineBatch) refuse(number int, err error) {
	b.tally.Refused++
	fmt.Fprintf(os.Stderr, "%s line %d: %s\n", b.path, number, cell(err))
}

func (b *lineBatch) flush() error {
	if len(b.jobs) == 0 {
		return nil
	}
	answer, err := b.in.tenant.Queue().EnqueueMany(b.in.ctx, b.jobs)
	if err != nil {
		return fmt.Errorf("%s from line %d on: %w", b.path, b.lines[0], err)
	}
	for i, result := range answer.Results {
		switch {
		case result.Error != nil:
			b.refuse(b.lines[i], result.Error)
			continue
		case result.Duplicate:
			b.tally.Duplicates++
		default:
			b.tally.Enqueued++
		}
		if b.wait {
			b.ids = append(b.ids, result.ID)
		}
	}
	b.jobs, b.lines, b.bytes = b.jobs[:0], b.lines[:0], 0
	return nil
}
