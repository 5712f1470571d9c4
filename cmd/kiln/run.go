package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/wire"
	"github.com/kilnhost/kiln/runtime"
)

const compileName = "__compile"

// compileCommand is the child process in which a host compiles a module or bundles sources.
func compileCommand() *cobra.Command {
	return &cobra.Command{Use: compileName, Hidden: true, RunE: func(*cobra.Command, []string) error { return exitCode(host.CompilerMain()) }}
}

func compiler() ([]string, error) {
	self, err := os.Executable()
	return []string{self, compileName}, err
}

type runOptions struct {
	env     []string
	memory  plugins.Size
	timeout time.Duration
}

func runCommand() *cobra.Command {
	o := &runOptions{memory: plugins.DefaultMemory}
	cmd := &cobra.Command{
		Use: "run MODULE.wasm [ARG...]", Short: "Run a WASI command in the sandbox, with no host", Args: arguments,
		Long: `Run a WASI command in the sandbox, with no host.

It gets this terminal's input and output, and no files, sockets or variables but
those of --env. Put -- before arguments that start with a hyphen. The exit code is
the program's.`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0], args[1:]) },
	}
	cmd.Flags().StringArrayVar(&o.env, "env", nil, "a variable for the program, as NAME=VALUE")
	cmd.Flags().Var(textFlag{&o.memory, "size"}, "memory", "the program's memory limit")
	o.timeout = plugins.DefaultTimeout
	durationFlag(cmd, (*wire.Duration)(&o.timeout), "timeout", "how long the program may run")
	return cmd
}

func (o *runOptions) run(ctx context.Context, path string, args []string) error {
	for _, variable := range o.env {
		if strings.Index(variable, "=") < 1 {
			return fmt.Errorf("--env %q is not NAME=VALUE", variable)
		}
	}
	wasm, err := readBounded(path, runtime.MaxModuleBytes)
	if err != nil {
		return err
	}
	config := runtime.Config{CacheDir: os.Getenv("KILN_CACHE"), MemoryBudget: int64(o.memory) + 1<<30}
	if cache, err := os.UserCacheDir(); err == nil && config.CacheDir == "" {
		config.CacheDir = filepath.Join(cache, "kiln")
	}
	if config.Compiler, err = compiler(); err != nil {
		return err
	}
	engine, err := runtime.New(ctx, config)
	if err != nil {
		return err
	}
	defer engine.Close()
	program, err := engine.Prepare(ctx, runtime.Source{
		Digest: runtime.Digest(wasm), Wasm: func(context.Context) ([]byte, error) { return wasm, nil },
		Limits: runtime.Limits{Memory: int64(o.memory)},
	})
	if err != nil {
		return fmt.Errorf("%s: %w\n`kiln run` takes plain WASI commands; a plugin that uses Kiln's SDK needs `kiln deploy`", path, err)
	}
	if !program.IsCommand() {
		return fmt.Errorf("%s is not a WASI command, since it has no _start; a plugin with handlers needs `kiln deploy`", path)
	}

	ctx, cancel := context.WithTimeoutCause(ctx, o.timeout, fmt.Errorf("the program ran past its timeout of %s; --timeout raises it", o.timeout))
	defer cancel()
	call := &runtime.Call{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: o.env, Args: append([]string{filepath.Base(path)}, args...)}
	err = program.Call(ctx, call, func(in *runtime.Instance) error { return in.Invoke("_start", nil) })
	if errors.Is(err, runtime.ErrMemoryLimit) {
		return fmt.Errorf("%w; --memory raises the limit", err)
	}
	if exit, ok := errors.AsType[*runtime.ExitError](err); ok {
		return exitCode(min(exit.Code, 255))
	}
	return err
}
