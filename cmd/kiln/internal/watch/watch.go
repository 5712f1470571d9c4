// Package watch notices when a plugin's sources change.
package watch

import (
	"context"
	"crypto/sha256"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// interval is also how long a folder must be still, so that one save of several files is one change.
const interval = 30 * time.Millisecond

// Folder compares contents, so a build that rewrites a file as it was changes nothing.
type Folder struct {
	Files fs.FS
	// Skip, if set, names files that the build writes.
	Skip func(name string) bool

	known map[string]file
}

type file struct {
	modified time.Time
	size     int64
	digest   [sha256.Size]byte
}

// ignored names what tools and editors keep beside the sources.
func ignored(name string) bool {
	base := path.Base(name)
	return name != "." && (strings.HasPrefix(base, ".") || strings.HasSuffix(base, "~") || strings.HasSuffix(base, ".swp") ||
		slices.Contains([]string{"node_modules", "target"}, base))
}

// Scan reports whether anything differs from the scan before.
func (f *Folder) Scan() (changed bool) {
	now := map[string]file{}
	// A file that cannot be read counts as absent, and the build says what is wrong with it.
	_ = fs.WalkDir(f.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		skipped := err != nil || ignored(name) || f.Skip != nil && f.Skip(name)
		if skipped && entry != nil && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := fs.Stat(f.Files, name)
		if skipped || err != nil || !info.Mode().IsRegular() {
			return nil
		}
		found := f.known[name]
		if !found.modified.Equal(info.ModTime()) || found.size != info.Size() {
			content, _ := fs.ReadFile(f.Files, name)
			found = file{info.ModTime(), info.Size(), sha256.Sum256(content)}
		}
		now[name] = found
		return nil
	})
	changed = !maps.EqualFunc(now, f.known, func(a, b file) bool { return a.digest == b.digest })
	f.known = now
	return changed
}

// Wait returns once the folder has changed and is still again, or ctx has ended.
func (f *Folder) Wait(ctx context.Context) {
	for changed := false; ctx.Err() == nil; {
		began := time.Now()
		if f.Scan() {
			changed = true
		} else if changed {
			return
		}
		// A large folder is looked at less often.
		select {
		case <-time.After(max(interval, 5*time.Since(began))):
		case <-ctx.Done():
		}
	}
}
