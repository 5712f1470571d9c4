package extensions

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/kilnhost/kiln/internal/extensionrpc"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	startTimeout = 30 * time.Second
	// The pause before a restart doubles, until a process has lasted for the longest.
	firstPause, longestPause = 50 * time.Millisecond, 30 * time.Second
	// restartWait is how long a call waits for an extension that is down.
	restartWait = 5 * time.Second
	// A process that does not answer a health check in time is as good as dead.
	healthInterval, healthTimeout = 10 * time.Second, 30 * time.Second
)

// process is one run of an extension's program.
type process struct {
	*extensionrpc.Client
	owner *plugin.Client
}

// start checks the program's checksum anew. The program gets none of the host's environment, which holds
// the operator's token and keys.
func start(config Config, logger *slog.Logger) (*process, error) {
	checksum, err := hex.DecodeString(config.SHA256)
	if err != nil || len(checksum) != sha256.Size {
		return nil, errors.New("its sha256 must be 64 hex digits, as sha256sum prints them")
	}
	path, err := filepath.Abs(config.Path) // A bare name would be looked up in PATH.
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, config.Args...)
	cmd.Env = slices.Clone(config.Env)
	owner := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: extensionrpc.Handshake, Plugins: plugin.PluginSet{extensionrpc.Name: &extensionrpc.Plugin{}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC}, AutoMTLS: true, StartTimeout: startTimeout,
		Cmd: cmd, SkipHostEnv: true, SecureConfig: &plugin.SecureConfig{Checksum: checksum, Hash: sha256.New()},
		Logger: hclog.NewNullLogger(), Stderr: output{logger}, SyncStdout: output{logger}, SyncStderr: output{logger},
	})
	var client any
	protocol, err := owner.Client()
	if err == nil {
		client, err = protocol.Dispense(extensionrpc.Name)
	}
	if err == nil {
		return &process{Client: client.(*extensionrpc.Client), owner: owner}, nil
	}
	if owner.Kill(); errors.Is(err, plugin.ErrChecksumsDoNotMatch) {
		return nil, fmt.Errorf("%s does not have the sha256 that was given for it, so it was not run", path)
	}
	reason, _, _ := strings.Cut(err.Error(), "\n")
	return nil, fmt.Errorf("%s did not start as an extension; the log has what it printed: %s", path, reason)
}

// output puts what a program prints in the host's log.
type output struct{ logger *slog.Logger }

func (o output) Write(p []byte) (int, error) {
	if text := strings.TrimSpace(string(p)); text != "" {
		o.logger.Warn("an extension printed", "text", text)
	}
	return len(p), nil
}

// watch returns when the process has ended or hangs, or when ctx ends. It says which.
func (p *process) watch(ctx context.Context) error {
	health := grpc_health_v1.NewHealthClient(p.Conn)
	for tick := time.Tick(healthInterval); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-p.Exited:
			return errors.New("it exited")
		case <-tick:
		}
		check, cancel := context.WithTimeout(ctx, healthTimeout)
		_, err := health.Check(check, &grpc_health_v1.HealthCheckRequest{Service: plugin.GRPCServiceName})
		if cancel(); err != nil {
			return fmt.Errorf("it failed its health check: %w", err)
		}
	}
}

// stop asks the process to end, and kills it if it does not. Closing the connection ends go-plugin's
// request, which has no deadline.
func (p *process) stop() {
	defer time.AfterFunc(2*time.Second, func() { _ = p.Conn.Close() }).Stop()
	p.owner.Kill()
}

// keep starts the program again whenever it ends, until ctx does.
func (e *installed) keep(ctx context.Context) {
	var err error
	for p, pause := e.current, firstPause; ; pause = min(2*pause, longestPause) {
		if p != nil {
			began := time.Now()
			err = p.watch(ctx)
			if p.stop(); time.Since(began) > longestPause {
				pause = firstPause
			}
		}
		if ctx.Err() != nil {
			return
		}
		e.logger.Error("an extension is down", "error", err, "restart_in", pause)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		if p, err = start(e.Config, e.logger); err == nil {
			e.mu.Lock()
			close(e.replaced)
			e.current, e.replaced = p, make(chan struct{})
			e.mu.Unlock()
		}
	}
}

// running returns the live process, and waits a little for one that is being restarted.
func (e *installed) running(ctx context.Context) (*process, error) {
	ctx, cancel := context.WithTimeout(ctx, restartWait)
	defer cancel()
	for {
		e.mu.Lock()
		p, replaced := e.current, e.replaced
		e.mu.Unlock()
		select {
		case <-p.Exited:
		default:
			return p, nil
		}
		select {
		case <-replaced:
		case <-ctx.Done():
			return nil, fault.New(fault.Unavailable, "the extension %q is down; try again", e.Name)
		}
	}
}
