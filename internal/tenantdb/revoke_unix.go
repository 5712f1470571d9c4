//go:build unix

// Invariant: the memory is a mapping of its own, outside Go's heap, and is still mapped. Only one goroutine uses it,
// which has called debug.SetPanicOnFault. Afterwards it is unmapped without being used again.

package tenantdb

import "golang.org/x/sys/unix"

// revoke makes every access to the memory fault.
func revoke(memory []byte) error { return unix.Mprotect(memory, unix.PROT_NONE) }
