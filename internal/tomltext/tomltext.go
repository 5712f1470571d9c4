// Package tomltext words the errors of TOML files for their authors.
package tomltext

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/unicode/runenames"
)

// Explain returns the cause of an error in a text. It names a character that is not ASCII, since those that a word
// processor or a web page leaves behind look like spaces and quotes.
func Explain(err *toml.DecodeError, text []byte) string {
	line, column := err.Position()
	if lines := bytes.Split(text, []byte("\n")); line <= len(lines) && column <= len(lines[line-1]) {
		if r, _ := utf8.DecodeRune(lines[line-1][column-1:]); r >= utf8.RuneSelf && r != utf8.RuneError {
			return fmt.Sprintf("it has the character %U (%s), which TOML takes only inside quotes; type a plain one in its place",
				r, strings.ToLower(runenames.Name(r)))
		}
	}
	return strings.TrimPrefix(err.Error(), "toml: ")
}
