package hosttest

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Releasing returns the name of the release whose fixtures are to be recorded, which is empty in an ordinary run.
func Releasing() string { return os.Getenv("RELEASE") }

// KeepReleased records a value in testdata/released, for every later release to read. It replaces nothing.
func KeepReleased(t testing.TB, name string, value any) {
	t.Helper()
	folder := filepath.Join("testdata", "released", Releasing())
	Must(0, os.MkdirAll(folder, 0o777))
	file, err := os.OpenFile(filepath.Join(folder, name+".json.gz"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		t.Fatal(err)
	}
	packer := Must(gzip.NewWriterLevel(file, gzip.BestCompression))
	Must(0, errors.Join(json.NewEncoder(packer).Encode(value), packer.Close(), file.Close()))
}

// EachReleased runs test as a subtest for each release's values whose names match a pattern.
func EachReleased[T any](t *testing.T, pattern string, test func(*testing.T, *T)) {
	paths := Must(filepath.Glob(filepath.Join("testdata", "released", "*", pattern+".json.gz")))
	if len(paths) == 0 && Releasing() == "" {
		t.Fatal("there are no fixtures named", pattern)
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) {
			file := Must(os.Open(path))
			defer file.Close()
			var value T
			decoder := json.NewDecoder(Must(gzip.NewReader(file)))
			decoder.UseNumber()
			Must(0, decoder.Decode(&value))
			test(t, &value)
		})
	}
}
