package redis

import (
	"context"
	"errors"

	goredis "github.com/redis/go-redis/v9"

	"github.com/kilnhost/kiln/internal/driver"
)

// groupName keeps the groups of two streams that are bound to one key apart.
func groupName(stream *driver.Stream, group *driver.Group) string {
	return "kiln." + stream.Incarnation() + "." + group.Name
}

func (c *Client) create(ctx context.Context, stream *driver.Stream, group *driver.Group) (made bool, err error) {
	err = c.db.XGroupCreateMkStream(ctx, stream.Remote, groupName(stream, group), group.Start.String()).Err()
	if goredis.HasErrorPrefix(err, "BUSYGROUP") {
		return false, nil
	}
	return err == nil, classify(err)
}

// Open implements [driver.AckLog].
func (c *Client) Open(ctx context.Context, stream *driver.Stream, group *driver.Group) error {
	_, err := c.create(ctx, stream, group)
	return err
}

// asGroup runs a command. If Redis has lost the group, it is made again from where it began. Only
// the host that makes it warns.
func (c *Client) asGroup(ctx context.Context, stream *driver.Stream, group *driver.Group, command func(name string) error) error {
	err := command(groupName(stream, group))
	if !goredis.HasErrorPrefix(err, "NOGROUP") {
		return classify(err)
	}
	made, err := c.create(ctx, stream, group)
	if err != nil {
		return err
	} else if made {
		c.logger.WarnContext(ctx, "Redis had lost a consumer group, so it was made again; entries that Redis did not keep are gone",
			"tenant", stream.Tenant, "stream", stream.Name, "group", group.Name)
	}
	return classify(command(groupName(stream, group)))
}

// Position implements [driver.AckLog].
func (c *Client) Position(ctx context.Context, stream *driver.Stream, group *driver.Group, after driver.EntryID) error {
	if err := c.Open(ctx, stream, group); err != nil {
		return err
	}
	_, err := c.db.TxPipelined(ctx, func(p goredis.Pipeliner) error {
		p.XGroupDestroy(ctx, stream.Remote, groupName(stream, group))
		p.XGroupCreateMkStream(ctx, stream.Remote, groupName(stream, group), after.String())
		return nil
	})
	return classify(err)
}

// Forget implements [driver.AckLog].
func (c *Client) Forget(ctx context.Context, stream *driver.Stream, group *driver.Group) error {
	err := c.db.XGroupDestroy(ctx, stream.Remote, groupName(stream, group)).Err()
	if goredis.HasErrorPrefix(err, "The XGROUP subcommand requires the key to exist") {
		return nil
	}
	return classify(err)
}

// Deliver implements [driver.AckLog].
func (c *Client) Deliver(ctx context.Context, stream *driver.Stream, group *driver.Group, ask driver.Delivery) (delivered driver.Delivered, err error) {
	delivered.Records, err = inSteps(ask.Max, ask.Bytes, func(count int) (messages []goredis.XMessage, _ bool, err error) {
		err = c.asGroup(ctx, stream, group, func(name string) error {
			streams, err := c.db.XReadGroup(ctx, &goredis.XReadGroupArgs{
				Group: name, Consumer: ask.Consumer, Streams: []string{stream.Remote, ">"}, Count: int64(count), Block: -1,
			}).Result()
			if err == nil {
				messages = streams[0].Messages
			} else if errors.Is(err, goredis.Nil) {
				return nil
			}
			return err
		})
		return messages, len(messages) == count, err
	})
	for i := range delivered.Records {
		delivered.Records[i].Deliveries = 1
	}
	return delivered, err
}

// Claim implements [driver.AckLog].
func (c *Client) Claim(ctx context.Context, stream *driver.Stream, group *driver.Group, ask driver.Delivery) (claimed driver.Delivered, err error) {
	const start = "0-0"
	cursor := start
	claimed.Records, err = inSteps(ask.Max, ask.Bytes, func(count int) (messages []goredis.XMessage, _ bool, err error) {
		err = c.asGroup(ctx, stream, group, func(name string) error {
			found, next, trimmed, err := c.db.XAutoClaimWithDeleted(ctx, &goredis.XAutoClaimArgs{
				Stream: stream.Remote, Group: name, Consumer: ask.Consumer, MinIdle: ask.Idle, Start: cursor, Count: int64(count),
			}).Result()
			if err == nil {
				messages, cursor, claimed.Lost = found, next, claimed.Lost+int64(len(trimmed))
			}
			return err
		})
		return messages, cursor != start, err
	})
	if err != nil || len(claimed.Records) == 0 {
		return claimed, err
	}
	counts, err := c.db.Pipelined(ctx, func(p goredis.Pipeliner) error {
		for _, record := range claimed.Records {
			id := record.Entry.String()
			p.XPendingExt(ctx, &goredis.XPendingExtArgs{Stream: stream.Remote, Group: groupName(stream, group), Start: id, End: id, Count: 1})
		}
		return nil
	})
	for i, count := range counts {
		for _, pending := range count.(*goredis.XPendingExtCmd).Val() {
			claimed.Records[i].Deliveries = int(pending.RetryCount)
		}
	}
	return claimed, classify(err)
}

