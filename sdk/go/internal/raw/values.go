package raw

import (
	"maps"
	"slices"
)

// Option is WIT's option<T>.
type Option[T any] struct {
	Value T
	Some  bool
}

// Some returns an option that holds value.
func Some[T any](value T) Option[T] { return Option[T]{Value: value, Some: true} }

// Result is WIT's result<T, E>. It holds Err if Failed is set, and otherwise Value.
type Result[T, E any] struct {
	Value  T
	Err    E
	Failed bool
}

// Bit returns a bool as a core value.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Span returns the eight bytes that stand for a string or a list in memory.
func Span(at, length uint64) uint64 { return at | length<<32 }

// Case returns a discriminant. The host is trusted, so it goes unchecked.
func (g *frame) Case(core uint64, _ uint32) uint32 { return uint32(core) }

// Address returns a core value as an address. The host is trusted, so it goes unchecked.
func (g *frame) Address(core uint64, _, _ uint32) uint32 { return uint32(core) }

// LiftList takes a list from the host.
func LiftList[T any](g *frame, at, length uint64, size, _ uint32, load func(g *frame, at uint32, v *T)) []T {
	list := make([]T, length)
	for i := range list {
		load(g, uint32(at)+uint32(i)*size, &list[i])
	}
	return list
}

// LowerList lays a list out for the host.
func LowerList[T any](g *frame, list []T, size, align uint32, store func(g *frame, at uint32, v *T)) (at, length uint64) {
	base := g.Alloc(uint32(len(list))*size, align)
	for i := range list {
		store(g, base+uint32(i)*size, &list[i])
	}
	return uint64(base), uint64(len(list))
}

// Pairs returns metadata as the contract's list, ordered by key.
func Pairs(metadata map[string]string) []TypesPair {
	var pairs []TypesPair
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		pairs = append(pairs, TypesPair{Key: key, Value: metadata[key]})
	}
	return pairs
}

// Metadata returns the contract's list as a map, which is nil if the list is empty.
func Metadata(pairs []TypesPair) map[string]string {
	if len(pairs) == 0 {
		return nil
	}
	metadata := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		metadata[pair.Key] = pair.Value
	}
	return metadata
}

// Map converts each element of a list.
func Map[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}
