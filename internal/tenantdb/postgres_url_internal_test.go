package tenantdb

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestTheHostsOwnSettingsReachNoTenantsServer(t *testing.T) {
	passwords := filepath.Join(t.TempDir(), "pgpass")
	if err := os.WriteFile(passwords, []byte("*:*:*:*:hunter2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"PGPASSWORD": "hunter2", "PGPASSFILE": passwords, "PGPORT": "1", "PGDATABASE": "store", "PGOPTIONS": "-c role=kiln",
		"PGSSLMODE": "disable", "PGSSLCERT": "absent.crt", "PGSSLKEY": "absent.key", "PGTZ": "Asia/Tokyo", "PGAPPNAME": "store",
	} {
		t.Setenv(name, value)
	}
	for url, want := range map[string]string{
		"postgres://acme@db.example":   `acme "" db.example:5432 "" tls map[application_name:kiln tenant]`,
		"postgres://acme:@[::1]/shop?": `acme "" ::1:5432 "shop" tls map[application_name:kiln tenant]`,
		"postgresql://acme:p%40ss@a.example:6,b.example:7/shop?sslmode=disable&search_path=app": `acme "p@ss" a.example:6 "shop" plain map[application_name:kiln tenant search_path:app]`,
		"postgres:///?host=db.example&user=acme&password=p&port=6&dbname=shop":                  `acme "p" db.example:6 "shop" tls map[application_name:kiln tenant]`,
	} {
		c, err := parseURL(url)
		if err != nil {
			t.Fatalf("%s: %v", url, err)
		}
		security := map[bool]string{true: "plain", false: "tls"}[c.TLSConfig == nil]
		if got := fmt.Sprintf("%s %q %s:%d %q %s %v", c.User, c.Password, c.Host, c.Port, c.Database, security, c.RuntimeParams); got != want {
			t.Errorf("%s:\n got %s\nwant %s", url, got, want)
		}
	}
}
