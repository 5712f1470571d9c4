package config

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

const (
	// MaxSubjectBytes bounds a subject.
	MaxSubjectBytes = 512

	maxVariants, maxWeight = 100, 1_000_000
	// buckets is how finely a percentage divides subjects.
	buckets = 1_000_000
)

// Flag is a feature flag: whom it is on for, and what each subject gets.
type Flag struct {
	Name       string    `json:"name"`
	Enabled    bool      `json:"enabled" doc:"While false, the flag is off for everyone."`
	Allow      []string  `json:"allow,omitempty" doc:"Subjects that it is on for, whatever the percentage."`
	Percent    *float64  `json:"percent,omitempty" doc:"The share of other subjects that it is on for. 100 unless given, or 0 if there is an allow list."`
	Variants   []Variant `json:"variants,omitempty" doc:"At least two, with values of one type. Unless given, off is false and on is true."`
	OffVariant string    `json:"off_variant,omitempty" doc:"What a subject gets that the flag is off for. The first variant unless given."`
}

// Variant is a value that a flag can have.
type Variant struct {
	Name   string          `json:"name"`
	Value  json.RawMessage `json:"value" doc:"A boolean, a string, a number or an object."`
	Weight int             `json:"weight,omitempty" doc:"Its share of the subjects that the flag is on for. If no variant has one, all but the off variant share alike."`
}

// Reason says why a flag gave an answer.
type Reason string

// The reasons.
const (
	// ReasonMissing means that there is no such flag.
	ReasonMissing Reason = "missing"
	// ReasonOverride means that the host's environment decided.
	ReasonOverride Reason = "override"
	// ReasonDisabled means that the flag is off for everyone.
	ReasonDisabled Reason = "disabled"
	// ReasonStatic means that the flag gives everyone the same.
	ReasonStatic Reason = "static"
	// ReasonAllowed means that the subject is on the allow list.
	ReasonAllowed Reason = "allowed"
	// ReasonExcluded means that the subject is not on the allow list, and the percentage is 0.
	ReasonExcluded Reason = "excluded"
	// ReasonSplit means that the subject's place among the percentage or the weights decided.
	ReasonSplit Reason = "split"
	// ReasonNoSubject means that the flag is off because it splits subjects and none was given.
	ReasonNoSubject Reason = "no-subject"
)

// Evaluation is a flag's answer for a subject.
type Evaluation struct {
	Name    string          `json:"name"`
	On      bool            `json:"on" doc:"Whether the flag is on for the subject."`
	Variant string          `json:"variant,omitempty" doc:"Absent if there is no such flag."`
	Value   json.RawMessage `json:"value,omitempty" doc:"The variant's value."`
	Reason  Reason          `json:"reason" enum:"missing,override,disabled,static,allowed,excluded,split,no-subject"`
	Stale   bool            `json:"stale,omitempty" doc:"Whether the flag is from the cache because the store does not answer."`
}

// complete returns a copy of the flag with its defaults filled in and its allow list sorted.
func (f Flag) complete() *Flag {
	f.Allow = slices.Compact(slices.Sorted(slices.Values(f.Allow)))
	if f.Percent == nil {
		if f.Percent = new(100.0); len(f.Allow) > 0 {
			*f.Percent = 0
		}
	}
	if f.Variants = slices.Clone(f.Variants); len(f.Variants) == 0 {
		f.Variants = []Variant{{Name: "off", Value: []byte("false")}, {Name: "on", Value: []byte("true")}}
	}
	f.OffVariant = cmp.Or(f.OffVariant, f.Variants[0].Name)
	if !slices.ContainsFunc(f.Variants, func(v Variant) bool { return v.Weight != 0 }) {
		for i := range f.Variants {
			if f.Variants[i].Name != f.OffVariant {
				f.Variants[i].Weight = 1
			}
		}
	}
	return &f
}

