// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

// LogLevel is log.level.
type LogLevel uint8

const (
	LogLevelDebug LogLevel = 0
	LogLevelInfo  LogLevel = 1
	LogLevelWarn  LogLevel = 2
	LogLevelError LogLevel = 3
)

// LogLevelNames holds the WIT name of each case.
var LogLevelNames = []string{"debug", "info", "warn", "error"}

//go:wasmimport kiln:host/log@1.0.0 write
func importLogWrite(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32)

// LogWrite calls log.write.
//
// Adds a line. The host bounds how much of a call's log it keeps, and drops the rest without an error.
func LogWrite(level LogLevel, message string, attrs []TypesPair) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0] = uint64(level)
	flat[1], flat[2] = g.LowerString(message)
	flat[3], flat[4] = LowerList(g, attrs, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importLogWrite(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}
