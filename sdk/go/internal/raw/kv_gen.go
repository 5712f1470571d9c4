// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// KVEntry is kv.entry.
type KVEntry struct {
	Key   string
	Value []byte
	// Changes with every write of the value and is never reused, even after a delete. Never 0.
	Version   int64
	ExpiresAt Option[time.Time]
}

func (v *KVEntry) load(g *frame, at uint32) {
	v.Key = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Value = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Version = int64(g.Load(at+16, 8))
	v.ExpiresAt.Some = g.Case(g.Load(at+24, 1), 2) == 1
	if v.ExpiresAt.Some {
		v.ExpiresAt.Value = time.UnixMicro(int64(g.Load(at+32, 8))).UTC()
	}
}

// KVCondition is kv.condition.
//
// When a `set` takes effect.
type KVCondition uint8

const (
	KVConditionAlways    KVCondition = 0
	KVConditionIfAbsent  KVCondition = 1
	KVConditionIfPresent KVCondition = 2
)

// KVConditionNames holds the WIT name of each case.
var KVConditionNames = []string{"always", "if-absent", "if-present"}

// KVOutcome is kv.outcome.
type KVOutcome struct {
	// False if the write's condition did not hold.
	Written bool
	// The key's version now, written or not, or 0 if it is absent.
	Version int64
}

func (v *KVOutcome) load(g *frame, at uint32) {
	v.Written = uint32(g.Load(at, 1)) != 0
	v.Version = int64(g.Load(at+8, 8))
}

// KVPage is kv.page.
type KVPage struct {
	Entries []KVEntry
	// Continues the scan. Empty after the last page.
	Cursor string
}

func (v *KVPage) load(g *frame, at uint32) {
	v.Entries = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 40, 8, func(g *frame, at uint32, v *KVEntry) {
		v.load(g, at)
	})
	v.Cursor = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

//go:wasmimport kiln:host/kv@1.0.0 get
func importKVGet(p0 uint32, p1 uint32, p2 uint32)

// KVGet calls kv.get.
//
// Returns the key's entry, or none.
func KVGet(key string) (Option[KVEntry], error) {
	var result Result[Option[KVEntry], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	at = g.Alloc(56, 8)
	flat[2] = uint64(at)
	importKVGet(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.Some = g.Case(g.Load(at+8, 1), 2) == 1
		if result.Value.Some {
			result.Value.Value.load(g, at+16)
		}
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 get-many
func importKVGetMany(p0 uint32, p1 uint32, p2 uint32)

// KVGetMany calls kv.get-many.
//
// Returns an entry or none for each key, in order, from one snapshot.
func KVGetMany(keys []string) ([]Option[KVEntry], error) {
	var result Result[[]Option[KVEntry], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = LowerList(g, keys, 8, 4, func(g *frame, at uint32, v *string) {
		g.Store(at, 8, Span(g.LowerString(*v)))
	})
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importKVGetMany(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = LiftList(g, g.Load(at+8, 4), g.Load(at+12, 4), 48, 8, func(g *frame, at uint32, v *Option[KVEntry]) {
			v.Some = g.Case(g.Load(at, 1), 2) == 1
			if v.Some {
				v.Value.load(g, at+8)
			}
		})
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 set
func importKVSet(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint64, p5 uint32, p6 uint32)

// KVSet calls kv.set.
//
// Writes a value that expires after `ttl`, or never if that is 0.
func KVSet(key string, value []byte, ttl time.Duration, condition KVCondition) (KVOutcome, error) {
	var result Result[KVOutcome, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	flat[2], flat[3] = g.LowerBytes(value)
	flat[4] = uint64(ttl)
	flat[5] = uint64(condition)
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importKVSet(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), flat[4], uint32(flat[5]), uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 compare-and-swap
func importKVCompareAndSwap(p0 uint32, p1 uint32, p2 uint64, p3 uint32, p4 uint32, p5 uint64, p6 uint32)

// KVCompareAndSwap calls kv.compare-and-swap.
//
// Writes a value if the key still has the given version. Version 0 means that it must be absent.
func KVCompareAndSwap(key string, version int64, value []byte, ttl time.Duration) (KVOutcome, error) {
	var result Result[KVOutcome, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	flat[2] = uint64(version)
	flat[3], flat[4] = g.LowerBytes(value)
	flat[5] = uint64(ttl)
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importKVCompareAndSwap(uint32(flat[0]), uint32(flat[1]), flat[2], uint32(flat[3]), uint32(flat[4]), flat[5], uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 delete
func importKVDelete(p0 uint32, p1 uint32, p2 uint32)

// KVDelete calls kv.delete.
//
// Removes a key, and returns whether it was there.
func KVDelete(key string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importKVDelete(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 exists
func importKVExists(p0 uint32, p1 uint32, p2 uint32)

// KVExists calls kv.exists.
func KVExists(key string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importKVExists(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 increment
func importKVIncrement(p0 uint32, p1 uint32, p2 uint64, p3 uint64, p4 uint32)

// KVIncrement calls kv.increment.
//
// Adds to a value that is decimal text, and returns the sum. An absent key starts from 0 and gets
// `ttl`; a present one keeps its expiry. A value that is no number is `precondition`, and overflow
// is `limit`.
func KVIncrement(key string, delta int64, ttl time.Duration) (int64, error) {
	var result Result[int64, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	flat[2] = uint64(delta)
	flat[3] = uint64(ttl)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importKVIncrement(uint32(flat[0]), uint32(flat[1]), flat[2], flat[3], uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = int64(g.Load(at+8, 8))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 add
func importKVAdd(p0 uint32, p1 uint32, p2 uint64, p3 uint64, p4 uint32)

// KVAdd calls kv.add.
//
// Is `increment` without the sum. In an atomic call it does not read the key, so it never conflicts,
// and a value that is no number fails the commit.
func KVAdd(key string, delta int64, ttl time.Duration) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	flat[2] = uint64(delta)
	flat[3] = uint64(ttl)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importKVAdd(uint32(flat[0]), uint32(flat[1]), flat[2], flat[3], uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 expire
func importKVExpire(p0 uint32, p1 uint32, p2 uint64, p3 uint32)

// KVExpire calls kv.expire.
//
// Makes a key expire after `ttl`, and returns whether it was there.
func KVExpire(key string, ttl time.Duration) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [4]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	flat[2] = uint64(ttl)
	at = g.Alloc(32, 8)
	flat[3] = uint64(at)
	importKVExpire(uint32(flat[0]), uint32(flat[1]), flat[2], uint32(flat[3]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 persist
func importKVPersist(p0 uint32, p1 uint32, p2 uint32)

// KVPersist calls kv.persist.
//
// Removes a key's expiry, and returns whether the key was there.
func KVPersist(key string) (bool, error) {
	var result Result[bool, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importKVPersist(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/kv@1.0.0 scan
func importKVScan(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32)

// KVScan calls kv.scan.
//
// Lists the entries whose keys start with `prefix`, in the order of the keys' bytes. The first page
// has an empty cursor, and a limit of 0 is 100. Without `values` every value is empty. A scan is not
// a snapshot.
func KVScan(prefix string, values bool, cursor string, limit int32) (KVPage, error) {
	var result Result[KVPage, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(prefix)
	flat[2] = Bit(values)
	flat[3], flat[4] = g.LowerString(cursor)
	flat[5] = uint64(uint32(limit))
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importKVScan(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}
