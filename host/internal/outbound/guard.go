package outbound

import (
	"net/netip"
	"slices"
)

func networks(cidrs ...string) (parsed []netip.Prefix) {
	for _, cidr := range cidrs {
		parsed = append(parsed, netip.MustParsePrefix(cidr))
	}
	return parsed
}

var (
	// special has what is not reachable across the internet, or is reached through a tunnel that hides the
	// real destination. All of IPv6 outside globalUnicast is special too.
	special = networks(
		"0.0.0.0/8", "127.0.0.0/8", // this machine
		"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", // private, and carriers' NAT
		"169.254.0.0/16", "168.63.129.16/32", // link-local, and Azure's platform address
		"192.0.0.0/24", "192.88.99.0/24", "198.18.0.0/15", // protocols, 6to4 relays, benchmarks
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
		"224.0.0.0/4", "240.0.0.0/4", // multicast, reserved and broadcast
		"2001::/23", "2002::/16", // protocols, with Teredo; 6to4
	)
	globalUnicast = netip.MustParsePrefix("2000::/3")
	nat64         = netip.MustParsePrefix("64:ff9b::/96")
)

// Permitted reports whether a guest's request may be sent to an address: a public one outside the host's own networks,
// or one in those that the operator has exempted. An IPv4 address inside an IPv6 one is judged as itself.
func Permitted(address netip.Addr, own, exempt []netip.Prefix) bool {
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	isIn := func(networks []netip.Prefix) bool {
		return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
	}
	public := (address.Is4() || globalUnicast.Contains(address)) && !isIn(special)
	return isIn(exempt) || public && !isIn(own)
}
