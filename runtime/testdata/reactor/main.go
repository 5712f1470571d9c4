// A reactor with an export for each thing that a handler can do, well or badly.
package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/kilnhost/kiln/runtime/testdata/reactor/words"
)

var (
	counter int32
	kept    [][]byte
	born    = time.Now()
)

//go:wasmexport count
func count() int32 {
	counter++
	return counter
}

//go:wasmexport random
func random() { fmt.Print(rand.Text()) }

//go:wasmexport now
func now() int64 { return time.Now().UnixNano() }

//go:wasmexport age
func age() int64 { return int64(time.Since(born)) }

//go:wasmexport sleep
func sleep(d int64) { time.Sleep(time.Duration(d)) }

//go:wasmexport spin
func spin() {
	for {
		counter++
	}
}

//go:wasmexport eat
func eat(mebibytes int32) int32 {
	for range mebibytes {
		b := make([]byte, 1<<20)
		for i := 0; i < len(b); i += 512 {
			if b[i] != 0 {
				return -1
			}
			b[i] = 1
		}
		kept = append(kept, b)
	}
	return int32(len(kept))
}

//go:wasmexport gulp
func gulp(size int64) { kept = append(kept, make([]byte, size)) }

//go:wasmexport crash
func crash() { panic("the kiln cracked") }

//go:wasmexport shut
func shut() { os.Stdout.Close() }

//go:wasmexport digest
func digest() {
	text, _ := io.ReadAll(os.Stdin)
	os.Stdout.Write(words.Digest(string(text)))
}

func main() {}
