package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// maxSharedValue bounds what one read can add to a query that others wait for.
const maxSharedValue = 16 << 10

// sharedEntry is what a shared read found. A value past maxSharedValue is left for a query of its own.
type sharedEntry struct {
	driver.Entry
	found, large bool
}

// readShared reads a key together with the other reads that are waiting. It never joins a query that has
// been sent, so it sees every commit from before it was asked.
func (s *Store) readShared(ctx context.Context, key driver.Key) (sharedEntry, error) {
	entries, err := s.keyReads.commitOwned(ctx, key.Tenant, []driver.Key{key}, 1)
	if errors.Is(err, fault.Uncertain) { // Nothing was written.
		err = unavailable(ctx.Err())
	}
	if err != nil {
		return sharedEntry{}, err
	}
	entries[0].Key = key.Name
	return entries[0], nil
}

func (s *Store) readAll(ctx context.Context, keys []driver.Key) ([]sharedEntry, error) {
	entries := make([]sharedEntry, len(keys))
	tenants, names := keyColumns(keys)
	var place int
	entry := sharedEntry{found: true}
	return entries, s.ask(ctx, func(b *pgx.Batch) {
		b.Queue(`
			SELECT k.place, kv.version, kv.expires_at, length(kv.value) > $3, CASE WHEN length(kv.value) <= $3 THEN kv.value END
			FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS k (tenant, key, place),
				LATERAL (SELECT * FROM kiln.kv WHERE tenant = k.tenant AND key = k.key LIMIT 1) kv
			WHERE expires_at IS NULL OR expires_at > statement_timestamp()`, tenants, names, maxSharedValue).
			Query(each(func() { entries[place-1] = entry }, &place, &entry.Version, instant{&entry.ExpiresAt}, &entry.large, &entry.Value))
	})
}
