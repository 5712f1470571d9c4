package redis

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Ping checks that the server answers, accepts the credentials, and will keep streams. One that refuses INFO is
// taken on trust.
func (c *Client) Ping(ctx context.Context) error {
	if err := c.db.Ping(ctx).Err(); err != nil {
		return err
	}
	info := c.db.InfoMap(ctx)
	// Streams have no expiry, so only the allkeys policies evict them.
	policy, bounded := info.Item("Memory", "maxmemory_policy"), info.Item("Memory", "maxmemory") != "0"
	switch {
	case info.Item("Cluster", "cluster_enabled") == "1":
		return errors.New("it is a cluster, and Kiln needs a single primary")
	case bounded && strings.HasPrefix(policy, "allkeys-"):
		return fmt.Errorf("its maxmemory-policy is %s, which deletes streams when memory is short; set it to noeviction", policy)
	}
	return nil
}
