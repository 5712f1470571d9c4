package tenantdb

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/kilnhost/kiln/primitives/fault"
)

var urlParts = regexp.MustCompile(`(?s)^postgres(?:ql)?://(?:([^@/]*)@)?([^/?]*)/?([^?]*)(?:\?(.*))?$`)

// libpqDefaults has what a setting is when nothing gives it. pgx would otherwise take it from the host's PG* variables
// and from the files in its home, which are for the host's own store.
var libpqDefaults = map[string]string{
	"passfile": "", "sslmode": "prefer", "sslkey": "", "sslcert": "", "sslcertmode": "allow", "sslrootcert": "", "sslpassword": "",
	"sslsni": "1", "sslnegotiation": "postgres", "channel_binding": "prefer", "require_auth": "", "connect_timeout": "0",
	"target_session_attrs": "any", "min_protocol_version": "3.0", "max_protocol_version": "3.0",
}

// parseURL returns the settings of a tenant's server, which come from its URL alone.
func parseURL(text string) (*pgconn.Config, error) {
	// The error stays out of the message, because a mistyped URL still holds its password.
	malformed := fault.New(fault.Invalid, "the URL must be postgres://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded")
	parts := urlParts.FindStringSubmatch(text)
	if parts == nil {
		return nil, malformed
	}
	given, _ := url.ParseQuery(parts[4]) // pgx judges the query, and reads more than this does.
	text = strings.TrimRight(text, "?&")
	separator := "?"
	if strings.Contains(text, "?") {
		separator = "&"
	}
	config, err := pgconn.ParseConfig(text + separator + missingSettings(parts[1], parts[2], parts[3], given).Encode())
	if err != nil {
		return nil, malformed
	}
	maps.DeleteFunc(config.RuntimeParams, func(name, _ string) bool { return !given.Has(name) })
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "kiln tenant")
	return config, nil
}

// missingSettings returns the defaults of those that a URL leaves out.
func missingSettings(userinfo, hosts, database string, given url.Values) url.Values {
	missing := url.Values{}
	add := func(absent bool, name, value string) {
		if absent && !given.Has(name) {
			missing.Set(name, value)
		}
	}
	user, password, _ := strings.Cut(userinfo, ":")
	add(user == "", "user", "")
	add(password == "", "password", "")
	add(hosts == "", "host", "localhost")
	add(!strings.ContainsAny(hosts[strings.LastIndex(hosts, "]")+1:], ":,"), "port", "5432")
	add(database == "" && !given.Has("database"), "dbname", "")
	for name, value := range libpqDefaults {
		add(name != "sslmode" || !given.Has("ssl"), name, value)
	}
	return missing
}
