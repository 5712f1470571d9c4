package tenants_test

import (
	"testing"

	"github.com/kilnhost/kiln/tenants"
)

func TestAPolicyCoversOnlyNarrowerEntries(t *testing.T) {
	policy := []string{"*.example.com", "api.example.org:443"}
	for entry, want := range map[string]bool{
		"a.example.com": true, "*.example.com": true, "*.a.example.com:80": true, "api.example.org:443": true,
		"*": false, "*.com": false, "example.com": false, "api.example.org": false, "*.example.org:443": false,
	} {
		if tenants.HostAllowed(policy, entry) != want || !tenants.HostAllowed([]string{"*"}, entry) || tenants.HostAllowed(nil, entry) {
			t.Errorf("%s: want %v", entry, want)
		}
	}
}

func TestAllowHostsTakesOnlyHosts(t *testing.T) {
	for entry, want := range map[string]bool{
		"*": true, "*:443": true, "API.example.com.": true, "10.0.0.1:80": true, "::1": true, "[::1]:80": true,
		"": false, "*example.com": false, "a.*.com": false, "http://a.com": false, "a.com/x": false, "a.com:0": false, "a.com:99999": false, "10.0.0.0/8": false,
	} {
		if err := tenants.CheckAllowHosts("allow_hosts", []string{entry}); (err == nil) != want {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}
