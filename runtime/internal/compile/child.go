package compile

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/kilnhost/kiln/runtime/internal/clip"
)

// request and response are what parent and child exchange, once each. The parent then holds the
// child's stdin open, so that the child notices if the parent dies.
type (
	request struct {
		Dir    string
		Wasm   []byte
		Memory int64
	}
	response struct{ Refusal, Failure string }
)

// Child runs each compile in a new process, which can be killed.
type Child struct {
	// Argv starts a program that calls Serve.
	Argv    []string
	Timeout time.Duration
	Memory  int64
}

// Build fills dir.
func (c Child) Build(ctx context.Context, dir string, wasm []byte) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, Refusal(fmt.Sprintf(
		"compiling the module took more than %s; make it or its largest functions smaller", c.Timeout)))
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	stdout, stderr := clip.New(64<<10), clip.New(2<<10)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, time.Second
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start the compiler: %w", err)
	}
	// This fails only if the child has ended, and then its answer or its status says why.
	_ = gob.NewEncoder(stdin).Encode(request{Dir: dir, Wasm: wasm, Memory: c.Memory})
	status := cmd.Wait()

	var answer response
	switch err := gob.NewDecoder(bytes.NewReader(stdout.Bytes())).Decode(&answer); {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && bytes.HasPrefix(stderr.Bytes(), []byte("panic: ")):
		line, _, _ := bytes.Cut(stderr.Bytes(), []byte("\n"))
		return Refusal(fmt.Sprintf("the compiler failed on this module (%s); check it with wasm-validate", line))
	case err != nil:
		return fmt.Errorf("the compiler %q ended without an answer (%v); it must call runtime.CompilerMain: %s", c.Argv, cmd.ProcessState, stderr.Bytes())
	case answer.Refusal != "":
		return Refusal(answer.Refusal)
	case answer.Failure != "":
		return errors.New(answer.Failure)
	case status != nil:
		return fmt.Errorf("the compiler: %w", status)
	}
	return adopt(dir)
}

// Serve is the child's side. The process must exit when it returns: that is what stops the
// goroutines it starts, and a compile that went over its limit.
func Serve(stdin io.Reader, stdout io.Writer) error {
	var r request
	if err := gob.NewDecoder(stdin).Decode(&r); err != nil {
		return fmt.Errorf("read a compile request, which only a Kiln host sends: %w", err)
	}
	debug.SetMemoryLimit(r.Memory - r.Memory/8)
	done := make(chan error, 3)
	go func() { done <- build(context.Background(), r.Dir, r.Wasm, min(runtime.GOMAXPROCS(0), 4)) }()
	go func() { done <- watchMemory(r.Memory) }()
	go func() {
		_, _ = io.Copy(io.Discard, stdin)
		done <- errors.New("the host went away")
	}()

	var answer response
	err := <-done
	if refusal, ok := errors.AsType[Refusal](err); ok {
		answer.Refusal = string(refusal)
	} else if err != nil {
		answer.Failure = err.Error()
	}
	return gob.NewEncoder(stdout).Encode(answer)
}

// watchMemory returns once the process holds more than limit bytes.
func watchMemory(limit int64) error {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(limit) {
			return Refusal(fmt.Sprintf("compiling the module took more than %d MiB of memory; make it or its largest functions smaller", limit>>20))
		}
		time.Sleep(5 * time.Millisecond)
	}
}
