// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

// ConfigEntry is config.entry.
type ConfigEntry struct {
	Key   string
	Value []byte
}

func (v *ConfigEntry) load(g *frame, at uint32) {
	v.Key = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Value = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
}

// ConfigPage is config.page.
type ConfigPage struct {
	Entries []ConfigEntry
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *ConfigPage) load(g *frame, at uint32) {
	v.Entries = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 16, 4, func(g *frame, at uint32, v *ConfigEntry) {
		v.load(g, at)
	})
	v.Cursor = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

//go:wasmimport kiln:host/config@1.0.0 get
func importConfigGet(p0 uint32, p1 uint32, p2 uint32)

// ConfigGet calls config.get.
//
// Returns the key's value, or none.
func ConfigGet(key string) (Option[[]byte], error) {
	var result Result[Option[[]byte], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importConfigGet(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.Some = g.Case(g.Load(at+8, 1), 2) == 1
		if result.Value.Some {
			result.Value.Value = g.LiftBytes(g.Load(at+12, 4), g.Load(at+16, 4))
		}
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/config@1.0.0 get-many
func importConfigGetMany(p0 uint32, p1 uint32, p2 uint32)

// ConfigGetMany calls config.get-many.
//
// Returns a value or none for each key, in order.
func ConfigGetMany(keys []string) ([]Option[[]byte], error) {
	var result Result[[]Option[[]byte], TypesError]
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
	importConfigGetMany(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = LiftList(g, g.Load(at+8, 4), g.Load(at+12, 4), 12, 4, func(g *frame, at uint32, v *Option[[]byte]) {
			v.Some = g.Case(g.Load(at, 1), 2) == 1
			if v.Some {
				v.Value = g.LiftBytes(g.Load(at+4, 4), g.Load(at+8, 4))
			}
		})
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/config@1.0.0 set
func importConfigSet(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// ConfigSet calls config.set.
//
// Stores a value. The last commit wins.
func ConfigSet(key string, value []byte) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	flat[2], flat[3] = g.LowerBytes(value)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importConfigSet(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/config@1.0.0 delete
func importConfigDelete(p0 uint32, p1 uint32, p2 uint32)

// ConfigDelete calls config.delete.
//
// Removes a key, and returns whether it was stored.
func ConfigDelete(key string) (bool, error) {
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
	importConfigDelete(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 1)) != 0
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/config@1.0.0 list
func importConfigList(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32)

// ConfigList calls config.list.
//
// Lists the entries whose keys start with `prefix`, from the store. A limit of 0 is 100.
func ConfigList(prefix string, cursor string, limit int32) (ConfigPage, error) {
	var result Result[ConfigPage, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(prefix)
	flat[2], flat[3] = g.LowerString(cursor)
	flat[4] = uint64(uint32(limit))
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importConfigList(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}
