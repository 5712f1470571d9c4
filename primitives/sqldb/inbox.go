package sqldb

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const (
	inboxTable  = "kiln_inbox"
	inboxSchema = `
		CREATE TABLE IF NOT EXISTS kiln_inbox (
			consumer   text NOT NULL,
			message_id text NOT NULL,
			seen_at    timestamptz NOT NULL,
			PRIMARY KEY (consumer, message_id)
		);
		CREATE INDEX IF NOT EXISTS kiln_inbox_age ON kiln_inbox (seen_at)`
	recordMessage = `
		INSERT INTO kiln_inbox (consumer, message_id, seen_at) VALUES ($1, $2, $3)
		ON CONFLICT (consumer, message_id) DO UPDATE SET seen_at = $3 WHERE kiln_inbox.seen_at <= $4`
	pruneInbox = `
		DELETE FROM kiln_inbox WHERE seen_at <= $1 AND (consumer, message_id) IN (
			SELECT consumer, message_id FROM kiln_inbox WHERE seen_at <= $1 LIMIT $2)`

	// MaxInboxNameBytes bounds a consumer's name and a message's id.
	MaxInboxNameBytes = 1024
)

// RecordMessage puts a message in the inbox, whose table it makes if need be, and reports whether this is
// the first time for that consumer. It waits for any other transaction that has recorded the same.
func (tx *Tx) RecordMessage(ctx context.Context, consumer, id string) (first bool, err error) {
	return scope.Call(ctx, tx.handle.scope, "sql.record_message", func(ctx context.Context) (bool, error) {
		if err := cmp.Or(scope.Name("consumer", consumer, MaxInboxNameBytes), scope.Name("the message's id", id, MaxInboxNameBytes)); err != nil {
			return false, err
		}
		if err := tx.session.Ensure(ctx, inboxTable, inboxSchema); err != nil {
			return false, err
		}
		databases := tx.handle.databases
		now := databases.Env.Clock()
		executed, err := tx.session.Execute(ctx, recordMessage, consumer, id, now, now.Add(-databases.Limits.InboxRetention))
		return executed.Rows > 0, err
	})
}
