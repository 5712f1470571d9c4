package host

import (
	"fmt"
	"os"

	"github.com/kilnhost/kiln/host/internal/script"
	"github.com/kilnhost/kiln/runtime"
)

// CompilerMain is the whole job of the child process that the Compiler of [Config.Sandbox] starts: it
// compiles a module or bundles an upload of sources. It returns the code with which the process must exit.
func CompilerMain() int {
	if !script.IsBundler() {
		return runtime.CompilerMain()
	}
	if err := script.ServeBundle(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}
