// Package kilntest tests a plugin on a real host, which it starts as a child process with its store in
// memory. It needs the kiln program, on PATH or named by KILN_BIN.
//
//	host := kilntest.Start(t, ".")
//	host.Get("/")
//	id := host.Enqueue("receipts", "payload")
//	host.Drain()
package kilntest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// patience is how long a host may take to start or to drain.
const patience = 2 * time.Minute

// Host is a running host with one plugin deployed. A method that cannot do its work fails the test.
type Host struct {
	t              testing.TB
	binary, folder string
	admin          struct{ URL, Token string }
	gateway, name  string
}

// Start builds and deploys the plugin in a folder. Flags go to `kiln serve`. The host stops with the
// test, and prints the plugin's log if that has failed.
func Start(t testing.TB, folder string, flags ...string) *Host {
	t.Helper()
	binary, err := exec.LookPath(cmp.Or(os.Getenv("KILN_BIN"), "kiln"))
	if err != nil {
		t.Fatalf("kilntest needs the kiln program; put it on PATH, or set KILN_BIN: %v", err)
	}
	h := &Host{t: t, folder: t.TempDir()}
	h.binary, _ = filepath.Abs(binary) // It has just been found.
	h.serve(flags)
	folder, err = filepath.Abs(folder)
	h.check(err)
	var deployed struct{ Plugin string }
	var described struct {
		GatewayURL string `json:"gateway_url"`
	}
	h.check(json.Unmarshal([]byte(h.Run("deploy", "--json", folder)), &deployed))
	h.call(http.MethodGet, "/v1/host", nil, &described)
	h.name, h.gateway = deployed.Plugin, described.GatewayURL
	t.Cleanup(func() {
		if t.Failed() {
			log, _ := h.command("logs").CombinedOutput()
			t.Logf("the plugin's log:\n%s", log)
		}
	})
	return h
}

func (h *Host) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatalf("kilntest: %v", err)
	}
}

// command keeps the developer's own settings from pointing a test at a real host.
func (h *Host) command(args ...string) *exec.Cmd {
	cmd := exec.Command(h.binary, args...)
	cmd.Dir, cmd.Env = h.folder, slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "KILN_") })
	return cmd
}

func (h *Host) serve(flags []string) {
	h.t.Helper()
	cache := os.Getenv("KILN_CACHE")
	if users, err := os.UserCacheDir(); cache == "" && err == nil {
		cache = filepath.Join(users, "kiln", "tests")
	}
	var log bytes.Buffer
	cmd := h.command(append([]string{
		"serve", "--store=memory:", "--test-clock", "--listen=127.0.0.1:0", "--admin=127.0.0.1:0", "--drain=1ms", "--cache", cache,
	}, flags...)...)
	cmd.Stderr = &log
	h.check(cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // Its log says why.
	}()
	h.t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill() // Windows has no such signal.
		}
		<-ended
	})
	h.await("the host to start", func() bool {
		select {
		case <-ended:
			h.t.Fatalf("kilntest: the host ended:\n%s", &log)
		default:
		}
		text, err := os.ReadFile(filepath.Join(h.folder, ".kiln", "host.json"))
		return err == nil && json.Unmarshal(text, &h.admin) == nil
	})
}

func (h *Host) await(what string, holds func() bool) {
	h.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.t.Fatalf("kilntest: gave up waiting for %s", what)
		}
	}
}

// Run runs a command of the CLI against the host, as in Run("kv", "get", "total"), and returns its output.
func (h *Host) Run(args ...string) string {
	h.t.Helper()
	return h.RunWithInput("", args...)
}

// RunWithInput is [Host.Run] for a command that reads standard input, such as `secret set`.
func (h *Host) RunWithInput(input string, args ...string) string {
	h.t.Helper()
	var complaint bytes.Buffer
	cmd := h.command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	output, err := cmd.Output()
	if err != nil {
		h.t.Fatalf("kiln %s: %v\n%s", strings.Join(args, " "), err, &complaint)
	}
	return string(output)
}

// call uses the API.
func (h *Host) call(method, path string, body, result any) {
	h.t.Helper()
	text, err := json.Marshal(body)
	h.check(err)
	request, err := http.NewRequest(method, h.admin.URL+path, bytes.NewReader(text))
	h.check(err)
	request.Header = http.Header{"Authorization": {"Bearer " + h.admin.Token}, "Content-Type": {"application/json"}}
	response := h.send(request)
	if response.Status != http.StatusOK {
		h.t.Fatalf("kilntest: %s: %s", path, response.Body)
	}
	h.check(json.Unmarshal([]byte(response.Body), result))
}

// Response is a response that has been read whole. Redirects are not followed.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

func (h *Host) send(request *http.Request) Response {
	h.t.Helper()
	response, err := http.DefaultTransport.RoundTrip(request)
	h.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	h.check(err)
	return Response{response.StatusCode, response.Header, string(body)}
}

// Do sends a request to the plugin under its own host name, where cookies work. Headers are names and
// values in turn.
func (h *Host) Do(method, path, body string, headers ...string) Response {
	h.t.Helper()
	request, err := http.NewRequest(method, h.gateway+path, strings.NewReader(body))
	h.check(err)
	request.Host = h.name + ".default.localhost"
	for i := 1; i < len(headers); i += 2 {
		request.Header.Add(headers[i-1], headers[i])
	}
	return h.send(request)
}

// Get is [Host.Do] for a plain GET.
func (h *Host) Get(path string) Response {
	h.t.Helper()
	return h.Do(http.MethodGet, path, "")
}
