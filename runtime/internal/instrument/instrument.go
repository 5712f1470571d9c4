// Package instrument bounds a WebAssembly 2.0 module and rewrites it so that a host can stop it,
// snapshot it and reset it.
//
// It does not check types: the compiler does that on the rewritten module. It does check every
// index against the original module's ranges, so that guest code cannot name anything injected
// after them, and it writes opcodes and indices in their shortest encoding, so that the compiler
// cannot find instruction boundaries in other places than this package did.
package instrument

import "strconv"

// Version is part of every cache key. Raise it whenever the same input gives different output.
const Version = 5

// Names that the rewritten module imports and exports.
const (
	// TickModule and TickName are the import, of type [] -> [], called after each Quantum of fuel.
	TickModule = "kiln:runtime"
	TickName   = "tick"

	// Reserved starts every injected name. A guest cannot export a name that starts with it.
	Reserved = TickModule + "/"
	// StartExport is the module's start function, which no longer runs on instantiation.
	StartExport = Reserved + "start"
	// TaintExport is a global that turns non-zero when the guest changes state that lies outside
	// its memory and its numeric globals.
	TaintExport = Reserved + "taint"
	// RefusedExport is a global that turns non-zero when memory.grow fails.
	RefusedExport = Reserved + "refused"
)

// GlobalExport names the export of the nth mutable numeric global.
func GlobalExport(n int) string { return Reserved + "global" + strconv.Itoa(n) }

// Quantum is the fuel between two ticks, and BytesPerFuel the bulk work that one unit pays for.
const (
	Quantum      = 100_000
	BytesPerFuel = 1 << bytesShift
	bytesShift   = 6
)

// PageSize is the unit of WebAssembly memory. MaxPages is one short of 4 GiB, a length that the
// compiled bounds checks cannot represent.
const (
	PageSize = 1 << 16
	MaxPages = 1<<16 - 1
)

// Bounds on a module. The compiler allocates from declared counts, so each has a limit.
const (
	MaxModuleBytes = 64 << 20

	maxTypes         = 10_000
	maxTypeValues    = 1_000 // parameters, or results, of one type
	maxAllTypeValues = 200_000
	maxImports       = 2_000
	maxFunctions     = 250_000
	maxTables        = 16
	MaxTableEntries  = 1 << 19 // in all tables, after growth
	maxGlobals       = 10_000
	maxExports       = 20_000
	maxSegments      = 100_000 // of elements, and of data
	maxElements      = 1 << 19 // in all segments
	maxFunctionBytes = 8 << 20
	maxLocals        = 50_000
	maxAllLocals     = 10_000_000
	maxNesting       = 20_000
	maxBranchTargets = 1 << 17
	maxNameBytes     = 1_024 // of an import or export
	maxDebugName     = 200   // longer function names are cut
)

// Signature is a function type, as value type bytes.
type Signature struct{ Params, Results []byte }

// Import is a function that the guest imports.
type Import struct {
	Module, Name string
	Signature
}

// Info is what a host needs to know about a module.
type Info struct {
	Imports []Import
	// Exports holds the guest's own exported functions.
	Exports map[string]Signature
	// MinPages and MaxPages are the declared memory size. The rewritten module declares no
	// maximum: the host enforces it.
	MinPages, MaxPages uint32
	// Globals counts the exports named by GlobalExport.
	Globals int
	// TableEntries is the initial size of all tables.
	TableEntries int
	HasStart     bool
}

// Segment is bytes that memory holds at Offset before any guest code runs.
type Segment struct {
	Offset uint32
	Bytes  []byte
}

// Result is a rewritten module.
type Result struct {
	// Wasm has no active data segments, so instantiating it leaves a snapshot's pages untouched.
	Wasm []byte
	// Outline is Wasm with every function body replaced by a trap.
	Outline []byte
	// Data is the active segments, in order. Each lies within the initial memory.
	Data []Segment
}
