// Package cache keeps directories of derived files on disk, within a size.
//
// An entry appears and disappears by one rename and never changes in between, so processes can
// share a cache without locks. Any entry can vanish at any time: users must be able to build it again.
package cache

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	temporary = "tmp-"
	// abandonedAfter is the age at which a temporary directory is taken for a dead process's.
	abandonedAfter = 6 * time.Hour
)

// ours matches the names that a cache makes. Nothing else in its directory is ever removed.
var ours = regexp.MustCompile(`^([a-z]+-[0-9a-f]{64}|tmp-[A-Z2-7]{26})$`)

// Cache is a directory of entries.
type Cache struct {
	dir  string
	size int64

	mu        sync.Mutex
	untilTrim int64 // bytes that may be added before the directory is measured again
}

// Open makes the directory if it is missing.
func Open(dir string, size int64) (*Cache, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return &Cache{dir: dir, size: size}, os.MkdirAll(dir, 0o700)
}

// Key names the entry of a kind that is derived from the given inputs.
func Key(kind string, inputs ...any) string {
	h := sha256.New()
	for _, input := range inputs {
		_, _ = fmt.Fprintf(h, "%#v\n", input)
	}
	return fmt.Sprintf("%s-%x", kind, h.Sum(nil))
}

// Find returns an entry's directory, if it exists, and marks it as used.
func (c *Cache) Find(key string) (dir string, found bool) {
	dir = filepath.Join(c.dir, key)
	now := time.Now()
	return dir, !errors.Is(os.Chtimes(dir, now, now), fs.ErrNotExist)
}

// Add makes an entry from what fill writes, and returns its directory. If another process adds the
// same entry first, that one stays.
func (c *Cache) Add(key string, fill func(dir string) error) (string, error) {
	draft, dir := filepath.Join(c.dir, temporary+rand.Text()), filepath.Join(c.dir, key)
	if err := os.MkdirAll(draft, 0o700); err != nil {
		return "", err
	}
	defer os.RemoveAll(draft) // If this fails, a later trim tries again.
	if err := fill(draft); err != nil {
		return "", err
	}
	size := Size(draft)
	if err := os.Rename(draft, dir); err != nil {
		if _, found := c.Find(key); !found {
			return "", err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.untilTrim -= size; c.untilTrim < 0 {
		c.untilTrim = c.size / 16
		c.trim(key, c.size-c.untilTrim)
	}
	return dir, nil
}

// Remove deletes an entry, as far as it can.
func (c *Cache) Remove(key string) {
	doomed := filepath.Join(c.dir, temporary+rand.Text())
	if os.Rename(filepath.Join(c.dir, key), doomed) == nil {
		_ = os.RemoveAll(doomed)
	}
}

// trim removes the least recently used entries, other than spare, until the rest fit in size.
func (c *Cache) trim(spare string, size int64) {
	listing, _ := os.ReadDir(c.dir)
	var entries []fs.FileInfo
	for _, item := range listing {
		info, err := item.Info()
		switch {
		case err != nil || !ours.MatchString(item.Name()):
		case !strings.HasPrefix(item.Name(), temporary):
			entries = append(entries, info)
		case time.Since(info.ModTime()) > abandonedAfter:
			c.Remove(item.Name())
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries {
		if size -= Size(filepath.Join(c.dir, entry.Name())); size < 0 && entry.Name() != spare {
			c.Remove(entry.Name())
		}
	}
}

// Size returns how many bytes the files of an entry have.
func Size(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return nil
	})
	return size
}

// Write stores a value in a new file, durably, so that a crash cannot leave an entry half empty.
func Write(dir, name string, value any) error {
	f, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(f).Encode(value), f.Sync(), f.Close())
}

// Read loads what Write stored.
func Read(dir, name string, value any) error {
	f, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	return errors.Join(gob.NewDecoder(f).Decode(value), f.Close())
}
