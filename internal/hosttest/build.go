// Package hosttest gives tests real hosts, in this process or as child processes, and real guests.
package hosttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/kilnhost/kiln/internal/testenv"
)

// built has the outputs that this test binary has brought up to date.
var built sync.Map

// Must returns value, and panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// CacheDir is the folder for compiled code that all tests share, so that each guest compiles once.
func CacheDir(t testing.TB) string { return filepath.Join(testenv.Root(t), ".cache", "hosts") }

// Binary returns the path of the kiln program. It is built without the race detector, under which a
// compile takes ten times as long.
func Binary(t testing.TB) string {
	name := "kiln"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return build(t, filepath.Join("bin", name), []string{"CGO_ENABLED=0"}, "./cmd/kiln")
}

// Reactor builds the Go plugin in a folder of the repository.
func Reactor(t testing.TB, folder string) []byte { return guest(t, folder, "-buildmode=c-shared") }

// Command builds the Go program in a folder of the repository as a plain WASI command.
func Command(t testing.TB, folder string) []byte { return guest(t, folder, "-buildmode=exe") }

func guest(t testing.TB, folder, mode string) []byte {
	name := filepath.Join("guests", strings.ReplaceAll(folder, "/", "-")+".wasm")
	return Must(os.ReadFile(build(t, name, []string{"GOOS=wasip1", "GOARCH=wasm"}, mode, "./"+folder)))
}

// build holds a lock, because test binaries run side by side. Go leaves an output that is current alone.
func build(t testing.TB, name string, env []string, args ...string) string {
	t.Helper()
	output := filepath.Join(testenv.Root(t), ".cache", name)
	once, _ := built.LoadOrStore(output, sync.OnceValue(func() string {
		if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
			return err.Error()
		}
		lock := flock.New(output + ".lock")
		if err := lock.Lock(); err != nil {
			return err.Error()
		}
		defer lock.Close()
		cmd := exec.Command("go", append([]string{"build", "-trimpath", "-buildvcs=false", "-o", output}, args...)...)
		cmd.Dir, cmd.Env = testenv.Root(t), append(os.Environ(), env...)
		if printed, err := cmd.CombinedOutput(); err != nil {
			return err.Error() + "\n" + string(printed)
		}
		return ""
	}))
	if failure := once.(func() string)(); failure != "" {
		t.Fatalf("build %s: %s", name, failure)
	}
	return output
}
