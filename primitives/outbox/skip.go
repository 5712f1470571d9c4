package outbox

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed pending.sql
var selectPending string

// MaxSkipped bounds the destinations that a round passes over. It is for Kiln's own host.
const MaxSkipped = 256

// Destination is a queue or a stream. It is for Kiln's own host.
type Destination struct {
	Target Target
	Name   string
}

const (
	// skippedKeys joins each row to the first pending row of its key that is for one of the destinations.
	skippedKeys = `LEFT JOIN (
		SELECT ordering_key AS skipped_key, min(id) AS skipped_id FROM kiln_outbox
		WHERE state = 'pending' AND ordering_key <> '' AND target || ':' || destination IN (%s) GROUP BY ordering_key
	) AS skipped ON skipped_key = o.ordering_key`
	// notSkipped leaves out the destinations' rows, and those that their keys keep behind them.
	notSkipped = `AND o.target || ':' || o.destination NOT IN (%s) AND (skipped_id IS NULL OR o.id < skipped_id)`
)

// pendingQuery returns pending.sql, passing over some destinations, with those added to its arguments.
func pendingQuery(skip []Destination, args ...any) (string, []any) {
	if len(skip) == 0 {
		return selectPending, args
	}
	var placeholders []string
	for _, destination := range skip {
		args = append(args, string(destination.Target)+":"+destination.Name)
		placeholders = append(placeholders, fmt.Sprint("$", len(args)))
	}
	list := strings.Join(placeholders, ", ")
	return strings.NewReplacer(
		"/* skipped keys */", fmt.Sprintf(skippedKeys, list),
		"/* not skipped */", fmt.Sprintf(notSkipped, list),
	).Replace(selectPending), args
}
