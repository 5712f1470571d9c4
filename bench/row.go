package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/testenv"
)

// row is one comparison. To add one, list it in rows.
type row struct {
	name, work, beside string
	target             target
	// count fixes the operations of a round, for a row whose rate depends on how many there are. With unit,
	// the row is reported as so many a second.
	count int
	unit  string
	setUp func(*fixture) (kiln, other side, err error)
	// gauge replaces setUp in a row that reports amounts, and compares no times.
	gauge func(*fixture) ([]amount, error)
}

// errCannotRun marks a row for which this machine lacks something.
var errCannotRun = errors.New("the row cannot run here")

// side does the row's work n times and checks each result. It returns the time that counts, so it
// can leave out its own preparation.
type side func(n int) (time.Duration, error)

// each makes a side of an operation that is timed whole.
func each(operation func() error) side {
	return func(n int) (time.Duration, error) {
		began := time.Now()
		for range n {
			if err := operation(); err != nil {
				return 0, err
			}
		}
		return time.Since(began), nil
	}
}

// target is how many times faster Kiln must be, or how many times slower it may be. With neither
// set the row is only reported.
type target struct {
	Faster float64 `json:"at_least_times_faster,omitempty"`
	Slower float64 `json:"at_most_times_slower,omitempty"`
}

// fixture is what a row sets up with.
type fixture struct {
	ctx context.Context
	// dir is shared by all rows, so that they can reuse what is slow to build.
	dir string
	// quick is set when the figures do not matter, and count is then cut down.
	quick   bool
	count   int
	closers []func() error
	// postgres is the row's one server, once it has asked for a database.
	postgres *testenv.PostgresServer
}

// within runs work with a fixture of its own, and closes that.
func (f *fixture) within(work func(*fixture) error) error {
	inner := *f
	inner.closers = nil
	err := work(&inner)
	for _, closer := range slices.Backward(inner.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

func (f *fixture) onClose(closer func() error) { f.closers = append(f.closers, closer) }

// effort is how much to measure. Each side of a round lasts about round, or one operation.
type effort struct {
	rounds int
	round  time.Duration
	quick  bool
}

// turnsPerRound is how often the sides alternate within a round, if their operations are short
// enough. A disturbance then falls on both.
const turnsPerRound = 20

const quickCount = 20

func (r row) measure(ctx context.Context, dir string, plan effort) (res result, err error) {
	f := &fixture{ctx: ctx, dir: dir, quick: plan.quick, count: r.count}
	if plan.quick {
		f.count = min(r.count, quickCount)
	}
	err = f.within(func(f *fixture) (err error) {
		res, err = r.run(f, plan)
		return err
	})
	return res, err
}

func (r row) run(f *fixture, plan effort) (res result, err error) {
	if r.gauge != nil {
		amounts, err := r.gauge(f)
		return result{Name: r.name, Work: r.work, Rounds: 1, Amounts: amounts}, err
	}
	var sides [2]side
	if sides[0], sides[1], err = r.setUp(f); err != nil {
		return res, err
	}
	batch, longest := [2]int{1, 1}, time.Duration(1)
	if r.count > 0 {
		batch, plan.round = [2]int{f.count, f.count}, 0
	}
	for i := 0; i < len(sides) && plan.round > 0; i++ {
		var took time.Duration
		if batch[i], took, err = calibrate(sides[i], plan.round/turnsPerRound); err != nil {
			return res, err
		}
		longest = max(longest, took)
	}
	turns := max(1, int(plan.round/longest))

	var kiln, other, ratios []float64
	for round := range plan.rounds {
		var seconds [2]float64 // per operation
		for step := range 2 * turns {
			i := (step + round) % 2
			took, err := sides[i](batch[i])
			if err = errors.Join(err, f.ctx.Err()); err != nil {
				return res, err
			}
			seconds[i] += took.Seconds() / float64(batch[i]*turns)
		}
		kiln, other, ratios = append(kiln, seconds[0]), append(other, seconds[1]), append(ratios, seconds[0]/seconds[1])
	}
	return result{
		Name: r.name, Work: r.work, Beside: r.beside, Target: r.target, Unit: r.unit, Rounds: plan.rounds,
		Kiln: summarise(kiln), Other: summarise(other), Ratio: summarise(ratios),
	}, nil
}

// calibrate warms a side up, and finds how many operations fill a turn.
func calibrate(s side, turn time.Duration) (n int, took time.Duration, err error) {
	if _, err := s(1); err != nil {
		return 0, 0, err
	}
	for n = 1; ; n *= 2 {
		if took, err = s(n); err != nil || took >= turn {
			return n, took, err
		}
	}
}
