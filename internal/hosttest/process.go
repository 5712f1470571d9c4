package hosttest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kilnhost/kiln/client"
)

// Process is `kiln serve` as a child process.
type Process struct {
	*Host
	*os.Process
	// Folder is its working folder.
	Folder string
	// Wait returns how the process ended.
	Wait func() *os.ProcessState
}

// Environment returns this process's variables, less Kiln's own.
func Environment() (env []string) {
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "KILN_") {
			env = append(env, variable)
		}
	}
	return env
}

// Spawn runs `kiln serve` with more flags, in a new folder, and returns once it answers.
func Spawn(t testing.TB, flags ...string) *Process {
	t.Helper()
	p, err := Launch(t, Binary(t), flags...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Launch is Spawn for another build, or for a host that may fail to start.
func Launch(t testing.TB, binary string, flags ...string) (*Process, error) {
	t.Helper()
	cmd := exec.Command(binary, append([]string{"serve", "--listen=127.0.0.1:0", "--admin=127.0.0.1:0", "--cache", CacheDir(t)}, flags...)...)
	cmd.Dir, cmd.Stderr, cmd.Env = t.TempDir(), t.Output(), append(Environment(), "KILN_ADMIN_TOKEN="+Token)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // Tests that care look at the state.
	}()
	p := &Process{Host: &Host{}, Process: cmd.Process, Folder: cmd.Dir, Wait: func() *os.ProcessState {
		<-ended
		return cmd.ProcessState
	}}
	p.Stop = func() {
		_ = p.Signal(syscall.SIGTERM)
		p.Wait()
	}
	t.Cleanup(func() {
		_ = p.Kill()
		p.Wait()
	})

	var announced struct{ URL string }
	Eventually(t, "the host to start", func() bool {
		select {
		case <-ended:
			return true
		default:
		}
		text, err := os.ReadFile(filepath.Join(p.Folder, ".kiln", "host.json"))
		return err == nil && json.Unmarshal(text, &announced) == nil
	})
	if announced.URL == "" {
		return nil, fmt.Errorf("the host ended: %v", cmd.ProcessState)
	}
	p.Client, p.AdminURL = client.New(client.Config{URL: announced.URL, Token: Token}), announced.URL
	described, err := p.Client.Host(t.Context())
	if p.GatewayURL = described.GatewayURL; err != nil {
		return nil, errors.Join(err, p.Kill())
	}
	return p, nil
}
