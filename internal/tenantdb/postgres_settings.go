package tenantdb

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/kilnhost/kiln/primitives/fault"
)

// PostgreSQL lets every role change the settings that decide how much memory a statement takes, and has no way to
// forbid that. So the connection reads them back whenever they may have changed, and lowers any that is too high.
// That leaves the changes that take effect within one statement, which are refused where its text shows them.

// setting is one that a tenant may lower but not raise past a bound.
type setting struct {
	name string
	// unitBytes is what a bare number counts, if the setting is an amount of memory. Such a setting is bounded by
	// the connection's MemoryBytes.
	unitBytes int
	// most bounds any other setting.
	most float64
}

var boundedSettings = [...]setting{
	{name: "work_mem", unitBytes: 1 << 10},
	{name: "maintenance_work_mem", unitBytes: 1 << 10},
	{name: "temp_buffers", unitBytes: 8 << 10},
	// These multiply the memory, and are bounded by PostgreSQL's defaults.
	{name: "hash_mem_multiplier", most: 2},
	{name: "max_parallel_workers_per_gather", most: 2},
	{name: "max_parallel_maintenance_workers", most: 2},
}

var unitBytes = map[string]float64{"B": 1, "kB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40}

// bound returns the most that the setting may be, as SET spells it.
func (s setting) bound(memoryBytes int) string {
	if s.unitBytes == 0 {
		return fmt.Sprint(s.most)
	}
	return fmt.Sprint(memoryBytes>>20*1024, "kB")
}

// amount reads a value as SET and SHOW spell it. It returns 0 for one that is not a number.
func (s setting) amount(value string) float64 {
	value = strings.TrimSpace(value)
	digits := strings.TrimRight(value, "kMGTB")
	number, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if unit, ok := unitBytes[value[len(digits):]]; ok {
		return number * unit
	}
	return number * float64(max(s.unitBytes, 1))
}

func (s setting) exceeds(value string, memoryBytes int) bool {
	return s.amount(value) > s.amount(s.bound(memoryBytes))
}

// showSettings reads the settings in their order. Unlike a SELECT, it takes no snapshot.
var showSettings = func() (text string) {
	for _, s := range boundedSettings {
		text += "SHOW " + s.name + ";"
	}
	return text
}()

// exchangeAndLower is [postgres.exchange] for messages that may raise a setting, and after which the connection is
// used again before it is reset. It costs another round trip only if there is a setting to lower.
func (p *postgres) exchangeAndLower(ctx context.Context, hear listener, messages ...pgproto3.FrontendMessage) error {
	unanswered := countAnswers(messages)
	var shown []string
	hearBoth := func(answer pgproto3.BackendMessage) error {
		if _, ready := answer.(*pgproto3.ReadyForQuery); ready {
			unanswered--
		}
		if unanswered > 0 && hear != nil {
			return hear(answer)
		}
		if row, ok := answer.(*pgproto3.DataRow); ok && unanswered == 0 {
			shown = append(shown, string(row.Values[0]))
		}
		return nil
	}
	if err := p.exchange(ctx, false, hearBoth, append(messages, &pgproto3.Query{String: showSettings})...); err != nil {
		return err
	}

	var lower string
	for i, value := range shown {
		s := boundedSettings[i]
		if s.exceeds(value, p.bounds.MemoryBytes) {
			lower += fmt.Sprintf("SET %s = '%s';", s.name, s.bound(p.bounds.MemoryBytes))
		}
	}
	if lower == "" {
		return nil
	}
	err := p.exchange(ctx, false, nil, &pgproto3.Query{String: lower})
	if err != nil {
		// temp_buffers cannot be lowered once a temporary table has been used.
		p.broken = true
	}
	return err
}

// These match a setting's name and the value that it is given.
var (
	// setClause begins with an UPDATE where the name is a column's.
	setClause = regexp.MustCompile(`(?i)(\bUPDATE\s+(?:[^\s;]+\s+){0,4}?)?` +
		`\bSET\s+(?:LOCAL\s+|SESSION\s+)?"?(\w+)"?\s*(?:=|TO\b)\s*['"]?\s*([\d.][\w.+]*(?: *[kMGT]?B\b)?)`)
	setConfigCall = regexp.MustCompile(`(?i)\bset_config"?\s*\(\s*'(\w+)'\s*,\s*'([^']*)'`)
	// holdsStatements matches the statements that can have a SET clause inside them.
	holdsStatements = regexp.MustCompile(`(?i)\b(DO|FUNCTION|PROCEDURE|ROUTINE)\b`)
)

// refuseRaisedSettings refuses SQL that would raise a setting and use it before the connection can lower it: in a
// script, a function, a DO block or a call of set_config. It cannot see a name or a value that the SQL computes.
func (p *postgres) refuseRaisedSettings(text string, isScript bool) error {
	lowercase := strings.ToLower(text)
	for _, s := range boundedSettings {
		if !strings.Contains(lowercase, s.name) {
			continue
		}
		for _, value := range valuesGiven(text, s.name, isScript) {
			if s.exceeds(value, p.bounds.MemoryBytes) {
				return fault.New(fault.Limit, "%s is set to %.32s; the limit is %s, so set it no higher, or leave it as it is",
					s.name, value, s.bound(p.bounds.MemoryBytes))
			}
		}
	}
	return nil
}

func valuesGiven(text, name string, isScript bool) (values []string) {
	for _, match := range setConfigCall.FindAllStringSubmatch(text, -1) {
		if strings.EqualFold(match[1], name) {
			values = append(values, match[2])
		}
	}
	if !isScript && !holdsStatements.MatchString(text) {
		return values
	}
	for _, match := range setClause.FindAllStringSubmatch(text, -1) {
		if match[1] == "" && strings.EqualFold(match[2], name) {
			values = append(values, match[3])
		}
	}
	return values
}
