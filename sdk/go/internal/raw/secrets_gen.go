// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

//go:wasmimport kiln:host/secrets@1.0.0 get
func importSecretsGet(p0 uint32, p1 uint32, p2 uint32)

// SecretsGet calls secrets.get.
//
// Returns the secret's value, or none.
func SecretsGet(name string) (Option[[]byte], error) {
	var result Result[Option[[]byte], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importSecretsGet(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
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
