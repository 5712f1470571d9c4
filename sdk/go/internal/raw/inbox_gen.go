// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

//go:wasmimport kiln:host/inbox@1.0.0 first
func importInboxFirst(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// InboxFirst calls inbox.first.
//
// Records a message as part of an atomic call's commit, and returns false if the consumer has had it
// before. In any other call it is `precondition`.
func InboxFirst(consumer string, id string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(consumer)
	flat[2], flat[3] = g.LowerString(id)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importInboxFirst(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/inbox@1.0.0 seen
func importInboxSeen(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// InboxSeen calls inbox.seen.
func InboxSeen(consumer string, id string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(consumer)
	flat[2], flat[3] = g.LowerString(id)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importInboxSeen(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}
