//go:build !linux

package gateway

import "net"

// hungUp cannot see past unread data here. The call learns of it at its next read or write.
func hungUp(net.Conn) bool { return false }
