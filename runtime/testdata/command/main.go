// A plain WASI command, which does what its first argument says.
package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
)

var runs int

func main() {
	runs++
	switch os.Args[1] {
	case "echo":
		fmt.Println(runs, os.Args, os.Environ())
		if _, err := io.Copy(os.Stdout, os.Stdin); err != nil {
			os.Exit(4)
		}
	case "random":
		fmt.Print(rand.Uint64())
	case "fail":
		fmt.Fprint(os.Stderr, "no luck")
		os.Exit(3)
	case "snoop":
		_, file := os.ReadFile("/etc/passwd")
		_, dir := os.ReadDir(".")
		fmt.Print(file != nil, dir != nil, os.WriteFile("made", nil, 0o600) != nil, len(os.Environ()))
	case "flood":
		for {
			os.Stdout.Write(make([]byte, 1<<20))
		}
	}
}
