package driver

import (
	"slices"
	"sync"
)

// Bus is [Signals] within one process. The zero value is ready for use.
type Bus struct {
	mu sync.RWMutex
	// Each slice is replaced, never changed, so that callbacks run without the lock.
	channels map[string][]*listener
}

type listener struct {
	onMessage func(string)
	onResync  func()
}

// Listen implements [Signals]. A callback that is under way may finish after stop returns.
func (b *Bus) Listen(channel string, onMessage func(payload string), onResync func()) (stop func()) {
	added := &listener{onMessage, onResync}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.channels == nil {
		b.channels = map[string][]*listener{}
	}
	b.channels[channel] = append(slices.Clip(b.channels[channel]), added)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.channels[channel] = slices.DeleteFunc(slices.Clone(b.channels[channel]), func(l *listener) bool { return l == added })
		if len(b.channels[channel]) == 0 {
			delete(b.channels, channel)
		}
	}
}

// Notify implements [Signals].
func (b *Bus) Notify(channel, payload string) {
	b.mu.RLock()
	listeners := b.channels[channel]
	b.mu.RUnlock()
	for _, l := range listeners {
		l.onMessage(payload)
	}
}

// Resync tells every listener that signals may have been missed.
func (b *Bus) Resync() {
	var listeners []*listener
	b.mu.RLock()
	for _, onChannel := range b.channels {
		listeners = append(listeners, onChannel...)
	}
	b.mu.RUnlock()
	for _, l := range listeners {
		if l.onResync != nil {
			l.onResync()
		}
	}
}
