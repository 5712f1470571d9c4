//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/internal/hosttest"
)

func TestDevRedeploysOnSaveAndKeepsTheLastGoodVersion(t *testing.T) {
	folder := t.TempDir()
	save := func(name, content string) {
		hosttest.Must(0, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	wasm := string(hosttest.Reactor(t, "host/testdata/effects"))
	save("source", wasm)
	save("kiln.toml", "name = \"app\"\nmodule = \"m.wasm\"\nbuild = \"cp source m.wasm\"\n[[http]]\npath = \"/\"\n[[job]]\nqueue = \"work\"")
	cmd := exec.CommandContext(t.Context(), hosttest.Binary(t), "dev", "--listen=127.0.0.1:0", "--admin=127.0.0.1:0", "--cache", hosttest.CacheDir(t))
	cmd.Dir, cmd.Env = folder, hosttest.Environment()
	lines := bufio.NewScanner(hosttest.Must(cmd.StdoutPipe()))
	hosttest.Must(0, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	next := func(want string) string {
		t.Helper()
		for lines.Scan() {
			if strings.Contains(lines.Text(), want) {
				return lines.Text()
			}
		}
		t.Fatalf("it ended without printing %q", want)
		return ""
	}

	if page := hosttest.Get(t, strings.TrimPrefix(next("console"), "The console is at ")); !strings.Contains(page.Body, "<title>Kiln") {
		t.Errorf("the console's address has %q", page.Body)
	}
	next("Version 1 serves")
	url := strings.Fields(next("/default/app/"))[1]
	hosttest.Do(t, "POST", url+"path?q", "enqueue:work")
	next("POST /path?q 200")
	save("source", "broken")
	next("not a WebAssembly module")
	next("Version 1 still serves")
	hosttest.Do(t, "POST", url, "need:x")
	next("info lacking x")
	next("POST / 409")
	save("source", wasm)
	next("Version 2 serves")
	enqueue := exec.Command(hosttest.Binary(t), "job", "enqueue", "work", "--id", "j", "")
	enqueue.Dir, enqueue.Env = folder, hosttest.Environment()
	hosttest.Must(enqueue.Output())
	next("job work/j ok")
}
