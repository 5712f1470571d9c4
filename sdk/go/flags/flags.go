// Package flags evaluates the tenant's feature flags. It needs the grant "flags".
//
// A subject is whom an answer is for, such as a user's id, and may be empty. Every host gives it the
// same answer. Errors match the codes of package kiln.
package flags

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Reason says why a flag gave an answer.
type Reason string

// The reasons.
const (
	// Missing means that there is no such flag.
	Missing Reason = "missing"
	// Override means that the host's environment decided.
	Override Reason = "override"
	// Disabled means that the flag is off for everyone.
	Disabled Reason = "disabled"
	// Static means that the flag gives everyone the same.
	Static Reason = "static"
	// Allowed means that the subject is on the allow list.
	Allowed Reason = "allowed"
	// Excluded means that the subject is not on the allow list, and the percentage is 0.
	Excluded Reason = "excluded"
	// Split means that the subject's place among the percentage or the weights decided.
	Split Reason = "split"
	// NoSubject means that the flag is off because it splits subjects and none was given.
	NoSubject Reason = "no-subject"
)

// Evaluation is a flag's answer for a subject.
type Evaluation struct {
	On bool
	// Variant and Value are empty if there is no such flag.
	Variant string
	Value   json.RawMessage
	Reason  Reason
	// Stale says that the flag is from the cache because the store does not answer.
	Stale bool
}

// Evaluate asks a flag about a subject.
func Evaluate(ctx context.Context, name, subject string) (Evaluation, error) {
	e, err := guest.Ask(ctx, func() (raw.FeatureFlagsEvaluation, error) { return raw.FeatureFlagsEvaluate(name, subject) })
	if err != nil {
		return Evaluation{}, err
	}
	return Evaluation{e.On, e.Variant, json.RawMessage(e.Value), Reason(raw.FeatureFlagsReasonNames[e.Reason]), e.Stale}, nil
}

// Enabled reports whether a flag is on for a subject. One that does not exist is off.
func Enabled(ctx context.Context, name, subject string) (bool, error) {
	e, err := Evaluate(ctx, name, subject)
	return e.On, err
}

// Value returns the subject's variant as a T. It returns fallback if there is no such flag, and with
// any error.
func Value[T any](ctx context.Context, name, subject string, fallback T) (T, error) {
	e, err := Evaluate(ctx, name, subject)
	if err != nil || e.Reason == Missing {
		return fallback, err
	}
	var value T
	if err := json.Unmarshal(e.Value, &value); err != nil {
		return fallback, fmt.Errorf("variant %q of flag %q is not of type %T: %w", e.Variant, name, value, err)
	}
	return value, nil
}
