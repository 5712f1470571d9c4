// A reactor with an export for each thing that a handler can do, well or badly.
package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"time"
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

// digest runs a good deal of library code on stdin.
//
//go:wasmexport digest
func digest() {
	text, _ := io.ReadAll(os.Stdin)
	words := regexp.MustCompile(`\pL+`).FindAllString(string(text), -1)
	slices.Sort(words)
	counts := map[string]float64{}
	for i, word := range words {
		counts[word] += 1 / float64(i+1)
	}
	json.NewEncoder(os.Stdout).Encode(counts)
}

func main() {}
