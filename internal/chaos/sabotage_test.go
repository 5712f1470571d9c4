//go:build linux

package chaos

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
)

var apart = flag.Bool("apart", false, "build a host for each sabotage, and not one for all")

// sabotage is an edit that the compiler is shown in place of a file, so no host that is shipped has a switch for it.
type sabotage struct{ file, sound, broken, violation string }

var sabotages = map[string]sabotage{
	"fence": {"internal/driver/rules/settle.go", ` && job.Token == receipt.Token && job.Finished == "" && job.LeaseUntil.After(l.now)`, ` && job.Finished == ""`, stale},
	"inbox": {"host/internal/consumer/batch.go", "if !seen && !taken[ids[i]] {", "if _ = seen; true {", repeated},
	"reset": {"runtime/instance.go", "if reuse {", "if true {", unclean},
}

func TestTheCheckerCatchesASabotagedHost(t *testing.T) {
	builds := map[string][]sabotage{}
	for name, s := range sabotages {
		if !*apart {
			name = "all"
		}
		builds[name] = append(builds[name], s)
	}
	for name, edits := range builds {
		t.Run(name, func(t *testing.T) {
			h := run(onSQLite(t, sabotaged(t, edits)), 1, []string{"red"}, func(*history) { time.Sleep(2 * time.Second) })
			violations := check(h.events)
			for _, s := range edits {
				if len(violations[s.violation]) == 0 {
					t.Errorf("the checker found nothing %q with %s broken", s.violation, s.file)
				}
				delete(violations, s.violation)
			}
			if len(violations) > 0 {
				t.Errorf("it also found %.1000v", violations)
			}
		})
	}
}

func sabotaged(t *testing.T, edits []sabotage) (binary string) {
	dir, root, overlay := t.TempDir(), testenv.Root(t), map[string]string{}
	for _, s := range edits {
		path, edited := filepath.Join(root, s.file), filepath.Join(dir, filepath.Base(s.file))
		source := string(Must(os.ReadFile(path)))
		if strings.Count(source, s.sound) != 1 {
			t.Fatalf("%s no longer has %q once; find what does its work now", s.file, s.sound)
		}
		overlay[path] = edited
		Must(0, os.WriteFile(edited, []byte(strings.Replace(source, s.sound, s.broken, 1)), 0o600))
	}
	Must(0, os.WriteFile(filepath.Join(dir, "overlay.json"), Must(json.Marshal(map[string]any{"Replace": overlay})), 0o600))
	binary = filepath.Join(dir, "kiln")
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-buildvcs=false", "-overlay", filepath.Join(dir, "overlay.json"), "-o", binary, "./cmd/kiln")
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}
