package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/labstack/echo/v4"

	"github.com/kilnhost/kiln/internal/testenv"
)

// echoArgument makes this program a bare Echo server.
const echoArgument = "echo"

func serveEcho(address string) int {
	e := echo.New()
	e.HideBanner, e.HidePort = true, true
	e.GET("/", func(c echo.Context) error { return c.String(http.StatusOK, "hello") })
	fmt.Fprintln(os.Stderr, e.Start(address))
	return 1
}

func echoServer(f *fixture) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return startPeer(f, func(address string) []string { return []string{self, echoArgument, address} })
}

const workerdConfig = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "main", worker = (modules = [(name = "main.js", esModule = %q)], compatibilityDate = "2026-01-01"))],
  sockets = [(name = "http", http = (), service = "main")],
);
`

func workerdServer(f *fixture) (string, error) {
	// The package's own command is a Node script that runs this.
	program, err := testenv.Find("..", "workerd")
	if found, _ := filepath.Glob("../.tools/workerd/node_modules/@cloudflare/workerd-*/bin/workerd"); len(found) > 0 {
		program = found[0]
	} else if err != nil {
		return "", fmt.Errorf("%w: %w", errCannotRun, err)
	}
	config := filepath.Join(f.dir, "workerd.capnp")
	if err := os.WriteFile(config, fmt.Appendf(nil, workerdConfig, helloScript), 0o600); err != nil {
		return "", err
	}
	return startPeer(f, func(address string) []string {
		return []string{program, "serve", config, "--socket-addr", "http=" + address}
	})
}

// startPeer runs a server on a free port for as long as the row lasts, and returns its URL once it answers.
func startPeer(f *fixture, command func(address string) []string) (string, error) {
	free, err := new(net.ListenConfig).Listen(f.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	args, url := command(free.Addr().String()), "http://"+free.Addr().String()+"/"
	cmd := exec.CommandContext(f.ctx, args[0], args[1:]...)
	cmd.Stderr = os.Stderr
	if err := errors.Join(free.Close(), cmd.Start()); err != nil {
		return "", err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	f.onClose(cmd.Process.Kill)
	return url, until(f, func() (bool, error) {
		select {
		case err := <-ended:
			return false, errors.Join(fmt.Errorf("%s ended as it started", args[0]), err)
		default:
			return hello(f.ctx, url) == nil, nil
		}
	})
}
