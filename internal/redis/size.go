package redis

import (
	"context"
	"errors"

	goredis "github.com/redis/go-redis/v9"

	"github.com/kilnhost/kiln/internal/driver"
)

// Size implements [driver.Remote]. It is the key's memory, with its groups and their pending entries.
func (c *Client) Size(ctx context.Context, stream *driver.Stream) (int64, error) {
	// By default Redis looks at the first five nodes only, which say nothing about later entries.
	const everyNode = 0
	size, err := c.db.MemoryUsage(ctx, stream.Remote, everyNode).Result()
	if errors.Is(err, goredis.Nil) {
		return 0, nil
	}
	return size, classify(err)
}

// pruneScript deletes the consumers that have no pending entry, from each group that has more than ARGV[2] and
// whose name begins with ARGV[1]. It is a script because deleting a consumer drops what is pending for it, so none
// may read in between.
var pruneScript = goredis.NewScript(`
	local function record(list)
		local fields = {}
		for i = 1, #list, 2 do fields[list[i]] = list[i + 1] end
		return fields
	end
	if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
	local pruned = 0
	for _, listed in ipairs(redis.call('XINFO', 'GROUPS', KEYS[1])) do
		local group = record(listed)
		if string.sub(group.name, 1, #ARGV[1]) == ARGV[1] and group.consumers > tonumber(ARGV[2]) then
			for _, listed in ipairs(redis.call('XINFO', 'CONSUMERS', KEYS[1], group.name)) do
				local consumer = record(listed)
				if consumer.pending == 0 then
					redis.call('XGROUP', 'DELCONSUMER', KEYS[1], group.name, consumer.name)
					pruned = pruned + 1
				end
			end
		end
	end
	return pruned`)

// PruneConsumers forgets the consumers that have nothing pending, in each of a stream's groups that has more than
// most. Redis keeps every name that has ever read, and makes it again at its next read.
func (c *Client) PruneConsumers(ctx context.Context, stream *driver.Stream, most int) error {
	ourGroups := groupName(stream, &driver.Group{})
	return classify(pruneScript.Run(ctx, c.db, []string{stream.Remote}, ourGroups, most).Err())
}
