package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/testenv"
)

// startServer finds a program, and starts a server with it for as long as the row lasts.
func startServer[Server io.Closer](f *fixture, program string, start func(path string) (Server, error)) (server Server, err error) {
	root, err := filepath.Abs("..")
	if err != nil {
		return server, err
	}
	path, err := testenv.Find(root, program)
	if err != nil {
		return server, fmt.Errorf("%w: %w", errCannotRun, err)
	}
	if server, err = start(path); err == nil {
		f.onClose(server.Close)
	}
	return server, err
}

// host is `kiln serve` in a folder of its own, where the CLI finds it.
type host struct {
	fixture        *fixture
	binary, folder string
	pid            int
	stop           func() error
}

func startHost(f *fixture, flags ...string) (h *host, err error) {
	h = &host{fixture: f, binary: filepath.Join(f.dir, "kiln")}
	if _, err := os.Stat(h.binary); err != nil {
		build := exec.CommandContext(f.ctx, "go", "build", "-trimpath", "-buildvcs=false", "-o", h.binary, "./cmd/kiln")
		build.Dir, build.Env = "..", append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("build kiln (run this from the bench folder): %w\n%s", err, output)
		}
	}
	if h.folder, err = os.MkdirTemp(f.dir, "host-"); err != nil {
		return nil, err
	}
	serve := h.command(append([]string{"serve", "--listen=127.0.0.1:0", "--admin=127.0.0.1:0", "--log-level=warn"}, flags...)...)
	serve.Stderr = os.Stderr
	if err := serve.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- serve.Wait() }()
	h.pid, h.stop = serve.Process.Pid, sync.OnceValue(func() error { return errors.Join(serve.Process.Signal(os.Interrupt), <-ended) })
	for h.run(io.Discard, "plugin", "list") != nil {
		select {
		case err := <-ended:
			return nil, errors.Join(errors.New("the host ended as it started"), err)
		case <-time.After(50 * time.Millisecond):
		}
	}
	f.onClose(h.stop)
	return h, nil
}

func (h *host) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.fixture.ctx, h.binary, args...)
	cmd.Dir, cmd.Env = h.folder, slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "KILN_") })
	return cmd
}

// run runs a command of the CLI against the host.
func (h *host) run(stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := h.command(args...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("kiln %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return nil
}

// memory returns a field of Linux's status of the host, in bytes.
func (h *host) memory(field string) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", h.pid))
	if err != nil {
		return 0, fmt.Errorf("%w: %w", errCannotRun, err)
	}
	var kibibytes int64
	_, value, _ := strings.Cut(string(status), field+":")
	_, err = fmt.Sscan(value, &kibibytes)
	return kibibytes << 10, err
}
