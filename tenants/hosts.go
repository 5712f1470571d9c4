package tenants

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/kilnhost/kiln/primitives/fault"
)

// destination is a parsed entry of an allow_hosts. An empty port is any.
type destination struct{ host, port string }

func destinationOf(text string) destination {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), ""
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return destination{address.String(), port}
	}
	return destination{strings.ToLower(strings.TrimSuffix(host, ".")), port}
}

// CheckAllowHosts refuses an entry that is not a name, an IP address, "*.example.com" or "*", each with
// an optional port. Field names the list in the error.
func CheckAllowHosts(field string, entries []string) error {
	for _, entry := range entries {
		d := destinationOf(entry)
		_, notAddress := netip.ParseAddr(d.host)
		port, _ := strconv.ParseUint(d.port, 10, 16)
		goodHost := d.host == "*" || notAddress == nil || len(d.host) <= 253 && hostName.MatchString(strings.TrimPrefix(d.host, "*."))
		if !goodHost || d.port != "" && (port == 0 || strconv.FormatUint(port, 10) != d.port) {
			return fault.New(fault.Invalid, `%s has %.80q; write a host with no scheme or path, as in "api.example.com", "api.example.com:8443", "*.example.com" or "*"`, field, entry)
		}
	}
	return nil
}

// HostAllowed reports whether the entries of an allow_hosts cover a host, which may have a port. Given
// another entry as the host, it reports whether one of them covers all that that entry does.
func HostAllowed(entries []string, host string) bool {
	wanted := destinationOf(host)
	_, notAddress := netip.ParseAddr(wanted.host)
	return slices.ContainsFunc(entries, func(entry string) bool {
		d := destinationOf(entry)
		below := strings.HasPrefix(d.host, "*.") && notAddress != nil && strings.HasSuffix(wanted.host, d.host[1:])
		return (d.port == "" || d.port == wanted.port) && (d.host == "*" || d.host == wanted.host || below)
	})
}
