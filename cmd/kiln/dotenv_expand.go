package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// maxDefaultDepth bounds how deep ${A:-${B:-…}} may nest.
const maxDefaultDepth = 8

var (
	bareReference   = regexp.MustCompile(`^\$([A-Za-z_]\w*)`)
	bracedReference = regexp.MustCompile(`(?s)^\$\{([\w.]+)(?:(:?-)(.*))?\}$`)
	quotedEscapes   = map[byte]byte{'n': '\n', 'r': '\r', '"': '"', '\\': '\\', '$': '$'}

	errUnsetReference = errors.New("a $NAME that no earlier line sets; put the value in single quotes to keep the $")
)

// expand replaces the escapes and references of a value that has double quotes or none.
func (p *dotenvParser) expand(text string, quoted bool, depth int) (string, error) {
	var value strings.Builder
	for text != "" {
		piece, length, err := text[:1], 1, error(nil)
		switch {
		case text[0] == '\\' && len(text) > 1:
			piece, length, err = unescape(text[1], quoted)
		case strings.HasPrefix(text, "${"):
			length = closingBrace(text) + 1
			piece, err = p.braced(text[:length], quoted, depth)
		case text[0] == '$':
			piece, length, err = p.bare(text)
		}
		if err != nil {
			return "", err
		}
		if p.room -= max(len(piece)-length, 0); p.room < 0 {
			return "", fmt.Errorf("references that add over %d KiB to the file", maxDotenvBytes>>10)
		}
		value.WriteString(piece)
		text = text[length:]
	}
	return value.String(), nil
}

// unescape reads a backslash and the byte after it. A backslash that escapes nothing is kept.
func unescape(next byte, quoted bool) (piece string, length int, err error) {
	escaped, known := quotedEscapes[next]
	switch {
	case known && (quoted || next == '$'):
		return string(escaped), 2, nil
	case quoted && strings.IndexByte("abftv", next) >= 0:
		return "", 0, errors.New(`a backslash that some tools keep and others take for a control character, as in "\t"; put the value in single quotes to keep it`)
	}
	return `\`, 1, nil
}

// closingBrace returns where the first brace of a text is closed, or else the text's last index.
func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text) - 1
}

// braced reads ${NAME}, ${NAME:-default} or ${NAME-default}.
func (p *dotenvParser) braced(reference string, quoted bool, depth int) (string, error) {
	found := bracedReference.FindStringSubmatch(reference)
	if found == nil || depth == maxDefaultDepth {
		return "", errors.New("a ${ that is not ${NAME} or ${NAME:-default}; put the value in single quotes to keep it")
	}
	operator, fallback := found[2], found[3]
	value, set := p.values[found[1]]
	switch {
	case set && (value != "" || operator != ":-"):
		return value, nil
	case operator == "":
		return "", errUnsetReference
	}
	return p.expand(fallback, quoted, depth+1)
}

// bare reads a dollar sign with no brace. Before a lowercase word that is no variable, as in pa$word, it is only text.
func (p *dotenvParser) bare(text string) (piece string, length int, err error) {
	found := bareReference.FindStringSubmatch(text)
	if found == nil {
		return "$", 1, nil
	}
	name := found[1]
	if value, set := p.values[name]; set {
		return value, len(found[0]), nil
	}
	if name[0] >= 'a' {
		return "$", 1, nil
	}
	return "", 0, errUnsetReference
}
