package main

// No Go library reads all that the common tools write: backticks, ${NAME:-default}, and backslashes that escape
// nothing. Where those tools differ, this parser takes one of their values or refuses the line.

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	dotenvName = regexp.MustCompile(`^(?:export[ \t]+)?([\pL\pN_.-]+)[ \t]*[=:]`)
	// dotenvNothing is what may follow a quoted value on its line, or make up a line.
	dotenvNothing = regexp.MustCompile(`^[\t\p{Zs}]*(?:#.*)?\n`)
	dotenvComment = regexp.MustCompile(`[ \t]#.*`)
)

// dotenvParser's errors name lines and variables, and never quote a value.
type dotenvParser struct {
	source string
	// rest is what has not been read. It is empty, or ends with a newline.
	rest   string
	values map[string]string
	// room is how many more bytes references may add.
	room int
}

func parseDotenv(source string) (map[string]string, error) {
	if err := checkText([]byte(source)); err != nil {
		return nil, err
	}
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source) + "\n"
	p := &dotenvParser{source: source, rest: source, values: map[string]string{}, room: maxDotenvBytes}
	for p.rest != "" {
		if blank := dotenvNothing.FindString(p.rest); blank != "" {
			p.rest = p.rest[len(blank):]
			continue
		}
		start := p.rest
		if err := p.readVariable(); err != nil {
			return nil, fmt.Errorf("line %d %w", p.lineOf(start), err)
		}
	}
	if len(p.values) == 0 {
		return nil, errors.New("it sets no variable")
	}
	return p.values, nil
}

func (p *dotenvParser) lineOf(rest string) int {
	return 1 + strings.Count(p.source[:len(p.source)-len(rest)], "\n")
}

func (p *dotenvParser) readVariable() error {
	p.rest = strings.TrimLeft(p.rest, " \t")
	found := dotenvName.FindStringSubmatch(p.rest)
	if found == nil {
		return errors.New("is not NAME=VALUE, with a name of letters, digits, _, - and dots")
	}
	p.rest = p.rest[len(found[0]):]
	text, quote, err := p.readValue()
	if err != nil {
		return err
	}
	if quote != '\'' && quote != '`' {
		if text, err = p.expand(text, quote == '"', 0); err != nil {
			return fmt.Errorf("cannot be read: the value of %s has %w", found[1], err)
		}
	}
	p.values[found[1]] = text
	return nil
}

// readValue returns a value as it is written, and its kind of quote or 0.
func (p *dotenvParser) readValue() (text string, quote byte, err error) {
	quoted := strings.TrimLeft(p.rest, " \t")
	if quote = quoted[0]; quote != '"' && quote != '\'' && quote != '`' {
		text, p.rest, _ = strings.Cut(p.rest, "\n")
		return strings.TrimSpace(dotenvComment.ReplaceAllString(text, "")), 0, nil
	}
	end := closingQuote(quoted)
	if end < 0 {
		return "", 0, errors.New("opens a quote that is never closed")
	}
	after := quoted[end+1:]
	nothing := dotenvNothing.FindString(after)
	if nothing == "" {
		return "", 0, fmt.Errorf("opens a quote that ends on line %d, before more text; close it, or use another kind of quote", p.lineOf(after))
	}
	p.rest = after[len(nothing):]
	return quoted[1:end], quote, nil
}

// closingQuote returns where the quote at the start of a text ends, or -1.
func closingQuote(text string) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == quote:
			return i
		case text[i] != '\\':
		case quote == '"':
			i++
		case text[i+1] == quote && !dotenvNothing.MatchString(text[i+2:]):
			i++ // As in 'it\'s', and not in 'D:\'.
		}
	}
	return -1
}
