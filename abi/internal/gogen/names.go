package gogen

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/wit"
)

var initialisms = strings.Fields("api http id ip json kv sha256 sql ttl uri url")

// taken are the names that generated functions use themselves, which a parameter must not hide.
var taken = strings.Fields("abi api at begin cmp err flat g in math result runtime slices time")

// pascal turns "max-ttl" into "MaxTTL".
func pascal(name string) string {
	words := strings.Split(name, "-")
	for i, word := range words {
		if slices.Contains(initialisms, word) {
			words[i] = strings.ToUpper(word)
		} else {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// camel turns "max-ttl" into "maxTTL".
func camel(name string) string {
	first, _, _ := strings.Cut(name, "-")
	return first + pascal(name)[len(first):]
}

// parameter names a parameter.
func parameter(m wit.Member) string {
	name := camel(m.Name)
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil || slices.Contains(taken, name) {
		return name + "Arg"
	}
	return name
}

// name names something that an interface declares. One Go package holds every interface, so the
// interface's name comes first.
func (s *side) name(owner *wit.Interface, name string) string {
	if s.exported {
		return pascal(owner.Name + "-" + name)
	}
	return camel(owner.Name + "-" + name)
}

// mentions reports whether source uses the named package.
func mentions(source, pkg string) bool {
	return regexp.MustCompile(`(^|[^\w.])` + pkg + `\.[A-Z]`).MatchString(source)
}
