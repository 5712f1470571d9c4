// The tests' compiler child, which is built without the race detector.
package main

import (
	"os"

	"github.com/kilnhost/kiln/runtime"
)

func main() { os.Exit(runtime.CompilerMain()) }
