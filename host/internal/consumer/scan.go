package consumer

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
)

// The scan reads one page of groups at each interval, however many there are. That fixes its cost, and
// a signal that was lost delays its records by a second for every scanPage groups in the store.
const scanPage, scanInterval = 250, time.Second

// keepScanning wakes the readers whose streams or groups have changed in the store, announced or not.
func (c *consumer) keepScanning(ctx context.Context) {
	ticker := time.NewTicker(scanInterval)
	defer ticker.Stop()
	var after driver.GroupKey
	for {
		select {
		case <-ticker.C:
			after = c.scan(ctx, after)
		case <-ctx.Done():
			return
		}
	}
}

// scan reads the page that follows a group, and returns the group after which to go on.
func (c *consumer) scan(ctx context.Context, after driver.GroupKey) driver.GroupKey {
	c.mu.Lock()
	readers := c.directory.readers
	c.mu.Unlock()
	if readers == 0 {
		return after
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	marks, err := c.Backend.Store().GroupMarks(ctx, after, scanPage)
	if err != nil { // The store logs its own outages.
		return after
	}
	c.wakeAll(func(d *directory) (changed []*reader) {
		for i := range marks {
			changed = append(changed, d.scanned(&marks[i])...)
		}
		return changed
	})
	if len(marks) < scanPage {
		return driver.GroupKey{}
	}
	return marks[len(marks)-1].GroupKey
}
