package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
)

type result struct {
	Name   string `json:"name"`
	Work   string `json:"work"`
	Beside string `json:"beside"`
	Rounds int    `json:"rounds"`
	// Unit names what one operation is, in a row that is shown as a rate.
	Unit  string  `json:"unit,omitempty"`
	Kiln  summary `json:"kiln_seconds,omitzero"`
	Other summary `json:"beside_seconds,omitzero"`
	// Ratio is Kiln's time over the other's, round by round.
	Ratio  summary `json:"time_ratio,omitzero"`
	Target target  `json:"target"`
	// Amounts are all that a row has if it compares no times.
	Amounts []amount `json:"amounts,omitempty"`
}

// amount is a measurement that stands alone.
type amount struct {
	Of    string  `json:"of"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
	// Above and Below are the target, if there is one.
	Above float64 `json:"above,omitempty"`
	Below float64 `json:"below,omitempty"`
}

var outcome = map[bool]string{true: "met", false: "MISSED"}

func (a amount) verdict() string {
	if a.Below == 0 && a.Above == 0 {
		return "none"
	}
	if a.Below == 0 {
		return fmt.Sprintf("≥ %g %s: %s", a.Above, a.Unit, outcome[a.Value >= a.Above])
	}
	if a.Above > 0 {
		return fmt.Sprintf("%g to %g: %s", a.Above, a.Below, outcome[a.Value >= a.Above && a.Value <= a.Below])
	}
	return fmt.Sprintf("< %g %s: %s", a.Below, a.Unit, outcome[a.Value < a.Below])
}

type summary struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

func summarise(samples []float64) summary {
	s := slices.Sorted(slices.Values(samples))
	n := len(s)
	return summary{Median: (s[(n-1)/2] + s[n/2]) / 2, Min: s[0], Max: s[n-1]}
}

// show gives the median, as a time or a rate of things, and half the range as a share of it.
func (s summary) show(things string) string {
	spread := 50 * (s.Max - s.Min) / s.Median
	if things != "" {
		return fmt.Sprintf("%.0f %s/s ±%.0f%%", 1/s.Median, things, spread)
	}
	value, unit := s.Median, "s"
	for _, smaller := range []string{"ms", "µs", "ns"} {
		if value < 1 {
			value, unit = value*1000, smaller
		}
	}
	return fmt.Sprintf("%.4g %s ±%.0f%%", value, unit, spread)
}

func (r result) ratio() string {
	if r.Target.Faster > 0 || r.Unit != "" {
		return fmt.Sprintf("%.2fx as fast (%.2f–%.2f)", 1/r.Ratio.Median, 1/r.Ratio.Max, 1/r.Ratio.Min)
	}
	return fmt.Sprintf("%.2fx the time (%.2f–%.2f)", r.Ratio.Median, r.Ratio.Min, r.Ratio.Max)
}

func (r result) verdict() string {
	switch t := r.Target; {
	case t.Faster > 0:
		return fmt.Sprintf("≥ %gx: %s", t.Faster, outcome[1/r.Ratio.Median >= t.Faster])
	case t.Slower > 0:
		return fmt.Sprintf("≤ %gx: %s", t.Slower, outcome[r.Ratio.Median <= t.Slower])
	default:
		return "none"
	}
}

func machine() string {
	return fmt.Sprintf("%s %s/%s, %d cores", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
}

func printTable(w io.Writer, results []result, judge bool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "%s\nROW\tWORK\tKILN\tBESIDE\t\tRATIO\tTARGET\n", machine())
	judged := func(verdict string) string {
		if !judge {
			return "not judged"
		}
		return verdict
	}
	for _, r := range results {
		for _, a := range r.Amounts {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%.4g %s\t\t\t\t%s\n", r.Name, a.Of, a.Value, a.Unit, judged(a.verdict()))
		}
		if r.Amounts == nil {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", r.Name, r.Work, r.Kiln.show(r.Unit), r.Beside, r.Other.show(r.Unit), r.ratio(), judged(r.verdict()))
		}
	}
	return table.Flush()
}

func writeJSON(path string, results []result) error {
	text, err := json.MarshalIndent(map[string]any{"machine": machine(), "rows": results}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o600)
}
