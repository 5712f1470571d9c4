package outbound

import (
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/primitives/fault"
)

// These tests call pure functions, and open no connection.

func TestOnlyPublicAddressesArePermitted(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.0.0.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
			2606:4700::1 2001:200::1 ::ffff:11.0.0.1 64:ff9b::b00:1`,
		false: `0.0.0.0 0.1.2.3 127.0.0.1 127.255.255.254 10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1 169.254.169.254 168.63.129.16
			100.64.0.0 100.100.100.200 192.0.0.192 198.19.0.1 192.0.2.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 fe80::1 fe80::1%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 100::1 2001:db8::1 2001:db8::1%eth0
			::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::7f00:1 64:ff9b::a9fe:a9fe 64:ff9b:1::b00:1
			2002:7f00:1:: 2001:0:1::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if Permitted(netip.MustParseAddr(address), nil, nil) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
	if Permitted(netip.Addr{}, nil, nil) {
		t.Error("no address at all is permitted")
	}
}

func TestAnExemptionCoversItsNetworkAndNoMore(t *testing.T) {
	exempt := networks("10.1.0.0/16", "::/0")
	for address, want := range map[string]bool{
		"10.1.2.3": true, "::ffff:10.1.2.3": true, "fd00::1": true, "10.2.0.1": false, "::ffff:127.0.0.1": false, "64:ff9b::7f00:1": false,
	} {
		if Permitted(netip.MustParseAddr(address), nil, exempt) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestTheHostsOwnNetworksArePrivateThoughTheyAreGlobal(t *testing.T) {
	own, exempt := networks("2a01:4f8:1:2::/64", "11.0.0.0/24"), networks("11.0.0.9/32")
	for address, want := range map[string]bool{
		"2a01:4f8:1:2::5": false, "2a01:4f8:1:3::5": true, "11.0.0.1": false, "::ffff:11.0.0.1": false, "11.0.1.1": true, "11.0.0.9": true,
	} {
		if Permitted(netip.MustParseAddr(address), own, exempt) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
	if found, err := ownNetworks(); !slices.Contains(found, netip.MustParsePrefix("127.0.0.0/8")) {
		t.Errorf("this machine's networks are %v, %v", found, err)
	}
}

func TestADestinationIsJudgedByItsRealHost(t *testing.T) {
	allowed := []string{"api.example", "*.cdn.example:443", "xn--bcher-kva.example", "[2001:db8::1]"}
	for target, want := range map[string]error{
		"GET http://API.example.:8080/":            nil,
		"GET https://a.b.cdn.example/":             nil,
		"GET https://bücher.example/":              nil,
		"GET https://[2001:db8:0::1]/":             nil,
		"GET http://a.cdn.example/":                fault.Denied,
		"GET https://cdn.example/":                 fault.Denied,
		"GET https://evilcdn.example/":             fault.Denied,
		"GET https://api.example@other.example/":   fault.Denied,
		"GET https://api.example.other.example/":   fault.Denied,
		"GET https://other.example/#@api.example/": fault.Denied,
		"GET https://[::1%25x.cdn.example]/":       fault.Denied,
		"CONNECT https://api.example/":             fault.Denied,
		"GET ftp://api.example/":                   fault.Invalid,
		"GET /relative":                            fault.Invalid,
	} {
		method, url, _ := strings.Cut(target, " ")
		request, err := http.NewRequest(method, url, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Host = ""
		if err := checkDestination(request, allowed, []string{"*"}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", target, err, want)
		}
	}
}
