package sqldb_test

import (
	"testing"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/sqldb"
)

// raisedSettings has a name, a value that is too high, and its bound.
var raisedSettings = [][3]string{
	{"work_mem", "10GB", "64MB"}, {"maintenance_work_mem", "1000000", "64MB"}, {"temp_buffers", "1GB", "64MB"},
	{"hash_mem_multiplier", "1000", "2"}, {"max_parallel_workers_per_gather", "64", "2"}, {"max_parallel_maintenance_workers", "64", "2"},
}

func (f *fixture) valueIn(tx *sqldb.Tx, text string, args ...any) any {
	f.Helper()
	rows, err := tx.Stream(f.Context(), sql(text, args...))
	f.ok(err)
	batch, _, err := rows.Next(f.Context())
	f.ok(err)
	return batch[0][0]
}

func TestPostgresSettingsAreLoweredBeforeTheNextStatement(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{})
	for _, setting := range raisedSettings {
		name, high, bound := setting[0], setting[1], setting[2]
		tx := f.begin(`SET LOCAL ` + name + ` = '` + high + `'`)
		f.equal(f.valueIn(tx, `SHOW `+name), bound)
		f.valueIn(tx, `SELECT set_config($1, $2, true)`, name, high)
		f.equal(f.valueIn(tx, `SHOW `+name), bound)
		tx.Rollback()
	}
	f.equal(f.valueIn(f.begin(`SET LOCAL work_mem = '32MB'`), `SHOW work_mem`), "32MB")
}

func TestARolesOwnDefaultsAreLowered(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{})
	for _, setting := range raisedSettings {
		f.exec(`ALTER ROLE CURRENT_USER SET ` + setting[0] + ` = '` + setting[1] + `'`)
	}
	f.begin() // It takes the connection that was made before.
	for _, setting := range raisedSettings {
		f.equal(f.value(`SHOW `+setting[0]), setting[2])
	}
	f.equal(f.valueIn(f.begin(`SET LOCAL work_mem TO DEFAULT`), `SHOW work_mem`), "64MB")
}

func TestSettingsThatWouldBeUsedAtOnceAreRefused(t *testing.T) {
	f := onPostgres(t, sqldb.Limits{})
	f.exec(`CREATE FUNCTION one() RETURNS integer LANGUAGE sql SET work_mem = '16MB' AS 'SELECT 1'`)
	for _, statement := range []string{
		`SELECT set_config('work_mem', '10GB', true), one()`,
		`CREATE FUNCTION two() RETURNS integer LANGUAGE sql SET work_mem TO 10000000 AS 'SELECT 2'`,
		`ALTER FUNCTION one SET "WORK_MEM" = '65 MB'`,
		`DO $$ BEGIN SET LOCAL work_mem = '1TB'; END $$`,
	} {
		f.refused(f.try(statement), fault.Limit, "work_mem is set to")
	}
	script := func(text string) error { return f.ExecuteScript(f.Context(), sqldb.Script{SQL: text}) }
	f.refused(script(`SET maintenance_work_mem = '2GB'; SELECT 1`), fault.Limit, "the limit is 65536kB")
	// These only look like settings.
	f.ok(script(`CREATE TABLE plans (work_mem integer, note text); UPDATE plans SET work_mem = 10000000;
		INSERT INTO plans VALUES (1, 'SET work_mem = ''10GB''')`))
}
