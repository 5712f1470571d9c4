package canon

import "github.com/kilnhost/kiln/abi/internal/wit"

// Core is a core WebAssembly value type.
type Core string

// The core types.
const (
	I32 Core = "i32"
	I64 Core = "i64"
	F32 Core = "f32"
	F64 Core = "f64"
)

// Past these counts of core values, parameters and results travel through memory.
const (
	maxFlatParams  = 16
	maxFlatResults = 1
)

// Flatten returns the core values that stand for a value of t.
func Flatten(t *wit.Type) []Core {
	switch t = t.Underlying(); {
	case t.Kind == wit.U64, t.Kind == wit.S64:
		return []Core{I64}
	case t.Kind == wit.F32:
		return []Core{F32}
	case t.Kind == wit.F64:
		return []Core{F64}
	case t.Kind == wit.String, t.Kind == wit.List:
		return []Core{I32, I32}
	case t.Kind == wit.Record:
		var flat []Core
		for _, field := range t.Parts() {
			flat = append(flat, Flatten(field)...)
		}
		return flat
	case t.HasCases():
		return append([]Core{I32}, joinPayloads(t)...)
	default:
		return []Core{I32}
	}
}

// joinPayloads returns core values that are wide enough for the payload of any case.
func joinPayloads(t *wit.Type) []Core {
	var joined []Core
	for _, payload := range t.Parts() {
		for i, core := range Flatten(payload) {
			switch {
			case i == len(joined):
				joined = append(joined, core)
			case joined[i] == core:
			case joined[i] == I32 && core == F32, joined[i] == F32 && core == I32:
				joined[i] = I32
			default:
				joined[i] = I64
			}
		}
	}
	return joined
}

// Signature is the core function that stands for a WIT function.
type Signature struct {
	Params, Results []Core
	// ParamsInMemory means that the first parameter is the address of a [ParamRecord].
	ParamsInMemory bool
	// ResultInMemory means that an import takes the address for its result as its last parameter, and
	// that an export returns the address of its result.
	ResultInMemory bool
}

// ParamRecord returns f's parameters as the fields of one record.
func ParamRecord(f *wit.Func) *wit.Type { return &wit.Type{Kind: wit.Record, Members: f.Params} }

// Export returns the signature with which a guest exports f.
func Export(f *wit.Func) Signature {
	s := Signature{Params: Flatten(ParamRecord(f))}
	if len(s.Params) > maxFlatParams {
		s.Params, s.ParamsInMemory = []Core{I32}, true
	}
	if f.Result != nil {
		s.Results = Flatten(f.Result)
	}
	if len(s.Results) > maxFlatResults {
		s.Results, s.ResultInMemory = []Core{I32}, true
	}
	return s
}

// Import returns the signature with which a guest imports f.
func Import(f *wit.Func) Signature {
	s := Export(f)
	if s.ResultInMemory {
		s.Params, s.Results = append(s.Params, I32), nil
	}
	return s
}

// ExportName returns the core name under which a guest exports f. An import's module is its
// interface's ID, and its name is the function's.
func ExportName(f *wit.Func) string { return f.Owner.ID() + "#" + f.Name }
