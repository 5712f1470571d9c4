package backup

import (
	"time"

	"github.com/ncruces/go-sqlite3"
)

// reopenOutbox makes the rows of a tenant's outbox pending again that were relayed after the store was copied, since the
// copy lacks their jobs. Relaying a row twice is safe.
func reopenOutbox(path string, storeCopiedAt time.Time) error {
	conn, err := sqlite3.Open(path)
	if err != nil {
		return err
	}
	defer conn.Close()
	// The tenant's triggers must not run outside its sandbox.
	if _, err := conn.Config(sqlite3.DBCONFIG_ENABLE_TRIGGER, false); err != nil {
		return err
	}
	if _, _, _, _, _, err := conn.TableColumnMetadata("main", "kiln_outbox", "settled_at"); err != nil {
		return nil //nolint:nilerr // The tenant has no outbox.
	}
	return conn.Exec(`PRAGMA ignore_check_constraints = ON;
		UPDATE kiln_outbox SET state = 'pending', settled_at = NULL
		WHERE state = 'done' AND julianday(settled_at) >= julianday(` + sqlite3.Quote(storeCopiedAt.UTC().Format(time.RFC3339Nano)) + `)`)
}
