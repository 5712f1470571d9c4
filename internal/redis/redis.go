// Package redis keeps ack-streams in Redis 7 or later, or Valkey, with its own consumer groups.
package redis

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// Client implements [driver.Remote] and [driver.AckLog].
type Client struct {
	db     *goredis.Client
	logger *slog.Logger
}

// quiet stops the library from printing every failed dial. Its errors are reported where they return.
var quiet = sync.OnceFunc(logging.Disable)

// Open checks a URL. It connects on first use.
func Open(url string, logger *slog.Logger) (*Client, error) {
	options, err := goredis.ParseURL(url)
	if err != nil {
		// The cause stays out of the message, because it can quote the password.
		return nil, fault.Wrap(fault.Invalid, err, "the Redis URL must be redis://[USER:PASSWORD@]HOST:PORT[/DB], or rediss:// for TLS")
	}
	// A repeated XADD would be a second entry.
	options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
	quiet()
	return &Client{db: goredis.NewClient(options), logger: logger}, nil
}

// Close implements [driver.Remote].
func (c *Client) Close() error { return c.db.Close() }

// classify gives its code to the error of a command that is safe to repeat.
func classify(err error) error {
	switch _, known := errors.AsType[*fault.Error](err); {
	case err == nil || known:
		return err
	case goredis.IsAuthError(err) || goredis.IsPermissionError(err):
		return fault.Wrap(fault.NotConfigured, err, "Redis refuses this host's credentials; the operator must correct --redis")
	case goredis.HasErrorPrefix(err, "WRONGTYPE"):
		return fault.Wrap(fault.NotConfigured, err, "the stream's key in Redis holds something that is not a stream")
	}
	return fault.Wrap(fault.Unavailable, err, "Redis cannot be reached or cannot serve; try again later")
}

// Make implements [driver.Remote]. A new stream's key comes with its first entry or group.
func (c *Client) Make(ctx context.Context, stream *driver.Stream) error {
	kind, err := c.db.Type(ctx, stream.Remote).Result()
	if err == nil && stream.Bound && kind != "stream" {
		return fault.New(fault.NotFound, "Redis has no stream at the key %q", stream.Remote)
	}
	return classify(err)
}

// Remove implements [driver.Remote].
func (c *Client) Remove(ctx context.Context, stream *driver.Stream) error {
	return classify(c.db.Unlink(ctx, stream.Remote).Err())
}

// Append implements [driver.Remote].
func (c *Client) Append(ctx context.Context, stream *driver.Stream, records []driver.StreamRecord) error {
	results, err := c.db.TxPipelined(ctx, func(p goredis.Pipeliner) error {
		for i := range records {
			p.XAdd(ctx, &goredis.XAddArgs{Stream: stream.Remote, Values: fieldsOf(&records[i])})
		}
		return nil
	})
	if err == nil {
		for i, result := range results {
			records[i].Entry, _ = driver.ParseEntryID(result.(*goredis.StringCmd).Val())
		}
		return nil
	}
	_, refused := errors.AsType[goredis.Error](err)
	if network, ok := errors.AsType[*net.OpError](err); refused || ok && network.Op == "dial" || errors.Is(err, goredis.ErrPoolTimeout) {
		return classify(err)
	}
	return fault.Wrap(fault.Uncertain, err, "Redis did not answer an append; repeat it only if its records have event ids")
}

// inSteps gathers entries. Redis bounds a read by count alone, so the first step is small and each
// later one is sized by the largest entry so far.
func inSteps(most, bytes int, read func(count int) (messages []goredis.XMessage, more bool, err error)) (records []driver.StreamRecord, err error) {
	for count, largest, more := 16, 1, true; more && len(records) < most && bytes > 0; count = min(8*count, bytes/largest+1) {
		var messages []goredis.XMessage
		if messages, more, err = read(min(count, most-len(records))); err != nil {
			return nil, err
		}
		for _, message := range messages {
			record := recordOf(message)
			records, bytes, largest = append(records, record), bytes-record.Size(), max(largest, record.Size())
		}
	}
	return records, nil
}

// Range implements [driver.AckLog].
func (c *Client) Range(ctx context.Context, stream *driver.Stream, after driver.EntryID, limit, bytes int) ([]driver.StreamRecord, error) {
	last := after.String()
	return inSteps(limit, bytes, func(count int) ([]goredis.XMessage, bool, error) {
		messages, err := c.db.XRangeN(ctx, stream.Remote, "("+last, "+", int64(count)).Result()
		if len(messages) > 0 {
			last = messages[len(messages)-1].ID
		}
		return messages, len(messages) == count, classify(err)
	})
}

// Span implements [driver.AckLog].
func (c *Client) Span(ctx context.Context, stream *driver.Stream) (length int64, last driver.EntryID, err error) {
	info, err := c.db.XInfoStream(ctx, stream.Remote).Result()
	if err == nil {
		last, _ = driver.ParseEntryID(info.LastGeneratedID)
		return info.Length, last, nil
	} else if goredis.HasErrorPrefix(err, "no such key") {
		err = nil
	}
	return 0, last, classify(err)
}

// Before implements [driver.AckLog]. An id begins with the server's time in milliseconds.
func (*Client) Before(_ context.Context, _ *driver.Stream, at time.Time) (driver.EntryID, error) {
	return driver.EntryID{Major: uint64(max(at.UnixMilli(), 0))}.Previous(), nil
}

// TrimEntries implements [driver.AckLog].
func (c *Client) TrimEntries(ctx context.Context, stream *driver.Stream, through driver.EntryID, keep int64) (trimmed int64, err error) {
	if through.Minor++; through.Minor == 0 {
		through.Major++
	}
	if keep > 0 {
		trimmed, err = c.db.XTrimMaxLen(ctx, stream.Remote, keep).Result()
	} else {
		trimmed, err = c.db.XTrimMinID(ctx, stream.Remote, through.String()).Result()
	}
	return trimmed, classify(err)
}
