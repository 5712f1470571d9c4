package wit

import (
	"fmt"
	"regexp"
	"strings"
)

// token is a word or a mark. Its text is empty at the end of the file.
type token struct {
	text string
	// doc is the /// comment just before the token.
	doc  string
	file string
	line int
}

func (t token) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", t.file, t.line, fmt.Sprintf(format, args...))
}

func (t token) String() string {
	if t.text == "" {
		return "the end of the file"
	}
	return fmt.Sprintf("%q", t.text)
}

var lexeme = regexp.MustCompile(`^(?:\s+|//.*|->|\d+\.\d+\.\d+|%?[a-zA-Z][a-zA-Z0-9]*(?:-[a-zA-Z0-9]+)*|[{}()<>,;:.=@_])`)

func scan(file, source string) ([]token, error) {
	var tokens []token
	var doc []string
	next := token{file: file, line: 1}
	for source != "" {
		text := lexeme.FindString(source)
		switch {
		case text == "":
			return nil, next.errorf("unexpected character %q", []rune(source)[0])
		case strings.HasPrefix(text, "///"):
			doc = append(doc, strings.TrimPrefix(strings.TrimRight(text[3:], " \r"), " "))
		case strings.HasPrefix(text, "//"), strings.TrimSpace(text) == "":
			next.line += strings.Count(text, "\n")
		default:
			tokens = append(tokens, token{text: text, doc: strings.Join(doc, "\n"), file: file, line: next.line})
			doc = nil
		}
		source = source[len(text):]
	}
	return append(tokens, next), nil
}
