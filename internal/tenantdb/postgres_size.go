package tenantdb

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"
)

// databaseSize counts the catalogs too, since a tenant can store data there. template0 stands for an empty
// database. The search path keeps the tenant's own functions and operators out of the query.
const databaseSize = `
	SET LOCAL search_path = pg_catalog, pg_temp;
	SELECT greatest(0, pg_database_size(current_database()) - coalesce((
		SELECT pg_database_size(oid) FROM pg_database
		WHERE datname = 'template0' AND has_database_privilege(oid, 'CONNECT')
	), 0))`

func (p *postgres) Size(ctx context.Context) (bytes int64, err error) {
	hear := func(answer pgproto3.BackendMessage) (err error) {
		if row, ok := answer.(*pgproto3.DataRow); ok {
			bytes, err = strconv.ParseInt(string(row.Values[0]), 10, 64)
		}
		return err
	}
	err = p.exchange(ctx, false, hear, &pgproto3.Query{String: databaseSize})
	return bytes, err
}
