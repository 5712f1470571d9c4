package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/hosttest"
)

// TestScripts runs the real binary through testdata/*.txtar. Each script has a tenant of its own on
// one host, whose plugins are at $GATEWAY, and a plain WASI program at $COMMAND.
func TestScripts(t *testing.T) {
	h, binary := hosttest.Start(t, host.Config{}), hosttest.Binary(t)
	command := filepath.Join(t.TempDir(), "command.wasm")
	if err := os.WriteFile(command, hosttest.Command(t, "host/testdata/command"), 0o600); err != nil {
		t.Fatal(err)
	}
	goCache := strings.TrimSpace(string(hosttest.Must(exec.Command("go", "env", "GOCACHE").Output())))
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			tenant := h.NewTenant(t).Name
			env.Vars = append(env.Vars,
				"PATH="+filepath.Dir(binary)+string(filepath.ListSeparator)+os.Getenv("PATH"),
				"KILN_URL="+h.AdminURL, "KILN_TOKEN="+hosttest.Token, "KILN_TENANT="+tenant, "KILN_CACHE="+hosttest.CacheDir(t),
				"GATEWAY="+h.GatewayURL+"/"+tenant, "COMMAND="+command, "GOCACHE="+goCache, "GOPROXY=off", "GOFLAGS=-trimpath")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"get": get, "capture": capture, "resave": resave},
	})
}

// get URL prints the status and the body.
func get(ts *testscript.TestScript, _ bool, args []string) {
	response, err := http.Get(args[0])
	ts.Check(err)
	defer response.Body.Close()
	_, err = io.Copy(ts.Stdout(), io.MultiReader(strings.NewReader(response.Status+"\n"), response.Body))
	ts.Check(err)
}

// capture NAME [PREFIX SUFFIX] puts the last output, or what stands between the two, in a variable.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	value := strings.TrimSpace(ts.ReadFile("stdout"))
	if len(args) == 3 {
		_, value, _ = strings.Cut(value, args[1])
		value, _, _ = strings.Cut(value, args[2])
	}
	ts.Setenv(args[0], value)
}

// resave FILE [ENCODING COPY] gives a file, or its copy in that encoding, a byte-order mark, CRLF, blank
// lines and no last newline. The encodings "unmarked" (UTF-16) and "latin-1" have no mark.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.ReplaceAll(strings.TrimSpace(ts.ReadFile(args[0])), "\n", "\r\n\r\n")
	as := unicode.UTF8BOM
	if len(args) == 3 {
		as, args = map[string]encoding.Encoding{
			"utf-16le": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
			"utf-16be": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
			"unmarked": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
			"latin-1":  charmap.ISO8859_1,
		}[args[1]], args[2:]
	}
	text, err := as.NewEncoder().String(text)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

func TestClientsFindTheHostInTheirFolder(t *testing.T) {
	h := hosttest.Spawn(t)
	inside := filepath.Join(h.Folder, "deep", "inside")
	if err := os.MkdirAll(inside, 0o700); err != nil {
		t.Fatal(err)
	}
	kiln := func(folder string, env ...string) string {
		cmd := exec.Command(hosttest.Binary(t), "kv", "increment", "n")
		cmd.Dir, cmd.Env = folder, append(hosttest.Environment(), env...)
		output, _ := cmd.CombinedOutput()
		return string(output)
	}
	if got := kiln(h.Folder) + kiln(inside); got != "1\n2\n" {
		t.Errorf("got %q", got)
	}
	if got := kiln(h.Folder, "KILN_URL="+h.GatewayURL); !strings.Contains(got, "no host found") {
		t.Errorf("the folder's token must not go to another address: %q", got)
	}
	h.Stop()
	if got := kiln(h.Folder); !strings.Contains(got, "no host found") {
		t.Errorf("got %q", got)
	}
}
