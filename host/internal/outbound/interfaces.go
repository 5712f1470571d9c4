package outbound

import (
	"errors"
	"net"
	"net/netip"
)

var errNoInterfaces = errors.New("the host cannot list its own addresses")

// ownNetworks returns the networks on this machine's interfaces. They are read for each connection, since they change.
func ownNetworks() ([]netip.Prefix, error) {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return nil, errors.Join(errNoInterfaces, err)
	}
	var own []netip.Prefix
	for _, address := range addresses {
		if network, err := netip.ParsePrefix(address.String()); err == nil {
			own = append(own, network.Masked())
		}
	}
	return own, nil
}
