package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kilnhost/kiln/internal/testenv"
)

// greeters names the file of each language's template that has its greeting.
var greeters = [][2]string{{"go", "main.go"}, {"ts", "src/index.ts"}, {"rust", "src/lib.rs"}, {"c", "main.c"}}

func languagesRow() row {
	return row{name: "languages", work: "the plugin that `kiln new` writes, which counts visits in KV, on a store in memory", gauge: languages}
}

func languages(f *fixture) (amounts []amount, err error) {
	edits, calls, chosen := 5, 2000, greeters
	if f.quick {
		edits, calls, chosen = 1, 1, greeters[1:2]
	}
	// The templates' build scripts take their compilers from these variables.
	for variable, program := range map[string]string{"CARGO": "wasm-cargo", "CLANG": "wasm-clang"} {
		root, _ := filepath.Abs("..")
		if path, err := testenv.Find(root, program); err == nil {
			_ = os.Setenv(variable, path) // The name is valid.
		}
	}
	live := map[string]float64{}
	for _, greeter := range chosen {
		language := greeter[0]
		h, err := startHost(f, "--store", "memory:")
		if err != nil {
			return nil, err
		}
		base, err := h.url(tenant{name: "default"})
		atRest, memoryErr := h.memory("VmRSS")
		if err = errors.Join(err, memoryErr, h.run(io.Discard, "new", "app", "--lang", language)); err != nil {
			return nil, err
		}
		began := time.Now()
		if err := h.run(io.Discard, "deploy", "app"); err != nil {
			return nil, err
		}
		first := time.Since(began)
		var callTimes, editTimes []float64
		for range calls {
			began := time.Now()
			if err := expectText(f.ctx, base, "Hello from"); err != nil {
				return nil, err
			}
			callTimes = append(callTimes, time.Since(began).Seconds())
		}
		loaded, err := h.memory("VmRSS")
		for i := 0; i < edits && err == nil; i++ {
			var took time.Duration
			took, err = editGreeting(h, filepath.Join(h.folder, "app", greeter[1]), base)
			editTimes = append(editTimes, took.Seconds())
		}
		if err = errors.Join(err, h.stop()); err != nil {
			return nil, fmt.Errorf("%s: %w", language, err)
		}
		live[language] = percentile(editTimes, 50)
		amounts = append(amounts,
			amount{Of: language + ": a request", Value: 1e6 * percentile(callTimes, 50), Unit: "µs"},
			amount{Of: language + ": the first deploy to a new host", Value: first.Seconds(), Unit: "s"},
			amount{Of: language + ": from an edit until it serves", Value: live[language], Unit: "s"},
			amount{Of: language + ": the host's growth", Value: float64(loaded-atRest) / mebibyte, Unit: "MiB"})
	}
	if !f.quick {
		amounts = append(amounts, amount{Of: "a TypeScript edit beside a Go edit", Value: live["ts"] / live["go"], Unit: "times", Below: 0.1})
	}
	return amounts, nil
}

// editGreeting returns the time from saving a change until a request shows it.
func editGreeting(h *host, path, url string) (time.Duration, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	greeting := fmt.Sprint("Hello from ", began.UnixNano())
	err = errors.Join(os.WriteFile(path, []byte(strings.Replace(string(source), "Hello from", greeting, 1)), 0o600), h.run(io.Discard, "deploy", "app"))
	if err == nil {
		err = expectText(h.fixture.ctx, url, greeting)
	}
	return time.Since(began), err
}
