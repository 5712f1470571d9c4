package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/joho/godotenv"
)

// maxDotenvBytes bounds a .env file.
const maxDotenvBytes = 1 << 20

// importDotenv stores the .env file that the first argument names.
func importDotenv[Item any](in *invocation, store func(context.Context, []Item) error, item func(name, value string) Item) error {
	content, err := readText(in.args[0], maxDotenvBytes)
	if err != nil {
		return err
	}
	values, err := parseDotenv(string(content))
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was imported", in.args[0], err)
	}
	names, items := slices.Sorted(maps.Keys(values)), []Item{}
	for _, name := range names {
		items = append(items, item(name, values[name]))
	}
	if err := store(in.ctx, items); err != nil {
		return err
	}
	return in.say(map[string][]string{"imported": names}, "Imported %d.", len(names))
}

var dotenvReference = regexp.MustCompile(`\$\(?\{?([A-Z0-9_]+)`)

// parseDotenv refuses what godotenv would silently change, and keeps values out of its errors.
func parseDotenv(source string) (map[string]string, error) {
	if err := checkText([]byte(source)); err != nil {
		return nil, err
	}
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source) + "\n"
	values, err := godotenv.Unmarshal(source)
	if err != nil {
		return nil, explainDotenv(source, err)
	}
	if len(values) == 0 {
		return nil, errors.New("it sets no variable")
	}
	// A reference to an unset variable becomes nothing. With each set to a mark, it shows.
	mark, preset := rand.Text(), new(strings.Builder)
	for _, reference := range dotenvReference.FindAllStringSubmatch(source, -1) {
		fmt.Fprintf(preset, "%s=%s\n", reference[1], mark)
	}
	marked, err := godotenv.Unmarshal(preset.String() + source)
	if err != nil {
		return nil, explainDotenv(source, err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch {
		case name == "" || strings.ContainsFunc(name, unicode.IsSpace):
			return nil, fmt.Errorf("%.80q is not a variable's name; write each line as NAME=VALUE", name)
		case marked[name] != values[name]:
			return nil, fmt.Errorf("the value of %s has a $NAME that no earlier line sets; put the value in single quotes to keep the $", name)
		}
	}
	return values, nil
}

// explainDotenv turns the rest of the file, which godotenv quotes, into a line number.
func explainDotenv(source string, err error) error {
	line := func(at int) int { return 1 + strings.Count(source[:min(max(at, 0), len(source))], "\n") }
	if value, ok := strings.CutPrefix(err.Error(), "unterminated quoted value "); ok {
		return fmt.Errorf("line %d opens a quote that is never closed", line(strings.LastIndex(source, value+"\n")))
	}
	_, quoted, _ := strings.Cut(err.Error(), " near ")
	rest, _ := strconv.Unquote(quoted)
	return fmt.Errorf("line %d is not NAME=VALUE, with a name of letters, digits, _ and dots", line(len(source)-len(rest)))
}
