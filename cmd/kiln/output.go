package main

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

// printable spells out the control characters in tenants' text, so that it cannot drive a terminal.
// Line breaks and tabs stay.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// cell returns a value as it is shown on one line.
func cell(value any) string {
	if v := reflect.ValueOf(value); value == nil || (v.Kind() == reflect.Pointer && v.IsNil()) {
		return ""
	}
	if t, ok := value.(time.Time); ok {
		if t.IsZero() {
			return ""
		}
		return t.UTC().Format(time.RFC3339)
	}
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(printable(fmt.Sprint(value)))
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// say prints a result: as JSON if that was asked for, and otherwise as a line of text.
func (in *invocation) say(result any, format string, args ...any) error {
	if in.json {
		return printJSON(result)
	}
	_, err := fmt.Println(printable(fmt.Sprintf(format, args...)))
	return err
}

// describe prints a result as JSON, or as lines of name and value. Empty values are left out.
func (in *invocation) describe(result any, namesAndValues ...any) error {
	if in.json {
		return printJSON(result)
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for i := 0; i < len(namesAndValues); i += 2 {
		if value := cell(namesAndValues[i+1]); value != "" {
			fmt.Fprintf(out, "%s\t%s\n", namesAndValues[i], value)
		}
	}
	return out.Flush()
}

// list prints every page of a list: as a table, or as JSON with an item a line. A limit of 0 is none.
func list[Item any](in *invocation, limit int, page func(cursor string) ([]Item, string, error), heading string, row func(Item) []any) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for cursor, shown := "", 0; ; {
		items, next, err := page(cursor)
		if err != nil {
			return err
		}
		if cursor == "" && !in.json {
			fmt.Fprintln(out, strings.ReplaceAll(heading, " ", "\t"))
		}
		if limit > 0 && shown+len(items) >= limit {
			if shown+len(items) > limit || next != "" {
				defer fmt.Fprintf(os.Stderr, "Stopped at %d; --limit 0 lists all.\n", limit)
			}
			items, next = items[:limit-shown], ""
		}
		for _, item := range items {
			if in.json {
				if err := printJSON(item); err != nil {
					return err
				}
				continue
			}
			var cells []string
			for _, value := range row(item) {
				cells = append(cells, cell(value))
			}
			fmt.Fprintln(out, strings.Join(cells, "\t"))
		}
		if err := out.Flush(); err != nil || next == "" {
			return err
		}
		cursor, shown = next, shown+len(items)
	}
}

// emit prints a result as JSON, or its value. A pipe or a file gets exactly the value's bytes.
func (in *invocation) emit(result any, value []byte) error {
	if info, err := os.Stdout.Stat(); in.json || (err == nil && info.Mode()&os.ModeCharDevice != 0) {
		return in.say(result, "%s", strings.TrimSuffix(string(value), "\n"))
	}
	_, err := os.Stdout.Write(value)
	return err
}

// fail ends a command whose result is a no, such as a miss, with exit code 1. JSON is still printed.
func (in *invocation) fail(result any, format string, args ...any) error {
	if !in.json {
		return fmt.Errorf(format, args...)
	}
	if err := printJSON(result); err != nil {
		return err
	}
	return exitCode(1)
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// confirm reports an operation that has no result.
func (in *invocation) confirm(err error, text string) error {
	if err != nil {
		return err
	}
	return in.say(struct{}{}, "%s", text)
}