// check refuses a completed flag that makes no sense.
func (f *Flag) check() error {
	err := cmp.Or(scope.Name("name", f.Name, MaxNameBytes), scope.Count("the number of variants", len(f.Variants), maxVariants))
	for _, subject := range f.Allow {
		err = cmp.Or(err, scope.Name("a subject of allow", subject, MaxSubjectBytes))
	}
	switch {
	case err != nil:
		return err
	case !(*f.Percent >= 0 && *f.Percent <= 100):
		return fault.New(fault.Invalid, "percent is %v; use 0 to 100", *f.Percent)
	case len(f.Variants) < 2:
		return fault.New(fault.Invalid, "a flag needs at least two variants: one for when it is off, and one for when it is on")
	case f.variant(f.OffVariant) == nil:
		return fault.New(fault.Invalid, "off_variant is %.80q, which is not one of the variants", f.OffVariant)
	}
	for i, v := range f.Variants {
		kind, first := typeOf(v.Value), typeOf(f.Variants[0].Value)
		switch err := cmp.Or(scope.Name("a variant's name", v.Name, MaxNameBytes), scope.Count("a variant's weight", v.Weight, maxWeight)); {
		case err != nil:
			return err
		case f.variant(v.Name) != &f.Variants[i]:
			return fault.New(fault.Invalid, "variant %q is given twice", v.Name)
		case kind == "":
			return fault.New(fault.Invalid, "the value of variant %q must be JSON: a boolean, a string, a number or an object", v.Name)
		case kind != first:
			return fault.New(fault.Invalid, "variant %q is %s and variant %q is %s; a flag's values have one type", f.Variants[0].Name, first, v.Name, kind)
		}
	}
	return nil
}

// typeOf is empty for what cannot be a variant's value.
func typeOf(value json.RawMessage) string {
	if !utf8.Valid(value) || !json.Valid(value) {
		return ""
	}
	switch bytes.TrimSpace(value)[0] {
	case 'n', '[':
		return ""
	case 't', 'f':
		return "a boolean"
	case '"':
		return "a string"
	case '{':
		return "an object"
	}
	return "a number"
}

func (f *Flag) variant(name string) *Variant {
	if at := slices.IndexFunc(f.Variants, func(v Variant) bool { return v.Name == name }); at >= 0 {
		return &f.Variants[at]
	}
	return nil
}

// evaluate answers for a completed flag. A subject's place among the percentage and its place among
// the weights are independent, so raising the percentage changes nothing for those who are in. The
// hash must never change: it would move every subject.
func (f *Flag) evaluate(subject, override string) (Evaluation, error) {
	sum := sha256.Sum256([]byte(f.Name + "\x00" + subject))
	inside := binary.BigEndian.Uint64(sum[:])%buckets < uint64(math.Round(*f.Percent*buckets/100))
	drawn, certain := f.draw(binary.BigEndian.Uint64(sum[8:]))
	off := f.variant(f.OffVariant)
	answer := func(on bool, v *Variant, reason Reason) (Evaluation, error) {
		if !on {
			v = off
		}
		return Evaluation{Name: f.Name, On: on, Variant: v.Name, Value: slices.Clone(v.Value), Reason: reason}, nil
	}
	_, allowed := slices.BinarySearch(f.Allow, subject)
	switch forced := f.variant(override); {
	case forced != nil:
		return answer(forced != off, forced, ReasonOverride)
	case isSwitch(override):
		return answer(override == "on" || override == "true", drawn, ReasonOverride)
	case override != "":
		return Evaluation{}, fault.New(fault.NotConfigured, "this host overrides flag %q with %.80q, which is not on, off or one of its variants", f.Name, override)
	case !f.Enabled:
		return answer(false, nil, ReasonDisabled)
	case allowed:
		return answer(true, drawn, ReasonAllowed)
	case *f.Percent == 0:
		return answer(false, nil, ReasonExcluded)
	case *f.Percent == 100 && certain:
		return answer(true, drawn, ReasonStatic)
	case subject == "":
		return answer(false, nil, ReasonNoSubject)
	}
	return answer(inside, drawn, ReasonSplit)
}

func isSwitch(override string) bool {
	return slices.Contains([]string{"on", "off", "true", "false"}, override)
}

// draw picks a variant by weight, and reports whether any ticket would give the same.
func (f *Flag) draw(ticket uint64) (drawn *Variant, certain bool) {
	total := 0
	for _, v := range f.Variants {
		total += v.Weight
	}
	at, place := 0, int(ticket%uint64(total))
	for ; place >= f.Variants[at].Weight; at++ {
		place -= f.Variants[at].Weight
	}
	return &f.Variants[at], f.Variants[at].Weight == total
}
