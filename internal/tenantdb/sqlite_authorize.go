package tenantdb

import (
	"strings"

	"github.com/ncruces/go-sqlite3"
)

func (s *sqlite) authorize(action sqlite3.AuthorizerActionCode, first, second, schema, _ string) sqlite3.AuthorizerReturnCode {
	reason := forbid(action, strings.ToLower(first), strings.ToLower(second), schema)
	if s.trusted || reason == "" {
		return sqlite3.AUTH_OK
	}
	s.forbidden = reason
	return sqlite3.AUTH_DENY
}

// forbid says why a tenant may not do something, or returns nothing.
func forbid(action sqlite3.AuthorizerActionCode, first, second, schema string) string {
	const temporary = "temporary tables, views and triggers would outlast the call; use WITH, or a table"
	switch action {
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH:
		return "ATTACH, DETACH and VACUUM could reach other files"
	case sqlite3.AUTH_TRANSACTION:
		return scriptIsTransaction
	case sqlite3.AUTH_CREATE_TEMP_TABLE, sqlite3.AUTH_CREATE_TEMP_VIEW, sqlite3.AUTH_CREATE_TEMP_TRIGGER, sqlite3.AUTH_CREATE_TEMP_INDEX:
		return temporary
	case sqlite3.AUTH_INSERT:
		if schema == "temp" {
			return temporary
		}
	case sqlite3.AUTH_CREATE_VTABLE:
		return "virtual tables are not available"
	case sqlite3.AUTH_FUNCTION:
		if second == "load_extension" {
			return "extensions cannot be loaded"
		}
	case sqlite3.AUTH_PRAGMA:
		switch first {
		case "table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo",
			"foreign_key_list", "foreign_key_check", "integrity_check", "quick_check", "defer_foreign_keys", "page_count", "freelist_count":
		default:
			return "PRAGMA " + first + " is not allowed; those that describe or check tables are, and so is defer_foreign_keys"
		}
	}
	return ""
}
