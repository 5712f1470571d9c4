#!/usr/bin/env bash
# Runs every fuzz target, or those that match a pattern, for a time each: fuzz.sh TIME [PATTERN].
# Go writes what it finds into the package's testdata/fuzz, where every later test run tries it again.
set -euo pipefail
cd "$(dirname "$0")/.."
git grep -oE '^func Fuzz\w+' -- '*_test.go' | grep -e "${2:-}" | while IFS=: read -r file target; do
	target=${target#func }
	echo "$target"
	go test "./$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "$1" </dev/null
done
