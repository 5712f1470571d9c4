// Invariant: scanRequest and scanRegion have the layout of the kernel's pm_scan_arg and
// page_region, and the kernel writes only into the scanner, which is on the heap and so does not move.

package memory

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// From linux/fs.h, since Linux 6.7.
const (
	pagemapScan = 0xc0606610 // _IOWR('f', 16, struct pm_scan_arg)

	pageIsFile    = 1 << 2
	pageIsPresent = 1 << 3
	pageIsSwapped = 1 << 4
	pageIsZero    = 1 << 5 // the kernel's shared page of zeros
)

type scanRequest struct {
	size, flags, start, end, walkEnd, regions, regionsLen, maxPages uint64
	inverted, all, anyOf, returned                                  uint64
}

type scanRegion struct{ start, end, _ uint64 }

// scanner asks the kernel which pages of a private mapping have been written.
type scanner struct {
	pagemap uintptr
	request scanRequest
	regions [128]scanRegion
}

// newScanner is not inlined, so that its result cannot end up on a stack.
//
//go:noinline
func newScanner(pagemap *os.File) *scanner { return &scanner{pagemap: pagemap.Fd()} }

// private calls visit with the offsets of each run of pages in b that have their own copy.
func (s *scanner) private(b []byte, visit func(start, end int)) error {
	base := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b))))
	for at, end := base, base+uint64(len(b)); at < end; {
		s.request = scanRequest{
			size: uint64(unsafe.Sizeof(s.request)), start: at, end: end,
			regions: uint64(uintptr(unsafe.Pointer(&s.regions))), regionsLen: uint64(len(s.regions)),
			inverted: pageIsFile | pageIsZero, all: pageIsFile | pageIsZero,
			anyOf: pageIsPresent | pageIsSwapped, returned: pageIsPresent,
		}
		n, _, errno := unix.Syscall(unix.SYS_IOCTL, s.pagemap, pagemapScan, uintptr(unsafe.Pointer(&s.request)))
		runtime.KeepAlive(s)
		if errno == unix.EINTR {
			continue
		} else if errno != 0 {
			return os.NewSyscallError("PAGEMAP_SCAN", errno)
		}
		for _, region := range s.regions[:n] {
			visit(int(region.start-base), int(region.end-base))
		}
		at = s.request.walkEnd
	}
	return nil
}

// pageFaults counts the faults of all the process's threads. A page becomes private only by one.
func pageFaults() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)     // It fails only for another argument.
	return int64(usage.Minflt) + int64(usage.Majflt) //nolint:unconvert // They have 32 bits on some processors.
}

// openPagemap returns nil unless a trial scan finds exactly the page that was written, and its fault is counted.
func openPagemap() *os.File {
	page := os.Getpagesize()
	trial, err := reserve(3*page, nil, 0)
	if err != nil {
		return nil
	}
	defer unmap(trial) //nolint:errcheck // It was just mapped.
	pagemap, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return nil
	}
	before := pageFaults()
	trial[page] = 1
	counted := pageFaults() != before
	found := false
	err = newScanner(pagemap).private(trial, func(start, end int) { found = start == page && end == 2*page })
	if err != nil || !found || !counted {
		_ = pagemap.Close()
		return nil
	}
	return pagemap
}
