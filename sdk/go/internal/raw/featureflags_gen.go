// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

// FeatureFlagsReason is feature-flags.reason.
//
// Why a flag gave an answer.
type FeatureFlagsReason uint8

const (
	// There is no such flag, so it is off and has no value.
	FeatureFlagsReasonMissing FeatureFlagsReason = 0
	// The host's environment decided.
	FeatureFlagsReasonOverride FeatureFlagsReason = 1
	// The flag is off for everyone.
	FeatureFlagsReasonDisabled FeatureFlagsReason = 2
	// The flag gives everyone the same.
	FeatureFlagsReasonStatic FeatureFlagsReason = 3
	// The subject is on the allow list.
	FeatureFlagsReasonAllowed FeatureFlagsReason = 4
	// The subject is not on the allow list, and the percentage is 0.
	FeatureFlagsReasonExcluded FeatureFlagsReason = 5
	// The subject's place among the percentage or the weights decided.
	FeatureFlagsReasonSplit FeatureFlagsReason = 6
	// The flag is off because it splits subjects and none was given.
	FeatureFlagsReasonNoSubject FeatureFlagsReason = 7
)

// FeatureFlagsReasonNames holds the WIT name of each case.
var FeatureFlagsReasonNames = []string{"missing", "override", "disabled", "static", "allowed", "excluded", "split", "no-subject"}

// FeatureFlagsEvaluation is feature-flags.evaluation.
type FeatureFlagsEvaluation struct {
	// Whether the flag is on for the subject.
	On      bool
	Variant string
	// The variant's value as JSON: a boolean, a string, a number or an object.
	Value  string
	Reason FeatureFlagsReason
	// Whether the flag is from the cache because the store does not answer.
	Stale bool
}

func (v *FeatureFlagsEvaluation) load(g *frame, at uint32) {
	v.On = uint32(g.Load(at, 1)) != 0
	v.Variant = g.LiftString(g.Load(at+4, 4), g.Load(at+8, 4))
	v.Value = g.LiftString(g.Load(at+12, 4), g.Load(at+16, 4))
	v.Reason = FeatureFlagsReason(g.Case(g.Load(at+20, 1), 8))
	v.Stale = uint32(g.Load(at+21, 1)) != 0
}

//go:wasmimport kiln:host/feature-flags@1.0.0 evaluate
func importFeatureFlagsEvaluate(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32)

// FeatureFlagsEvaluate calls feature-flags.evaluate.
//
// Asks a flag about a subject, such as a user's id, which may be empty. Every host gives the same
// answer.
func FeatureFlagsEvaluate(name string, subject string) (FeatureFlagsEvaluation, error) {
	var result Result[FeatureFlagsEvaluation, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(name)
	flat[2], flat[3] = g.LowerString(subject)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importFeatureFlagsEvaluate(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}
