package kafka

import "context"

// Ping checks that a broker answers, and accepts the credentials.
func (c *Client) Ping(ctx context.Context) error { return c.client.Ping(ctx) }
