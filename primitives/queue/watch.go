package queue

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// watcher tells those who wait for jobs which queues may have some. Signals tell it early; one poll
// for all queues, which runs only while someone waits, tells it for certain.
type watcher struct {
	store   driver.Store
	logger  *slog.Logger
	catchUp bell
	stop    context.CancelFunc
	stopped chan struct{}

	mu      sync.Mutex
	waiters map[driver.QueueName]map[bell]struct{}
	// backlogs has, for each call of Watch, the queues that it has yet to report.
	backlogs map[bell]map[driver.QueueName]struct{}
}

// bell holds one ring at most, so ringing never blocks.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

func closed() error { return fault.New(fault.Unavailable, "the backend is closed") }

func startWatcher(store driver.Store, interval time.Duration, logger *slog.Logger) *watcher {
	ctx, stop := context.WithCancel(context.Background())
	w := &watcher{
		store: store, logger: logger, catchUp: newBell(), stop: stop, stopped: make(chan struct{}),
		waiters: map[driver.QueueName]map[bell]struct{}{}, backlogs: map[bell]map[driver.QueueName]struct{}{},
	}
	stopListening := store.Listen(driver.WakeChannel, func(payload string) {
		if wake, ok := driver.DecodeWake(payload); ok {
			w.wake(wake.QueueName)
		}
	}, w.catchUp.ring)
	go func() {
		defer close(w.stopped)
		defer stopListening()
		w.keepPolling(ctx, interval)
	}()
	return w
}

// Close ends every wait.
func (w *watcher) Close() {
	w.stop()
	<-w.stopped
}

// Watch implements primitives.Backend.WatchQueues.
func (w *watcher) Watch(ctx context.Context, onWork func(tenant, queue string)) {
	woken := newBell()
	swap := func() map[driver.QueueName]struct{} {
		w.mu.Lock()
		defer w.mu.Unlock()
		backlog := w.backlogs[woken]
		w.backlogs[woken] = map[driver.QueueName]struct{}{}
		return backlog
	}
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.backlogs, woken)
	}()
	swap()
	w.catchUp.ring()
	for {
		select {
		case <-woken:
			for name := range swap() {
				onWork(name.Tenant, name.Queue)
			}
		case <-w.stopped:
			return
		case <-ctx.Done():
			return
		}
	}
}

// await returns a bell that rings when the queue may have a job, until stop is called.
func (w *watcher) await(name driver.QueueName) (woken bell, stop func()) {
	woken = newBell()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiters[name] == nil {
		w.waiters[name] = map[bell]struct{}{}
	}
	w.waiters[name][woken] = struct{}{}
	return woken, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if delete(w.waiters[name], woken); len(w.waiters[name]) == 0 {
			delete(w.waiters, name)
		}
	}
}

func (w *watcher) wake(name driver.QueueName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for woken := range w.waiters[name] {
		woken.ring()
	}
	for woken, backlog := range w.backlogs {
		backlog[name] = struct{}{}
		woken.ring()
	}
}

func (w *watcher) idle() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.waiters)+len(w.backlogs) == 0
}
