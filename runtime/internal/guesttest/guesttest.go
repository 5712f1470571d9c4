// Package guesttest builds the guests that the runtime's tests run.
package guesttest

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// WAT assembles a module, without validating it. It skips the test if wat2wasm is missing, unless
// CI is "true".
func WAT(t testing.TB, text string) []byte {
	t.Helper()
	if _, err := exec.LookPath("wat2wasm"); err != nil {
		const reason = "wat2wasm is not installed; it is in the wabt package"
		if os.Getenv("CI") == "true" {
			t.Fatal(reason)
		}
		t.Skip(reason)
	}
	// Features are named, since with --enable-all a newer wabt also changes how plain modules are encoded.
	cmd := exec.CommandContext(t.Context(), "wat2wasm", "--enable-exceptions", "--enable-threads", "--enable-tail-call", "--enable-memory64",
		"--enable-multi-memory", "--enable-extended-const", "--enable-relaxed-simd", "--enable-gc", "--no-check", "--debug-names", "--output=-", "-")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), &stderr
	wasm, err := cmd.Output()
	if err != nil {
		t.Fatalf("wat2wasm: %v\n%s", err, &stderr)
	}
	return wasm
}
