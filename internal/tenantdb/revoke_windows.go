// Invariant: the memory is a reservation of its own, outside Go's heap, and is still reserved. Only one goroutine uses
// it, which has called debug.SetPanicOnFault. Afterwards it is freed without being used again.

package tenantdb

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// revoke makes every access to the memory fault. Windows protects one committed region at a time.
func revoke(memory []byte) error {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	end := address + uintptr(len(memory))
	for address < end {
		var region windows.MemoryBasicInformation
		if err := windows.VirtualQuery(address, &region, unsafe.Sizeof(region)); err != nil {
			return err
		}
		size := min(region.RegionSize, end-address)
		if region.State == windows.MEM_COMMIT {
			var before uint32
			if err := windows.VirtualProtect(address, size, windows.PAGE_NOACCESS, &before); err != nil {
				return err
			}
		}
		address += size
	}
	return nil
}
