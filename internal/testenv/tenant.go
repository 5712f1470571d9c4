package testenv

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// TenantPostgres returns the URL of an empty database, as a role that owns it and can do nothing else.
func TenantPostgres(t testing.TB) string {
	t.Helper()
	parsed, err := url.Parse(Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	role, password := "role_"+strings.ToLower(rand.Text()), rand.Text()
	AsSuperuser(t, parsed.String(), fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'; ALTER DATABASE %s OWNER TO %[1]s", role, password, parsed.Path[1:]))
	parsed.User = url.UserPassword(role, password)
	return parsed.String()
}

// AsSuperuser runs SQL in a database from [Postgres] or [TenantPostgres].
func AsSuperuser(t testing.TB, database, sql string) {
	t.Helper()
	parsed, err := url.Parse(database)
	if err == nil {
		err = execute(shared.server.url(parsed.Path[1:]), sql)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// NewTenantDatabase is [TenantPostgres] on this server, for a role and a database of the given name.
func (s *PostgresServer) NewTenantDatabase(name string) string {
	s.t.Helper()
	for _, statement := range []string{"CREATE ROLE %s LOGIN PASSWORD '%[1]s'", "CREATE DATABASE %s OWNER %[1]s"} {
		if err := execute(s.URL(), fmt.Sprintf(statement, name)); err != nil {
			s.t.Fatal(err)
		}
	}
	return fmt.Sprintf("postgres://%s:%[1]s@%s/%[1]s?sslmode=disable", name, s.address)
}
