// Package source builds the text of generated files in languages for which Go has no formatter.
package source

import (
	"fmt"
	"strings"
)

// Notice is the first line of a generated file.
const Notice = "// Code generated from wit/ by `make generate`. DO NOT EDIT."

// File is source text that indents itself by its braces.
type File struct {
	strings.Builder
	depth int
}

// Line adds lines. One that ends with an opening brace indents those up to the closing one.
func (f *File) Line(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		if strings.HasPrefix(line, "}") {
			f.depth--
		}
		f.indented(line)
		if strings.HasSuffix(line, "{") {
			f.depth++
		}
	}
}

// Doc adds a documentation comment.
func (f *File) Doc(text string) {
	for line := range strings.Lines(text) {
		f.indented(strings.TrimSpace("/// " + line))
	}
}

func (f *File) indented(line string) {
	if line != "" {
		f.WriteString(strings.Repeat("    ", f.depth))
	}
	f.WriteString(line + "\n")
}

// Snake joins WIT names into one in snake case.
func Snake(names ...string) string { return strings.ReplaceAll(strings.Join(names, "_"), "-", "_") }
