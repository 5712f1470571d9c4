package compile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/cpu"

	"github.com/kilnhost/kiln/runtime/internal/instrument"
)

// Target describes everything but the module that native code depends on.
func Target() string {
	return fmt.Sprintln(instrument.Version, wazeroVersion(), runtime.GOOS, runtime.GOARCH, cpu.X86, cpu.ARM64)
}

// unversioned is what wazero calls itself in a program that does not list its dependencies.
const unversioned = "dev"

func wazeroVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "github.com/tetratelabs/wazero" {
				return dep.Version
			}
		}
	}
	return unversioned
}

// adopt lets a test binary load what an ordinary build compiled for it. wazero marks native code
// with its version, in the directory's name and in the file's header, and a test binary does not
// know its own. In any other program adopt does nothing, and a mismatch fails the load.
func adopt(dir string) error {
	if wazeroVersion() != unversioned {
		return nil
	}
	files, err := filepath.Glob(filepath.Join(dir, nativeDir, "wazero-v*", "*"))
	if err != nil || len(files) != 1 {
		return err
	}
	content, err := os.ReadFile(files[0])
	if err != nil {
		return err
	}
	const magic = "WAZEVO" // then the version's length, and the version
	rest, ok := bytes.CutPrefix(content, []byte(magic))
	if !ok || len(rest) == 0 || len(rest) <= int(rest[0]) {
		return fmt.Errorf("%s is not native code", files[0])
	}
	content = append(fmt.Appendf(nil, "%s%c%s", magic, len(unversioned), unversioned), rest[1+int(rest[0]):]...)
	own := filepath.Join(dir, nativeDir, fmt.Sprintf("wazero-%s-%s-%s", unversioned, runtime.GOARCH, runtime.GOOS))
	return errors.Join(os.WriteFile(files[0], content, 0o600), os.Rename(filepath.Dir(files[0]), own))
}
