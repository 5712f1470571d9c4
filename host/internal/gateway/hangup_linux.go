package gateway

// The descriptor is used only inside Control, which keeps it open, and poll consumes nothing.

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

func hungUp(conn net.Conn) (gone bool) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return true
	}
	err = raw.Control(func(fd uintptr) {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
		gone = err == nil && ready > 0
	})
	return gone || err != nil
}
