// Package minheap is a typed priority queue from which any item can be removed. The dispatcher and the CPU
// scheduler use it to find who is next, in time that grows only with the logarithm of the number waiting.
package minheap

import "container/heap"

// Place is where an item is in a [Heap]. An item has one for each heap that it can join. The zero value is outside.
type Place struct{ position int }

// InHeap reports whether the item is in its heap.
func (p *Place) InHeap() bool { return p.position > 0 }

// Heap orders items. It is not safe for concurrent use.
type Heap[T any] struct{ items items[T] }

// New returns an empty heap, whose first item is the one that is before all others.
func New[T any](before func(a, b T) bool, place func(T) *Place) *Heap[T] {
	return &Heap[T]{items[T]{before: before, place: place}}
}

// Len counts the items.
func (h *Heap[T]) Len() int { return len(h.items.all) }

// First returns the first item of a heap that is not empty.
func (h *Heap[T]) First() T { return h.items.all[0] }

// Put adds an item, or moves one whose order has changed.
func (h *Heap[T]) Put(item T) {
	if place := h.items.place(item); place.InHeap() {
		heap.Fix(&h.items, place.position-1)
	} else {
		heap.Push(&h.items, item)
	}
}

// Remove takes an item out, if it is in.
func (h *Heap[T]) Remove(item T) {
	if place := h.items.place(item); place.InHeap() {
		heap.Remove(&h.items, place.position-1)
	}
}

// items implements [heap.Interface]. A position is an index plus one.
type items[T any] struct {
	all    []T
	before func(a, b T) bool
	place  func(T) *Place
}

func (s *items[T]) Len() int           { return len(s.all) }
func (s *items[T]) Less(i, j int) bool { return s.before(s.all[i], s.all[j]) }

func (s *items[T]) Swap(i, j int) {
	s.all[i], s.all[j] = s.all[j], s.all[i]
	s.place(s.all[i]).position = i + 1
	s.place(s.all[j]).position = j + 1
}

func (s *items[T]) Push(item any) {
	s.all = append(s.all, item.(T))
	s.place(item.(T)).position = len(s.all)
}

func (s *items[T]) Pop() any {
	last := len(s.all) - 1
	item := s.all[last]
	clear(s.all[last:])
	s.all = s.all[:last]
	s.place(item).position = 0
	return item
}
