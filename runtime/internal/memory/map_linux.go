// Invariant: every slice passed to release or unmap lies in a mapping that reserve or view made,
// starts on a page boundary, and is not in use by a running guest.

package memory

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const canMap = true

// reserve maps limit bytes of zeros, and over the first size of them a private copy of file.
// Neither occupies memory until it is written.
func reserve(limit int, file *os.File, size int) ([]byte, error) {
	const access, flags = unix.PROT_READ | unix.PROT_WRITE, unix.MAP_PRIVATE | unix.MAP_NORESERVE
	b, err := unix.Mmap(-1, 0, limit, access, flags|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, fmt.Errorf("reserve %d bytes for a guest's memory: %w", limit, err)
	}
	// With huge pages one written byte would cost 2 MiB to hold and to reset. A kernel that has
	// none refuses the advice.
	_ = unix.Madvise(b, unix.MADV_NOHUGEPAGE)
	if size > 0 {
		start := unsafe.Pointer(&b[0])
		if _, err := unix.MmapPtr(int(file.Fd()), 0, start, uintptr(size), access, flags|unix.MAP_FIXED); err != nil {
			return nil, errors.Join(fmt.Errorf("map a snapshot: %w", err), unix.Munmap(b))
		}
	}
	return b, nil
}

// view maps a file for reading.
func view(file *os.File, size int) ([]byte, error) {
	b, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	return b, os.NewSyscallError("mmap", err)
}

// release drops the private copies of pages, so that they read as the file, or as zeros, again.
func release(pages []byte) error {
	return os.NewSyscallError("madvise", unix.Madvise(pages, unix.MADV_DONTNEED))
}

func unmap(b []byte) error { return os.NewSyscallError("munmap", unix.Munmap(b)) }

// MaxMemories returns how many memories the process can hold at once. Each takes two mappings,
// and half of vm.max_map_count is left for code, snapshots and the Go runtime.
func MaxMemories() int {
	text, _ := os.ReadFile("/proc/sys/vm/max_map_count")
	n, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		n = 65530 // the kernel's default
	}
	return n / 4
}
