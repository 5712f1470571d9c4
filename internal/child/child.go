// Package child does work that cannot be cancelled in a process of its own, with limits on time and memory.
package child

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"
)

// The ways in which work is stopped.
var (
	ErrTimeout = errors.New("it ran out of time")
	ErrMemory  = errors.New("it ran out of memory")
)

// CrashError is a panic or a fatal error of the child. It holds the first line that the child printed.
type CrashError string

func (c CrashError) Error() string { return string(c) }

// request and response are what parent and child exchange, once each. The parent then holds the
// child's stdin open, so that the child notices if the parent dies.
type (
	request[In any] struct {
		Input  In
		Memory int64
	}
	response[Out any] struct {
		Output     Out
		OverMemory bool
	}
)

// Process says how to start a child, which must call [Serve].
type Process struct {
	// Env is added to this process's environment.
	Argv, Env []string
	Timeout   time.Duration
	Memory    int64
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 2<<10-len(*h))]...)
	return len(p), nil
}

// Run starts a child, and returns what its work makes of input.
func Run[In, Out any](ctx context.Context, p Process, input In) (output Out, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.Timeout, ErrTimeout)
	defer cancel()
	var stdout bytes.Buffer
	var stderr head
	cmd := exec.CommandContext(ctx, p.Argv[0], p.Argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(cmd.Environ(), p.Env...), &stdout, &stderr, time.Second
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return output, fmt.Errorf("start the compiler: %w", err)
	}
	// This fails only if the child has ended, and then its answer or its status says why.
	_ = gob.NewEncoder(stdin).Encode(request[In]{input, p.Memory})
	status := cmd.Wait()

	var answer response[Out]
	first, _, _ := strings.Cut(string(stderr), "\n")
	switch err := gob.NewDecoder(&stdout).Decode(&answer); {
	case err != nil && ctx.Err() != nil:
		return output, context.Cause(ctx)
	case err != nil && (strings.HasPrefix(first, "panic: ") || strings.HasPrefix(first, "runtime: goroutine stack exceeds")):
		return output, CrashError(first)
	case err != nil:
		return output, fmt.Errorf("the compiler %q ended without an answer (%v); it must call host.CompilerMain or, for modules alone, runtime.CompilerMain: %s", p.Argv, cmd.ProcessState, stderr)
	case answer.OverMemory:
		return output, ErrMemory
	case status != nil:
		return output, fmt.Errorf("the compiler: %w", status)
	}
	return answer.Output, nil
}

// Serve is the child's side. The process must exit when it returns: that is what stops the
// goroutines it starts, and work that went over its limit.
func Serve[In, Out any](stdin io.Reader, stdout io.Writer, work func(In) Out) error {
	var r request[In]
	if err := gob.NewDecoder(stdin).Decode(&r); err != nil {
		return fmt.Errorf("read a compile request, which only a Kiln host sends: %w", err)
	}
	debug.SetMemoryLimit(r.Memory - r.Memory/8)
	done, orphaned := make(chan response[Out], 2), make(chan struct{})
	go func() { done <- response[Out]{Output: work(r.Input)} }()
	go func() {
		awaitMemory(r.Memory)
		done <- response[Out]{OverMemory: true}
	}()
	go func() {
		_, _ = io.Copy(io.Discard, stdin)
		close(orphaned)
	}()
	select {
	case answer := <-done:
		return gob.NewEncoder(stdout).Encode(answer)
	case <-orphaned:
		return errors.New("the host went away")
	}
}

// awaitMemory returns once the process holds more than limit bytes.
func awaitMemory(limit int64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() <= uint64(limit); metrics.Read(samples) {
		time.Sleep(5 * time.Millisecond)
	}
}
