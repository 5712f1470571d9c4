// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// featureFlagsReason is feature-flags.reason.
//
// Why a flag gave an answer.
type featureFlagsReason uint8

const (
	// There is no such flag, so it is off and has no value.
	featureFlagsReasonMissing featureFlagsReason = 0
	// The host's environment decided.
	featureFlagsReasonOverride featureFlagsReason = 1
	// The flag is off for everyone.
	featureFlagsReasonDisabled featureFlagsReason = 2
	// The flag gives everyone the same.
	featureFlagsReasonStatic featureFlagsReason = 3
	// The subject is on the allow list.
	featureFlagsReasonAllowed featureFlagsReason = 4
	// The subject is not on the allow list, and the percentage is 0.
	featureFlagsReasonExcluded featureFlagsReason = 5
	// The subject's place among the percentage or the weights decided.
	featureFlagsReasonSplit featureFlagsReason = 6
	// The flag is off because it splits subjects and none was given.
	featureFlagsReasonNoSubject featureFlagsReason = 7
)

// featureFlagsReasonNames holds the WIT name of each case.
var featureFlagsReasonNames = []string{"missing", "override", "disabled", "static", "allowed", "excluded", "split", "no-subject"}

// featureFlagsEvaluation is feature-flags.evaluation.
type featureFlagsEvaluation struct {
	// Whether the flag is on for the subject.
	On      bool
	Variant string
	// The variant's value as JSON: a boolean, a string, a number or an object.
	Value  string
	Reason featureFlagsReason
	// Whether the flag is from the cache because the store does not answer.
	Stale bool
}

func (v *featureFlagsEvaluation) store(g *abi.Guest, at uint32) {
	g.Store(at, 1, abi.Bit(v.On))
	g.Store(at+4, 8, abi.Span(g.LowerString(v.Variant)))
	g.Store(at+12, 8, abi.Span(g.LowerString(v.Value)))
	g.Store(at+20, 1, uint64(v.Reason))
	g.Store(at+21, 1, abi.Bit(v.Stale))
}

func featureFlagsImports() []runtime.Import {
	blocks := featureFlagsHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/feature-flags@1.0.0", Name: "evaluate", Blocks: blocks, Func: serveFeatureFlagsEvaluate,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveFeatureFlagsEvaluate(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name    string
		Subject string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Subject = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[featureFlagsEvaluation, typesError]
	ctx, err := scope.admit(in, featureFlagsHost{}.policy())
	if err == nil {
		result.Value, err = featureFlagsHost{scope}.Evaluate(ctx, params.Name, params.Subject)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}
