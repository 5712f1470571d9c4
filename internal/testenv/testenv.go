// Package testenv gives tests the real servers and programs that they need.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// Root returns the folder of Kiln's go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the working directory: run the tests from inside the repository")
	return ""
}

// Need returns the path of a program from PATH, the repository's .tools or Debian's server folders.
// Without it the test is skipped, or fails if CI is "true".
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := Find(Root(t), program)
	if err != nil {
		missing(t, err.Error())
	}
	return path
}

// Find is [Need] outside a test, for the repository at root.
func Find(root, program string) (string, error) {
	candidates := []string{program}
	for _, pattern := range []string{filepath.Join(root, ".tools", "*", "bin"), filepath.Join(root, ".tools", "*", "node_modules", ".bin"), "/usr/lib/postgresql/*/bin", "/usr/sbin"} {
		found, _ := filepath.Glob(filepath.Join(pattern, program))
		slices.Reverse(found) // The newest version first.
		candidates = append(candidates, found...)
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed: put it on PATH or under .tools/NAME/bin", program)
}

func missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Stores runs test as a subtest for each kind of store, with the URL of an empty one.
func Stores(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("memory", func(t *testing.T) { test(t, "memory:") })
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// DurableStores is [Stores] without the one in memory, for a test that opens its store twice.
func DurableStores(t *testing.T, test func(t *testing.T, url string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns the URL of a new SQLite store in a file.
func SQLite(t testing.TB) string { return "sqlite:" + filepath.Join(t.TempDir(), "kiln.db") }
