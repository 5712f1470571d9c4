package cache_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/kilnhost/kiln/runtime/internal/cache"
)

func TestTheLeastRecentlyUsedEntriesGoAndNothingElse(t *testing.T) {
	root := t.TempDir()
	c, err := cache.Open(root, 3500)
	if err := errors.Join(err, os.WriteFile(filepath.Join(root, "notes"), make([]byte, 9000), 0o600)); err != nil {
		t.Fatal(err)
	}
	for i := range 6 {
		dir, err := c.Add(cache.Key("code", i), func(dir string) error { return cache.Write(dir, "file", make([]byte, 1000)) })
		if err := errors.Join(err, os.Chtimes(dir, time.Time{}, time.Unix(int64(i+1), 0))); err != nil {
			t.Fatal(err)
		}
		c.Find(cache.Key("code", 0))
	}
	for i, want := range []bool{true, false, false, false, true, true} {
		if _, found := c.Find(cache.Key("code", i)); found != want {
			t.Errorf("entry %d: found is %v", i, found)
		}
	}
	if _, err := os.Stat(filepath.Join(root, "notes")); err != nil {
		t.Error(err)
	}
}

func TestAnEntryAppearsWholeAndOnce(t *testing.T) {
	root, key := t.TempDir(), cache.Key("code")
	c, err := cache.Open(root, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.Add(key, func(dir string) error { return errors.Join(cache.Write(dir, "file", "half"), os.ErrClosed) }); err == nil {
		t.Error("a failed fill was added")
	}
	dir, err := c.Add(key, func(dir string) error {
		_, err := c.Add(key, func(dir string) error { return cache.Write(dir, "file", "first") })
		return errors.Join(err, cache.Write(dir, "file", "second"))
	})
	var got string
	if err := errors.Join(err, cache.Read(dir, "file", &got)); err != nil || got != "first" {
		t.Errorf("got %q, %v", got, err)
	}
	if left, _ := os.ReadDir(root); len(left) != 1 {
		t.Errorf("the cache holds %v", left)
	}
}
