package testenv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// The shells below watch a pipe from the test binary. The kernel closes it however the binary ends,
// SIGKILL included, so no server and no folder outlives the tests.
const (
	// SIGINT is a prompt and clean shutdown for PostgreSQL; others take SIGTERM for that.
	superviseScript = `signal=$1; shift; exec 3<&0
"$@" 3<&- & server=$!
(read -r _ <&3; kill -"$signal" $server) &
wait $server`
	// A server that is shutting down may still be writing to the folder.
	removeScript = `read -r _; for try in 1 2 3 4 5; do rm -rf "$1" && break; sleep 1; done`
)

// process is a shell that ends when its leash is closed.
type process struct {
	leash  io.Closer
	exited chan struct{}
}

func startShell(cmd *exec.Cmd) (*process, error) {
	leash, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{leash: leash, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait()
	}()
	return p, nil
}

func (p *process) stop() {
	_ = p.leash.Close()
	<-p.exited
}

// workspace is a temporary folder in which servers run.
type workspace struct {
	dir     string
	remover *process
	// unprivileged is for a server that refuses to start as root. The others keep the tests' user, since
	// they are installed in the checkout, which may be in a folder that only that user can enter.
	unprivileged bool
}

func newWorkspace() (*workspace, error) {
	dir, err := os.MkdirTemp("", "kiln-test-")
	if err != nil {
		return nil, err
	}
	w := &workspace{dir: dir}
	if err := handOver(dir); err != nil {
		return nil, err
	}
	remover := w.command("sh", "-c", removeScript, "sh", dir)
	remover.Dir = "/"
	w.remover, err = startShell(remover)
	return w, err
}

func (w *workspace) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir = w.dir
	detach(cmd, w.unprivileged)
	return cmd
}

// serve starts a server, which stops on the signal, and waits until ready succeeds.
func (w *workspace) serve(signal string, ready func() error, command ...string) (*process, error) {
	log, err := os.Create(filepath.Join(w.dir, "server.log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd := w.command("sh", append([]string{"-c", superviseScript, "sh", signal}, command...)...)
	cmd.Stdout, cmd.Stderr = log, log
	server, err := startShell(cmd)
	if err != nil {
		return nil, err
	}
	for deadline := time.After(time.Minute); ; {
		if err = ready(); err == nil {
			return server, nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-server.exited:
		case <-deadline:
		}
		server.stop()
		output, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%s did not start: %w\n%s", command[0], err, output)
	}
}

func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	address, ok := listener.Addr().(*net.TCPAddr)
	if !ok {
		return nil, errors.New("a TCP listener has no TCP address")
	}
	return address, listener.Close()
}
