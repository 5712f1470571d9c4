package guest

import (
	"context"
	"sync"
	"time"
)

// callContext ends with its call, or at its deadline. Most handlers never wait on it, so it sets no timer
// until one asks for Done.
type callContext struct {
	deadline time.Time // zero for none

	mu    sync.Mutex
	ended error
	// armed is the standard context that answers for this one from then on.
	armed  context.Context
	cancel context.CancelFunc
}

func newCallContext(timeout time.Duration) *callContext {
	if timeout == 0 {
		return &callContext{}
	}
	return &callContext{deadline: time.Now().Add(timeout)}
}

func (c *callContext) Deadline() (time.Time, bool) { return c.deadline, !c.deadline.IsZero() }

func (c *callContext) Done() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.armed == nil {
		if c.deadline.IsZero() || c.ended == context.Canceled { //nolint:errorlint // It is that very value.
			c.armed, c.cancel = context.WithCancel(context.Background())
		} else {
			c.armed, c.cancel = context.WithDeadline(context.Background(), c.deadline)
		}
		if c.ended != nil {
			c.cancel()
		}
	}
	return c.armed.Done()
}

func (c *callContext) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.armed != nil {
		return c.armed.Err()
	}
	if c.ended == nil && !c.deadline.IsZero() && time.Until(c.deadline) <= 0 {
		c.ended = context.DeadlineExceeded
	}
	return c.ended
}

// Value lets package context find the armed context, so that a child needs no goroutine to follow it.
func (c *callContext) Value(key any) any {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.armed == nil {
		return nil
	}
	return c.armed.Value(key)
}

func (c *callContext) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.armed != nil {
		c.cancel()
	} else if c.ended == nil {
		c.ended = context.Canceled
	}
}
