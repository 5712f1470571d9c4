package memory

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

const imageSize, limit = 4 << 20, 8 << 20

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// saved returns an image that is part data and part holes, and its contents.
func saved(t *testing.T, s *Space) (*Image, []byte) {
	t.Helper()
	l := open(t, s, nil)
	l.Grow(imageSize)
	for at := 5; at < imageSize/2; at += 3 * s.pageSize {
		l.Bytes()[at] = byte(at>>12) | 1
	}
	path := filepath.Join(t.TempDir(), "image")
	must(t, l.Save(path))
	image, err := s.Open(path, imageSize)
	must(t, err)
	t.Cleanup(func() { must(t, image.Close()) })
	return image, l.Bytes()
}

func open(t *testing.T, s *Space, image *Image) *Linear {
	t.Helper()
	l, err := s.New(image, limit)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	return l
}

func scanning(t *testing.T) *Space {
	t.Helper()
	s := NewSpace(false)
	t.Cleanup(func() { must(t, s.Close()) })
	if !s.FindsDirtyPages() {
		t.Skip("this system has no PAGEMAP_SCAN, which came with Linux 6.7")
	}
	return s
}

func TestResetLeavesNoTrace(t *testing.T) {
	for name, space := range map[string]func(*testing.T) *Space{
		"scanned": scanning,
		"heap":    func(*testing.T) *Space { return NewSpace(true) },
		"mapped": func(t *testing.T) *Space {
			s := NewSpace(false)
			must(t, s.Close())
			s.pagemap = nil
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := space(t)
			image, want := saved(t, s)
			l, neighbour := open(t, s, image), open(t, s, image)
			random, zeros := rand.New(rand.NewPCG(1, 2)), make([]byte, limit)
			for call := range 3 * keepFor {
				if call%40 < 3 {
					l.Grow(limit - random.IntN(32)<<16)
				}
				if b := l.Bytes(); !bytes.Equal(b[:imageSize], want) || !bytes.Equal(b[imageSize:], zeros[:len(b)-imageSize]) {
					t.Fatalf("call %d found what another left", call)
				}
				// Every other page makes more runs than one scan returns.
				stride := []int{2, 2, 7, 300}[min(call%40, 3)] * s.pageSize
				for at := random.IntN(stride); at < len(l.Bytes()); at += stride {
					l.Bytes()[at] ^= 0x80
				}
				must(t, l.Reset())
				if len(l.Bytes()) != imageSize {
					t.Fatalf("the size is %d", len(l.Bytes()))
				}
			}
			if !bytes.Equal(neighbour.Bytes(), want) {
				t.Error("another memory changed")
			}
		})
	}
}

// Most of these calls write to pages that are private already, and so have no fault. The others run on
// another thread than their reset, or write to a page that is past the size of the calls before them.
func TestAResetThatSkipsTheScanMissesNoPage(t *testing.T) {
	s := scanning(t)
	image, want := saved(t, s)
	l, random := open(t, s, image), rand.New(rand.NewPCG(3, 4))
	skipped := 0
	for call := range 40 * keepFor {
		pages := []int{3, 700}
		if call%11 == 0 {
			pages = append(pages, random.IntN(imageSize/s.pageSize))
		}
		if call%5 == 0 {
			l.Grow(imageSize + 1<<16)
			if pages = append(pages, imageSize/s.pageSize); l.Bytes()[imageSize] != 0 {
				t.Fatalf("call %d grew into what another left", call)
			}
		}
		var writer sync.WaitGroup
		writer.Go(func() {
			for _, page := range pages {
				l.Bytes()[page*s.pageSize] ^= 0x80
			}
		})
		runtime.LockOSThread()
		writer.Wait()
		runtime.UnlockOSThread()
		if l.faults == pageFaults() {
			skipped++
		}
		if must(t, l.Reset()); !bytes.Equal(l.Bytes(), want) {
			t.Fatalf("call %d left a trace", call)
		}
	}
	if skipped == 0 {
		t.Error("every reset scanned")
	}
}

func TestPagesAreKeptWhileUsedAndReleasedAfter(t *testing.T) {
	s := scanning(t)
	image, _ := saved(t, s)
	l := open(t, s, image)
	private := func() (size int) {
		must(t, l.scanner.private(l.buffer, func(start, end int) { size += end - start }))
		return size
	}
	for range 2 * keepFor {
		l.Grow(limit)
		for at := 0; at < limit; at += s.pageSize {
			l.Bytes()[at] = 1
		}
		must(t, l.Reset())
		if got := private(); got != limit {
			t.Fatalf("%d bytes are kept of %d in use", got, limit)
		}
	}
	for range 2 * keepFor {
		l.Bytes()[s.pageSize] = 1
		must(t, l.Reset())
	}
	if got := private(); got != s.pageSize || l.Held() != imageSize {
		t.Errorf("%d bytes are kept and %d held, with one page in use", got, l.Held())
	}
}
