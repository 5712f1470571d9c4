package tenantdb

import (
	"errors"
	"reflect"
	"runtime"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// opcodesPerProgress is how often SQLite calls the progress handler.
const opcodesPerProgress = 200

// engine is the SQLite inside one connection. The library compiles SQLite to WebAssembly and that to Go, so each
// connection has a linear memory of its own, and a table through which every C function pointer is called.
//
// This is the only file that relies on those internals, which the library hands to extensions. If a new version
// changes them, [engine.install] fails, and so does every test.
type engine struct {
	env *sqlite3.ExtEnv
	// handle is the address of the connection in the linear memory.
	handle int32
}

// engineHooks are called on the goroutine that runs SQLite.
type engineHooks struct {
	// progress is called between opcodes, and interrupts the statement by returning false.
	progress func() bool
	// beforeFunction is called before each SQL function.
	beforeFunction func()
	// beforeCallback is called before each of the small things that SQLite does through a pointer, such as a
	// comparison in a sort or a visit to a node of a parse tree.
	beforeCallback func()
	// beforeAllocation makes the allocation fail by returning false.
	beforeAllocation func(bytes int64) bool
}

func engineOf(conn *sqlite3.Conn) (*engine, error) {
	e := &engine{}
	load := func(env *sqlite3.ExtEnv) *engine {
		e.env = env
		return e
	}
	needsNothing := func() (memory, memoryAlignment, table, tableAlignment int64) { return 0, 0, 0, 0 }
	err := sqlite3.ExtensionInit(conn, load, needsNothing) //nolint:staticcheck // The method that replaces it needs Go 1.27.
	return e, err
}

// Xsqlite3_extension_init implements [sqlite3.ExtensionLibrary].
func (e *engine) Xsqlite3_extension_init(handle, _, _ int32) int32 {
	e.handle = handle
	return 0
}

// memoryBytes returns the size of the linear memory, which never shrinks.
func (e *engine) memoryBytes() int64 { return int64(len(e.env.Buf)) }

// addressSpace returns all that the linear memory can grow into. It is nil if the memory is on Go's heap, as it
// is on old versions of Windows.
func (e *engine) addressSpace() []byte {
	memory, mayBeOnHeap := any(e.env.Memory).(interface{ CanMapFiles() bool })
	if mayBeOnHeap && !memory.CanMapFiles() {
		return nil
	}
	return e.env.Buf[:cap(e.env.Buf)]
}

// markCrashed makes the library close the connection's files without running SQLite again. The library takes a
// stack pointer that is not where it began for the sign of a crash.
func (e *engine) markCrashed() { *e.env.X__stack_pointer() = 0 }

// install puts the hooks into the table of functions.
func (e *engine) install(hooks engineHooks) error {
	table := *e.env.X__indirect_function_table()
	found := 0
	for i, entry := range table {
		replacement := replaceByName(entry, hooks)
		if replacement == nil {
			table[i] = wrapBySignature(entry, hooks)
			continue
		}
		table[i] = replacement
		found++
	}
	if found != 3 {
		return errors.New("this version of go-sqlite3 has no allocator or progress handler where tenantdb expects it")
	}
	e.env.Xsqlite3_progress_handler_go(e.handle, opcodesPerProgress)
	return nil
}

// replaceByName returns what takes the place of the allocator or the progress handler, and nil for any other entry.
func replaceByName(entry any, hooks engineHooks) any {
	switch call := entry.(type) {
	case func(int32) int32:
		switch nameOf(call) {
		case "_go_progress_handler":
			return func(int32) (interrupt int32) {
				if hooks.progress() {
					return 0
				}
				return 1
			}
		case "_sqlite3MemMalloc":
			return func(bytes int32) (address int32) {
				if !hooks.beforeAllocation(int64(bytes)) {
					return 0
				}
				return call(bytes)
			}
		}
	case func(int32, int32) int32:
		if nameOf(call) == "_sqlite3MemRealloc" {
			return func(old, bytes int32) (address int32) {
				if !hooks.beforeAllocation(int64(bytes)) {
					return 0
				}
				return call(old, bytes)
			}
		}
	}
	return nil
}

// nameOf returns the name of a method value.
func nameOf(function any) string {
	name := runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name()
	return strings.TrimSuffix(name[strings.LastIndexByte(name, '.')+1:], "-fm")
}

// wrapBySignature returns an entry that calls a hook first. Other signatures are mostly those of files and locks.
func wrapBySignature(entry any, hooks engineHooks) any {
	beforeFunction, beforeCallback := hooks.beforeFunction, hooks.beforeCallback
	switch call := entry.(type) {
	case func(int32, int32, int32): // Scalar functions, and the steps of aggregates.
		return func(a, b, c int32) {
			beforeFunction()
			call(a, b, c)
		}
	case func(int32, int32) int32: // Visitors of parse trees.
		return func(a, b int32) int32 {
			beforeCallback()
			return call(a, b)
		}
	case func(int32, int32, int32) int32: // Comparisons in indexes.
		return func(a, b, c int32) int32 {
			beforeCallback()
			return call(a, b, c)
		}
	case func(int32, int32, int32, int32, int32) int32: // Collations.
		return func(a, b, c, d, e int32) int32 {
			beforeCallback()
			return call(a, b, c, d, e)
		}
	case func(int32, int32, int32, int32, int32, int32) int32: // Comparisons in sorts.
		return func(a, b, c, d, e, f int32) int32 {
			beforeCallback()
			return call(a, b, c, d, e, f)
		}
	}
	return entry
}
