// Package abi moves values in and out of a guest's memory under the Component Model's canonical ABI.
// The host's bindings, which are generated from the WIT, are written in its terms.
//
// The guest is taken to be hostile. Every access is checked, every value is copied, and nothing that
// this package returns refers to the guest's memory.
package abi

//go:generate go run ./internal/generate ..

import "github.com/tetratelabs/wazero/api"

// The exports through which the host gets memory from a guest.
const (
	// ReallocExport is the canonical ABI's allocator: (old, old size, align, size) -> address.
	ReallocExport = "cabi_realloc"
	// ArenaExport is optional: () -> the address of two u32s, next and end. The host takes memory by
	// raising next, and calls ReallocExport only for what does not fit.
	ArenaExport = "kiln_arena"
	// PostReturnPrefix, before an export's name, names the optional export that frees its result.
	PostReturnPrefix = "cabi_post_"
)

// Instance is the running guest.
type Instance interface {
	// Memory returns the guest's memory, which is valid until the next Invoke.
	Memory() []byte
	HasExport(name string) bool
	// Invoke calls an export, with its parameters in stack, and leaves its results there.
	Invoke(export string, stack []uint64) error
	// Charge makes the guest pay for bytes that were copied for it. An error stops the guest.
	Charge(bytes int) error
	// Reserve makes the call pay for memory that the host is about to allocate. An error stops the guest.
	Reserve(bytes int64) error
}

// Export is a function that a guest may export, with the core signature that it must then have.
type Export struct {
	Name            string
	Params, Results []api.ValueType
}

// Allocators returns the exports that give the host memory.
func Allocators() []Export {
	const i32 = api.ValueTypeI32
	return []Export{
		{Name: ReallocExport, Params: []api.ValueType{i32, i32, i32, i32}, Results: []api.ValueType{i32}},
		{Name: ArenaExport, Results: []api.ValueType{i32}},
	}
}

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