func texts(ids []driver.EntryID) []string {
	all := make([]string, len(ids))
	for i, id := range ids {
		all[i] = id.String()
	}
	return all
}

// touchScript claims again only what the consumer still has, which counts as no delivery.
var touchScript = goredis.NewScript(`
	local touched = 0
	for i = 3, #ARGV do
		local own = redis.pcall('XPENDING', KEYS[1], ARGV[1], ARGV[i], ARGV[i], 1, ARGV[2])
		if own.err then return own end
		if #own > 0 then touched = touched + #redis.call('XCLAIM', KEYS[1], ARGV[1], ARGV[2], 0, ARGV[i], 'JUSTID') end
	end
	return touched`)

// Touch implements [driver.AckLog].
func (c *Client) Touch(ctx context.Context, stream *driver.Stream, group *driver.Group, consumer string, ids []driver.EntryID) (touched int, err error) {
	err = c.asGroup(ctx, stream, group, func(name string) (err error) {
		touched, err = touchScript.Run(ctx, c.db, []string{stream.Remote}, append([]string{name, consumer}, texts(ids)...)).Int()
		return err
	})
	return touched, err
}

// Ack implements [driver.AckLog].
func (c *Client) Ack(ctx context.Context, stream *driver.Stream, group *driver.Group, ids []driver.EntryID) (int, error) {
	if len(ids) == 0 {
		return 0, nil
	}
	acked, err := c.db.XAck(ctx, stream.Remote, groupName(stream, group), texts(ids)...).Result()
	return int(acked), classify(err)
}

// Pending implements [driver.AckLog].
func (c *Client) Pending(ctx context.Context, stream *driver.Stream, group *driver.Group, filter driver.PendingFilter) (entries []driver.Pending, err error) {
	err = c.asGroup(ctx, stream, group, func(name string) error {
		found, err := c.db.XPendingExt(ctx, &goredis.XPendingExtArgs{
			Stream: stream.Remote, Group: name, Idle: filter.Idle, Start: "(" + filter.After.String(), End: "+", Count: int64(filter.Limit), Consumer: filter.Consumer,
		}).Result()
		for _, p := range found {
			id, _ := driver.ParseEntryID(p.ID)
			entries = append(entries, driver.Pending{Entry: id, Consumer: p.Consumer, Deliveries: int(p.RetryCount), Idle: p.Idle})
		}
		return err
	})
	return entries, err
}

// countScript counts the entries past an id, up to a bound, without sending them.
var countScript = goredis.NewScript(`
	local count, last = 0, ARGV[1]
	repeat
		local page = redis.call('XRANGE', KEYS[1], '(' .. last, '+', 'COUNT', 100)
		count = count + #page
		if #page > 0 then last = page[#page][1] end
	until #page < 100 or count >= 10000
	return count`)

// oldestPendingScript passes over pending entries that were trimmed. It answers "" if there is no other.
var oldestPendingScript = goredis.NewScript(`
	local first = redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1]
	local kept = redis.pcall('XPENDING', KEYS[1], ARGV[1], first and first[1] or '+', '+', 1)
	if kept.err then return kept end
	return kept[1] and kept[1][1] or ''`)

// Backlog implements [driver.AckLog]. After a reset Redis may not know a group's lag, which is then
// counted, as far as 10,000.
func (c *Client) Backlog(ctx context.Context, stream *driver.Stream, group *driver.Group) (backlog driver.Backlog, err error) {
	err = c.asGroup(ctx, stream, group, func(name string) error {
		var pending *goredis.Cmd
		var groups *goredis.XInfoGroupsCmd
		var length *goredis.IntCmd
		_, err := c.db.TxPipelined(ctx, func(p goredis.Pipeliner) error {
			pending = oldestPendingScript.Eval(ctx, p, []string{stream.Remote}, name)
			groups, length = p.XInfoGroups(ctx, stream.Remote), p.XLen(ctx, stream.Remote)
			return nil
		})
		for _, info := range groups.Val() {
			if info.Name != name || err != nil {
				continue
			}
			backlog = driver.Backlog{Undelivered: min(info.Lag, length.Val()), Pending: info.Pending}
			backlog.Acked, _ = driver.ParseEntryID(info.LastDeliveredID)
			if oldest, ok := driver.ParseEntryID(pending.Val().(string)); ok {
				backlog.Acked = oldest.Previous()
			}
			if info.Lag < 0 {
				backlog.Undelivered, err = countScript.Run(ctx, c.db, []string{stream.Remote}, info.LastDeliveredID).Int64()
			}
		}
		return err
	})
	return backlog, err
}
