package tenantdb

import (
	"context"
	_ "embed"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

//go:embed vet.sql
var dangers string

const identify = `SELECT system_identifier || '/' || (SELECT oid FROM pg_database WHERE datname = current_database()),
	system_identifier || '/' || (SELECT oid FROM pg_roles WHERE rolname = session_user) FROM pg_control_system()`

// Vet is [driver.Dialer.VetDatabase].
func Vet(ctx context.Context, a *driver.Attachment) error {
	config, err := parseURL(a.URL)
	if err != nil {
		return err
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return fault.Wrap(fault.Unavailable, err, "check that the server is running and the URL is right: %v", err)
	}
	defer func() { _ = conn.Close(ctx) }()
	// The database may have been a tenant's before, so nothing in it may stand in for the catalog.
	results, err := conn.Exec(ctx, "SET search_path = pg_catalog; "+identify+";"+dangers).ReadAll()
	if err != nil {
		return fault.Wrap(fault.Precondition, err, "the database cannot be checked: %v", err)
	}
	identity, found := results[1].Rows[0], results[2].Rows
	if a.Identity = string(identity[0]); a.Source != "" {
		return nil
	}
	if a.Role = string(identity[1]); len(found) > 0 {
		return fault.New(fault.Denied, "guests could reach more than their own data, because %s; make a role and a database for this tenant alone: "+
			"CREATE ROLE acme LOGIN PASSWORD '…'; CREATE DATABASE acme OWNER acme", found[0][0])
	}
	return nil
}
