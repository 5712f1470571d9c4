package redis

import "context"

// Ping checks that the server answers, and accepts the credentials.
func (c *Client) Ping(ctx context.Context) error { return c.db.Ping(ctx).Err() }
