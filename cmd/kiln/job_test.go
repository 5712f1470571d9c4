//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/internal/hosttest"
)

func TestALongWaitSaysWhyAndHowToGoOn(t *testing.T) {
	h := hosttest.Spawn(t)
	kiln := func(t *testing.T, line string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), hosttest.Binary(t), strings.Fields(line)...)
		cmd.Dir, cmd.Env = h.Folder, hosttest.Environment()
		return cmd
	}
	hosttest.Must(kiln(t, "queue pause paused").Output())
	for _, c := range []struct{ queue, flags, want string }{
		{"misspelt", "", `Nothing has taken a job of queue "misspelt"`},
		{"paused", "", `Queue "paused" is paused`},
		{"later", "--delay 1h", "It is delayed until"},
	} {
		t.Run(c.queue, func(t *testing.T) {
			t.Parallel()
			cmd := kiln(t, "job enqueue "+c.queue+" x --id one --wait "+c.flags)
			stderr := bufio.NewReader(hosttest.Must(cmd.StderrPipe()))
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			if line, _ := stderr.ReadString('\n'); !strings.Contains(line, c.want) {
				t.Errorf("got %q, want %q", line, c.want)
			}
			if err := cmd.Process.Signal(os.Interrupt); err != nil {
				t.Error(err)
			}
			if rest, _ := io.ReadAll(stderr); !strings.Contains(string(rest), "`kiln job show "+c.queue+" one`") {
				t.Errorf("after the interrupt: %q", rest)
			}
			if cmd.Wait() == nil {
				t.Error("an unfinished wait exited with 0")
			}
		})
	}
}
