package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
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
