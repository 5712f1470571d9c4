package telemetry

import (
	"iter"
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// table is a bounded set of series. Finding one takes no lock, since a change replaces the map.
type table[K comparable, V any] struct {
	mu   sync.Mutex
	rows atomic.Pointer[map[K]*row[V]]
}

type row[V any] struct {
	value V
	since time.Time
	// used is set if the row has been asked for since the last sweep.
	used atomic.Bool
}

func (t *table[K, V]) load() map[K]*row[V] {
	if rows := t.rows.Load(); rows != nil {
		return *rows
	}
	return nil
}

// find returns a key's row, which it adds if the table has fewer than most. Otherwise it returns nil.
func (t *table[K, V]) find(key K, most int) *V {
	rows := t.load()
	r := rows[key]
	if r == nil && len(rows) < most {
		r = t.add(key, most)
	}
	if r == nil {
		return nil
	}
	if !r.used.Load() {
		r.used.Store(true)
	}
	return &r.value
}

// findOr is find, with a row that all keys without one share.
func (t *table[K, V]) findOr(key K, most int, shared K) *V {
	if value := t.find(key, most); value != nil {
		return value
	}
	return t.find(shared, unbounded)
}

const unbounded = 1 << 30

func (t *table[K, V]) add(key K, most int) *row[V] {
	t.mu.Lock()
	defer t.mu.Unlock()
	old := t.load()
	if old[key] != nil || len(old) >= most {
		return old[key]
	}
	rows := map[K]*row[V]{key: {since: time.Now()}}
	maps.Copy(rows, old)
	t.rows.Store(&rows)
	return rows[key]
}

func (t *table[K, V]) all() iter.Seq2[K, *V] {
	return func(yield func(K, *V) bool) {
		for key, r := range t.load() {
			if !yield(key, &r.value) {
				return
			}
		}
	}
}

func (t *table[K, V]) keep(wanted func(K, *row[V]) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	rows := maps.Clone(t.load())
	maps.DeleteFunc(rows, func(key K, r *row[V]) bool { return !wanted(key, r) })
	t.rows.Store(&rows)
}

// sweep drops the rows that were idle since the sweep before, if the table is full.
func (t *table[K, V]) sweep(most int) {
	full := len(t.load()) >= most
	t.keep(func(_ K, r *row[V]) bool { return r.used.Swap(false) || !full })
}
