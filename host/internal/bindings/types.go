package bindings

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/abi"
)

// Failure is a handler's own report that it failed: an error that it returned, or a panic.
type Failure struct {
	Message string
	// Stack is the guest's stack trace, or empty.
	Stack string
}

func (f *Failure) Error() string {
	if f.Stack == "" {
		return f.Message
	}
	return f.Message + "\n\n" + f.Stack
}

// maxFailureText bounds a failure's message and its stack.
const maxFailureText = 16 << 10

func failureOf(f typesFailure) *Failure {
	return &Failure{Message: truncate(f.Message, maxFailureText), Stack: truncate(f.Stack, maxFailureText)}
}

func truncate(s string, size int) string {
	if len(s) <= size {
		return s
	}
	return strings.ToValidUTF8(s[:size], "") + "…"
}

// each converts every element of a list.
func each[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}

// optionalTime is none for the zero time.
func optionalTime(t time.Time) abi.Option[time.Time] {
	return abi.Option[time.Time]{Value: t, Some: !t.IsZero()}
}

// pointerTo is nil for none.
func pointerTo[T any](option abi.Option[T]) *T {
	if !option.Some {
		return nil
	}
	return &option.Value
}

// caseOf returns the case of an enum that has the same name as a primitive's constant, or the first.
func caseOf[Enum ~uint8, Name ~string](names []string, name Name) Enum {
	return Enum(max(slices.Index(names, string(name)), 0))
}

func pairsOf(metadata map[string]string) []typesPair {
	if len(metadata) == 0 {
		return nil
	}
	return each(slices.Sorted(maps.Keys(metadata)), func(key string) typesPair {
		return typesPair{Key: key, Value: metadata[key]}
	})
}

func metadataOf(pairs []typesPair) map[string]string {
	if len(pairs) == 0 {
		return nil
	}
	metadata := map[string]string{}
	for _, pair := range pairs {
		metadata[pair.Key] = pair.Value
	}
	return metadata
}
