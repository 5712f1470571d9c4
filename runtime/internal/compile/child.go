package compile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/kilnhost/kiln/internal/child"
)

// request and response are what parent and child exchange.
type (
	request struct {
		Dir  string
		Wasm []byte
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
	answer, err := child.Run[request, response](ctx, child.Process{Argv: c.Argv, Timeout: c.Timeout, Memory: c.Memory}, request{dir, wasm})
	switch crash, crashed := errors.AsType[child.CrashError](err); {
	case errors.Is(err, child.ErrTimeout):
		return Refusal(fmt.Sprintf("compiling the module took more than %s; make it or its largest functions smaller", c.Timeout))
	case errors.Is(err, child.ErrMemory):
		return Refusal(fmt.Sprintf("compiling the module took more than %d MiB of memory; make it or its largest functions smaller", c.Memory>>20))
	case crashed:
		return Refusal(fmt.Sprintf("the compiler failed on this module (%s); check it with wasm-validate", crash))
	case err != nil:
		return err
	case answer.Refusal != "":
		return Refusal(answer.Refusal)
	case answer.Failure != "":
		return errors.New(answer.Failure)
	}
	return adopt(dir)
}

// Serve is the child's side. The process must exit when it returns.
func Serve(stdin io.Reader, stdout io.Writer) error {
	return child.Serve(stdin, stdout, func(r request) (answer response) {
		err := build(context.Background(), r.Dir, r.Wasm, min(runtime.GOMAXPROCS(0), 4))
		if refusal, ok := errors.AsType[Refusal](err); ok {
			answer.Refusal = string(refusal)
		} else if err != nil {
			answer.Failure = err.Error()
		}
		return answer
	})
}
