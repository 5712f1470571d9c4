package sqlite

import (
	"bytes"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/rules"
)

func (tx *tx) readGroup(stream int64, g *driver.Group) error {
	_, err := tx.get(`SELECT state FROM stream_groups WHERE stream = ? AND name = ?`, []any{stream, g.Name}, driver.Document{Value: g})
	return err
}

func (tx *tx) storeGroup(stream int64, g *driver.Group) error {
	_, err := tx.exec(`UPDATE stream_groups SET state = ? WHERE stream = ? AND name = ?`, driver.Document{Value: g}.Bytes(), stream, g.Name)
	return err
}

func (tx commitTx) LockGroups(_ context.Context, groups []*rules.LockedGroup) (_ time.Time, err error) {
	for i := 0; i < len(groups) && err == nil; i++ {
		err = tx.readGroup(groups[i].Stream, &groups[i].Group)
	}
	return tx.now, err
}

func (tx commitTx) StoreGroups(_ context.Context, groups []*rules.LockedGroup) (err error) {
	for i := 0; i < len(groups) && err == nil; i++ {
		err = tx.storeGroup(groups[i].Stream, &groups[i].Group)
	}
	return err
}

// ListGroups implements [driver.Streams].
func (s *Store) ListGroups(ctx context.Context, stream *driver.Stream, from string, limit int) (groups []driver.Group, now time.Time, err error) {
	err = s.read(ctx, func(tx *tx) (err error) {
		now = tx.now
		groups, err = collect(tx, `SELECT name, state FROM stream_groups WHERE stream = ? AND name >= ? ORDER BY name LIMIT ?`,
			[]any{stream.ID, from, limit}, func(g *driver.Group) []any { return []any{&g.Name, driver.Document{Value: g}} })
		return err
	})
	return groups, now, err
}

// ChangeGroup implements [driver.Streams].
func (s *Store) ChangeGroup(ctx context.Context, stream *driver.Stream, name string, change func(driver.GroupTx, *driver.Group) error) error {
	return s.write(ctx, stream.Tenant, func(tx *tx) error {
		if found, err := tx.get(`SELECT 1 FROM streams WHERE stream = ?`, []any{stream.ID}, new(int)); err != nil {
			return err
		} else if !found {
			return driver.NoStream(stream.Name)
		}
		if _, err := tx.exec(`INSERT INTO stream_groups VALUES (?, ?, ?, x'') ON CONFLICT DO NOTHING`, stream.ID, name, stream.Tenant); err != nil {
			return err
		}
		g := &driver.Group{Name: name}
		if err := tx.readGroup(stream.ID, g); err != nil {
			return err
		}
		before := driver.Document{Value: g}.Bytes()
		err := change(groupTx{tx, stream, name}, g)
		switch {
		case err != nil:
		case !g.Exists():
			_, err = tx.exec(`DELETE FROM stream_groups WHERE stream = ? AND name = ?`, stream.ID, name)
		case !bytes.Equal(before, driver.Document{Value: g}.Bytes()):
			err = tx.storeGroup(stream.ID, g)
		}
		return err
	})
}

// groupTx implements [driver.GroupTx].
type groupTx struct {
	*tx
	stream *driver.Stream
	name   string
}

func (tx groupTx) Now() time.Time { return tx.now }

func (tx groupTx) Fetch(_ context.Context, f driver.Fetch) (driver.Fetched, error) {
	return tx.fetch(tx.stream, f)
}

func (tx groupTx) ListPending(_ context.Context, filter driver.PendingFilter) ([]driver.Pending, error) {
	return collect(tx.tx, `
		SELECT number, consumer, deliveries, delivered_at FROM stream_pending
		WHERE stream = ? AND group_name = ? AND number > ? AND ? IN ('', consumer) AND delivered_at <= ? ORDER BY number LIMIT ?`,
		[]any{tx.stream.ID, tx.name, int64(filter.After.Major), filter.Consumer, micros(tx.now.Add(-filter.Idle)), filter.Limit},
		func(p *driver.Pending) []any {
			return []any{&p.Entry.Major, &p.Consumer, &p.Deliveries, instant{&p.DeliveredAt}}
		})
}

func (tx groupTx) PutPending(_ context.Context, entries []driver.Pending) error {
	for _, p := range entries {
		if _, err := tx.exec(`INSERT OR REPLACE INTO stream_pending VALUES (?, ?, ?, ?, ?, ?, ?)`,
			tx.stream.ID, tx.name, int64(p.Entry.Major), micros(tx.now), p.Deliveries, tx.stream.Tenant, p.Consumer); err != nil {
			return err
		}
	}
	return nil
}

func (tx groupTx) DropPending(_ context.Context, numbers []int64) (total int, err error) {
	if numbers == nil {
		return tx.exec(`DELETE FROM stream_pending WHERE stream = ? AND group_name = ?`, tx.stream.ID, tx.name)
	}
	for _, number := range numbers {
		dropped, err := tx.exec(`DELETE FROM stream_pending WHERE stream = ? AND group_name = ? AND number = ?`, tx.stream.ID, tx.name, number)
		if total += dropped; err != nil {
			return 0, err
		}
	}
	return total, nil
}

func (tx groupTx) CountPending(context.Context) (count int64, err error) {
	_, err = tx.get(`SELECT count(*) FROM stream_pending WHERE stream = ? AND group_name = ?`, []any{tx.stream.ID, tx.name}, &count)
	return count, err
}
