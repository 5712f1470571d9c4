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
	cmd := exec.CommandContext(t.Context(), "wat2wasm", "--enable-all", "--no-check", "--debug-names", "--output=-", "-")
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), &stderr
	wasm, err := cmd.Output()
	if err != nil {
		t.Fatalf("wat2wasm: %v\n%s", err, &stderr)
	}
	return wasm
}
