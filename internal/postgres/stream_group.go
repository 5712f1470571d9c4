package postgres

import (
	"bytes"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

const (
	lockGroup  = `SELECT state FROM kiln.stream_groups WHERE stream = $1 AND name = $2 FOR NO KEY UPDATE`
	storeGroup = `UPDATE kiln.stream_groups SET state = $3 WHERE stream = $1 AND name = $2`
)

func (tx commitTx) LockGroups(ctx context.Context, groups []*rules.LockedGroup) (now time.Time, err error) {
	var b pgx.Batch
	for _, g := range groups {
		b.Queue(lockGroup, g.Stream, g.Name).Query(each(nil, &driver.Document{Value: &g.Group}))
	}
	b.Queue(`SELECT clock_timestamp()`).Query(each(nil, &now))
	err = tx.SendBatch(ctx, &b).Close()
	return now, err
}

func (tx commitTx) StoreGroups(_ context.Context, groups []*rules.LockedGroup) error {
	var b pgx.Batch
	for _, g := range groups {
		b.Queue(storeGroup, g.Stream, g.Name, driver.Document{Value: &g.Group}.Bytes())
	}
	tx.later(&b)
	return nil
}

// ListGroups implements [driver.Streams].
func (s *Store) ListGroups(ctx context.Context, stream *driver.Stream, from string, limit int) (groups []driver.Group, now time.Time, err error) {
	groups, err = readRows(ctx, s, `SELECT name, state, statement_timestamp() FROM kiln.stream_groups WHERE stream = $1 AND name >= $2 ORDER BY name LIMIT $3`,
		[]any{stream.ID, from, limit}, func(g *driver.Group) []any { return []any{&g.Name, &driver.Document{Value: g}, &now} })
	return groups, now, err
}

// ChangeGroup implements [driver.Streams]. An absent group gets a row, so that there is one to lock.
func (s *Store) ChangeGroup(ctx context.Context, stream *driver.Stream, name string, change func(driver.GroupTx, *driver.Group) error) error {
	return s.write(ctx, func(db *transaction) error {
		tx, g := &groupTx{querier: db, stream: stream, name: name}, &driver.Group{Name: name}
		var b pgx.Batch
		b.Queue(`INSERT INTO kiln.stream_groups VALUES ($1, $2, $3, '') ON CONFLICT DO NOTHING`, stream.ID, name, stream.Tenant)
		b.Queue(lockGroup, stream.ID, name).Query(each(nil, &driver.Document{Value: g}))
		b.Queue(`SELECT clock_timestamp()`).Query(each(nil, &tx.now))
		if err := db.SendBatch(ctx, &b).Close(); sqlState(err) == "23503" {
			return driver.NoStream(stream.Name)
		} else if err != nil {
			return err
		}
		before := driver.Document{Value: g}.Bytes()
		err := change(tx, g)
		switch after := (driver.Document{Value: g}).Bytes(); {
		case err != nil:
		case !g.Exists():
			_, err = db.Exec(ctx, `DELETE FROM kiln.stream_groups WHERE stream = $1 AND name = $2`, stream.ID, name)
		case !bytes.Equal(before, after):
			_, err = db.Exec(ctx, storeGroup, stream.ID, name, after)
		}
		return err
	})
}

// groupTx implements [driver.GroupTx].
type groupTx struct {
	querier
	stream *driver.Stream
	name   string
	now    time.Time
}

func (tx *groupTx) Now() time.Time { return tx.now }

func (tx *groupTx) Fetch(ctx context.Context, f driver.Fetch) (driver.Fetched, error) {
	return fetch(ctx, tx, tx.stream, f)
}

func (tx *groupTx) ListPending(ctx context.Context, filter driver.PendingFilter) ([]driver.Pending, error) {
	return collect(ctx, tx, `
		SELECT number, consumer, deliveries, delivered_at FROM kiln.stream_pending
		WHERE stream = $1 AND group_name = $2 AND number > $3 AND $4 IN ('', consumer) AND delivered_at <= $5 ORDER BY number LIMIT $6`,
		[]any{tx.stream.ID, tx.name, int64(filter.After.Major), filter.Consumer, tx.now.Add(-filter.Idle), filter.Limit},
		func(p *driver.Pending) []any {
			return []any{&p.Entry.Major, &p.Consumer, &p.Deliveries, &p.DeliveredAt}
		})
}

func (tx *groupTx) PutPending(ctx context.Context, entries []driver.Pending) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO kiln.stream_pending (stream, group_name, tenant, delivered_at, number, consumer, deliveries)
		SELECT $1, $2, $3, $4, * FROM unnest($5::bigint[], $6::text[], $7::integer[])
		ON CONFLICT (stream, group_name, number) DO UPDATE SET delivered_at = $4, consumer = excluded.consumer, deliveries = excluded.deliveries`,
		tx.stream.ID, tx.name, tx.stream.Tenant, tx.now,
		column(entries, func(p *driver.Pending) int64 { return int64(p.Entry.Major) }),
		column(entries, func(p *driver.Pending) string { return p.Consumer }),
		column(entries, func(p *driver.Pending) int32 { return int32(p.Deliveries) }))
	return err
}

func (tx *groupTx) DropPending(ctx context.Context, numbers []int64) (int, error) {
	statement, args := `DELETE FROM kiln.stream_pending WHERE stream = $1 AND group_name = $2`, []any{tx.stream.ID, tx.name}
	if numbers != nil {
		statement, args = statement+` AND number = ANY ($3::bigint[])`, append(args, numbers)
	}
	tag, err := tx.Exec(ctx, statement, args...)
	return int(tag.RowsAffected()), err
}

func (tx *groupTx) CountPending(ctx context.Context) (count int64, err error) {
	err = tx.QueryRow(ctx, `SELECT count(*) FROM kiln.stream_pending WHERE stream = $1 AND group_name = $2`, tx.stream.ID, tx.name).Scan(&count)
	return count, err
}
