// Package memo names what Kiln uses of a bounded cache in memory.
package memo

import "iter"

// Cache is the type for a field that holds an otter cache. Were the field of otter's own generic type, Go
// would compile all of otter again in every package that can reach the struct, at about two seconds each.
type Cache[K comparable, V any] interface {
	GetIfPresent(key K) (value V, found bool)
	Set(key K, value V) (held V, added bool)
	Invalidate(key K) (value V, found bool)
	InvalidateAll()
	Keys() iter.Seq[K]
}
