// Command bench measures Kiln beside what it should be compared with, and prints a table.
//
//	go run . [-only NAME] [-quick] [-rounds N] [-json FILE]
//
// It fails if any result is wrong. A missed target is reported and is not a failure.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/kilnhost/kiln/runtime"
)

// compilerArgument makes this program a compiler child.
const compilerArgument = "compile"

func rows() []row {
	return slices.Concat(jobRows(), httpRows(), sandboxRows(), densityRows(), dataRows(), []row{blobMemoryRow(), languagesRow()}, fairnessRows(),
		queueRows(), greedyRows())
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == compilerArgument {
		os.Exit(runtime.CompilerMain())
	}
	if len(os.Args) == 3 && os.Args[1] == echoArgument {
		os.Exit(serveEcho(os.Args[2]))
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	only := flag.String("only", "", "run only the rows with these comma-separated `names`")
	quick := flag.Bool("quick", false, "check that every row runs; the figures mean nothing")
	rounds := flag.Int("rounds", 5, "rounds per row, at least 5")
	jsonFile := flag.String("json", "", "also write the results to this `file`")
	flag.Parse()

	chosen, err := choose(rows(), *only)
	if err != nil {
		return err
	}
	plan := effort{rounds: max(*rounds, 5), round: 500 * time.Millisecond}
	if *quick {
		plan = effort{rounds: 1, quick: true}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "kiln-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	var results []result
	for _, r := range chosen {
		fmt.Fprintln(os.Stderr, "measuring", r.name)
		res, err := r.measure(ctx, dir, plan)
		if errors.Is(err, errCannotRun) && *only == "" && os.Getenv("CI") != "true" {
			fmt.Fprintf(os.Stderr, "SKIPPED: %s: %v\n", r.name, err)
			continue
		} else if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		results = append(results, res)
	}
	if *jsonFile != "" {
		err = writeJSON(*jsonFile, results)
	}
	return errors.Join(err, printTable(os.Stdout, results, !*quick))
}

func choose(all []row, only string) (chosen []row, err error) {
	if only == "" {
		return all, nil
	}
	var names []string
	for _, r := range all {
		names = append(names, r.name)
	}
	for name := range strings.SplitSeq(only, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q; choose from %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
