// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

//go:wasmimport kiln:host/job@1.0.0 save
func importJobSave(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32)

// JobSave calls job.save.
//
// Saves a checkpoint (up to 64 KiB) for the job's next attempt, progress (up to 1 KiB) for its status,
// or both, and returns once they are stored. None leaves what was saved before.
func JobSave(checkpoint Option[[]byte], progress Option[string]) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [7]uint64
	var at uint32
	flat[0] = Bit(checkpoint.Some)
	if checkpoint.Some {
		flat[1], flat[2] = g.LowerBytes(checkpoint.Value)
	}
	flat[3] = Bit(progress.Some)
	if progress.Some {
		flat[4], flat[5] = g.LowerString(progress.Value)
	}
	at = g.Alloc(32, 8)
	flat[6] = uint64(at)
	importJobSave(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}
