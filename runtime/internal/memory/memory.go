// Package memory holds guests' linear memories, and puts them back to a snapshot between calls.
package memory

import (
	"bytes"
	"os"
)

// A restored page stays private to its instance, and costs every later reset a comparison.
// Releasing it costs a fault if a call needs it again, which is about as much as keepFor
// comparisons, so that is how many resets an unused page is kept for.
const keepFor = 32

// Space makes memories and images in the best way that the system allows. It is safe for
// concurrent use.
type Space struct {
	pageSize int
	mapped   bool
	pagemap  *os.File // nil where the kernel cannot list written pages
}

// NewSpace returns a Space. A portable one uses only the Go heap, as it does on every system but
// Linux, and its resets compare the whole memory.
func NewSpace(portable bool) *Space {
	s := &Space{pageSize: os.Getpagesize(), mapped: canMap && !portable}
	if s.mapped {
		s.pagemap = openPagemap()
	}
	return s
}

// FindsDirtyPages reports whether a reset looks only at the pages that were written.
func (s *Space) FindsDirtyPages() bool { return s.pagemap != nil }

// Close must come after the last reset.
func (s *Space) Close() error {
	if s.pagemap == nil {
		return nil
	}
	return s.pagemap.Close()
}

// Linear is one instance's memory. Every byte of buffer past size is zero.
type Linear struct {
	space  *Space
	image  []byte // what a reset goes back to
	buffer []byte // if mapped, the whole reservation; otherwise it moves as it grows
	size   int
	limit  int

	held    int     // the largest size since pages past the image were last released
	recent  int     // the largest size in the current run of keepFor resets
	resets  int     // in that run
	unused  []uint8 // by page, how many resets in a row found it private but unchanged
	scanner *scanner
	// private has every page with a copy of its own, as of when the process had had so many faults.
	private []run
	faults  int64
	zeros   []byte // one page
}

// run is the pages between two offsets.
type run struct{ start, end int }

// New returns a memory that holds the image, or nothing if that is nil, and can grow to limit bytes.
func (s *Space) New(image *Image, limit int) (*Linear, error) {
	if image == nil {
		image = &Image{}
	}
	size := len(image.bytes)
	l := &Linear{space: s, image: image.bytes, size: size, held: size, faults: -1, limit: limit, zeros: make([]byte, s.pageSize)}
	if !s.mapped {
		l.buffer = append(make([]byte, 0, size), image.bytes...)
		return l, nil
	}
	var err error
	if l.buffer, err = reserve(max(limit, size, s.pageSize), image.file, size); err != nil {
		return nil, err
	}
	if s.pagemap != nil {
		l.scanner = newScanner(s.pagemap)
	}
	return l, nil
}

// Bytes returns the memory at its present size. It is never nil.
func (l *Linear) Bytes() []byte { return l.buffer[:l.size:l.size] }

// Held returns the most bytes that the memory can be occupying.
func (l *Linear) Held() int { return l.held }

// Grow extends the memory with zeros to size bytes, which must be within its limit.
func (l *Linear) Grow(size int) {
	if size > len(l.buffer) {
		// The spare quarter keeps the cost of growing a page at a time linear.
		moved := make([]byte, min(size+size/4, l.limit))
		copy(moved, l.Bytes())
		l.buffer = moved
	}
	l.size, l.held = size, max(l.held, size)
}

// Reset gives the memory the size and contents of its image. After an error it must be closed.
func (l *Linear) Reset() error {
	var err error
	if l.scanner == nil {
		for at := 0; at < l.size; at += l.space.pageSize {
			l.restore(at)
		}
	} else {
		err = l.restorePrivate()
	}
	l.recent, l.size = max(l.recent, l.size), len(l.image)
	if l.resets++; l.resets == keepFor && err == nil {
		err = l.shed()
	}
	return err
}

// restorePrivate asks the kernel for the private pages, which costs as much as restoring them, unless the
// process has had no page fault since it last asked.
func (l *Linear) restorePrivate() error {
	if faults := pageFaults(); faults != l.faults {
		l.faults, l.private = faults, l.private[:0]
		if missing := l.held/l.space.pageSize - len(l.unused); missing > 0 {
			l.unused = append(l.unused, make([]uint8, missing)...)
		}
		if err := l.scanner.private(l.buffer[:l.held], func(start, end int) { l.private = append(l.private, run{start, end}) }); err != nil {
			return err
		}
	}
	for _, r := range l.private {
		if err := l.restoreRun(r.start, min(r.end, l.size)); err != nil {
			return err
		}
	}
	return nil
}

// restore puts back the page at the given offset, and reports whether it had changed.
func (l *Linear) restore(at int) bool {
	page, want := l.buffer[at:at+l.space.pageSize], l.zeros
	if at < len(l.image) {
		want = l.image[at : at+l.space.pageSize]
	}
	if bytes.Equal(page, want) {
		return false
	}
	if at < len(l.image) {
		copy(page, want)
	} else {
		clear(page)
	}
	return true
}

// restoreRun restores a run of private pages, and releases those that calls have stopped using.
func (l *Linear) restoreRun(start, end int) error {
	stale := start // the pages from here to at are to be released
	for at := start; at < end; at += l.space.pageSize {
		unused := &l.unused[at/l.space.pageSize]
		if *unused++; l.restore(at) {
			*unused = 0
		}
		if *unused == keepFor {
			*unused = 0
			continue
		}
		if err := l.release(stale, at); err != nil {
			return err
		}
		stale = at + l.space.pageSize
	}
	return l.release(stale, end)
}

// release gives up the pages from start to end, if there are any.
func (l *Linear) release(start, end int) error {
	if start >= end {
		return nil
	}
	l.faults = -1
	return release(l.buffer[start:end])
}

// shed gives up the part of the memory that no recent call grew into.
func (l *Linear) shed() error {
	keep, held := l.recent, l.held
	l.held, l.recent, l.resets = keep, 0, 0
	if l.space.mapped {
		return l.release(keep, held)
	}
	if keep < held {
		l.buffer = append(make([]byte, 0, keep), l.buffer[:keep]...)
	}
	return nil
}

// Close frees the memory. No slice of it may be used afterwards.
func (l *Linear) Close() error {
	buffer := l.buffer
	l.buffer, l.size = nil, 0
	if !l.space.mapped || buffer == nil {
		return nil
	}
	return unmap(buffer)
}
