package commit

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// freeConflicts is how many conflicts work has before it takes a turn on the keys.
	freeConflicts = 3
	// maxRuns ends work that plain writes, which wait for no turn, keep overtaking.
	maxRuns = 100
	// A turn lasts several times as long as the last run took, within these bounds.
	minTurn, maxTurn = 2 * time.Second, time.Minute
	// tidyTimeout bounds what follows a commit, when the caller's context may have ended.
	tidyTimeout = 5 * time.Second
)

// ErrContended is the cause of the failure of work that plain writes kept overtaking.
var ErrContended = errors.New("a key kept changing")

type patienceKey struct{}

// WithPatience returns a context under which work gives up once its runs have taken so long together, and it has been
// overtaken even in its turn.
func WithPatience(ctx context.Context, patience time.Duration) context.Context {
	return context.WithValue(ctx, patienceKey{}, patience)
}

func outOfPatience(ctx context.Context, runs int, worked time.Duration) bool {
	patience, bounded := ctx.Value(patienceKey{}).(time.Duration)
	return runs == maxRuns || bounded && runs > freeConflicts && worked >= patience
}

// Runner is safe for concurrent use.
type Runner struct {
	Store  driver.Store
	Limits Limits
	// Clock dates the expiries that a run sees on its own writes.
	Clock  func() time.Time
	Logger *slog.Logger

	lines lines
}

// Run calls work until a run of it has seen a state that still holds. If that run returned nil its
// writes are stored, and otherwise Run returns its error.
func (r *Runner) Run(ctx context.Context, tenant string, work func(*Stage) error) error {
	turn := &turn{runner: r, token: driver.NewToken()}
	defer turn.end(ctx)
	var worked time.Duration
	for runs := 1; ; runs++ {
		stage := &Stage{Store: r.Store, limits: r.Limits, clock: r.Clock, set: driver.Commit{Tenant: tenant}, keys: map[driver.Key]*key{}}
		stage.ctx = ctx
		began := time.Now()
		failure := work(stage)
		took := time.Since(began)
		worked += took
		turn.lease = min(max(4*took, minTurn), maxTurn)
		stage.mu.Lock()
		stage.closed, failure = true, cmp.Or(failure, stage.overflow)
		stage.mu.Unlock()

		conflicts, err := r.conclude(ctx, stage, turn, failure)
		meter.From(ctx).Release(stage.reserved)
		switch {
		case err != nil:
			return err
		case len(conflicts) == 0 && failure != nil:
			return failure
		case len(conflicts) == 0:
			r.announce(ctx, stage)
			return nil
		case outOfPatience(ctx, runs, worked):
			return fault.Wrap(fault.Unavailable, ErrContended,
				"key %.100q changed during each of %d runs of an atomic call; write it only from atomic calls", conflicts[0].Name, runs)
		case runs >= freeConflicts:
			if err := turn.take(ctx, conflicts); err != nil {
				return err
			}
		}
	}
}

// conclude stores a run's writes, or only checks its reads if it has none to store.
func (r *Runner) conclude(ctx context.Context, stage *Stage, turn *turn, failure error) (conflicts []driver.Key, err error) {
	set := &stage.set
	if rows, _ := set.Weight(); failure != nil || rows == len(set.Reads) {
		if conflicts, err = stage.changedReads(ctx); err != nil && failure != nil && ctx.Err() != nil {
			return nil, failure
		}
		return conflicts, err
	}
	for {
		if len(turn.keys) > 0 {
			set.Turn = turn.token
		}
		result, err := r.Store.Commit(ctx, set)
		switch {
		case err != nil || result.Refusal != nil:
			return nil, cmp.Or(err, result.Refusal)
		case len(result.Conflicts) > 0:
			return result.Conflicts, nil
		case len(result.Busy) == 0:
			turn.spent(set)
			return nil, nil
		}
		// Nothing that it read has changed, so the work need not run again to wait for its keys.
		if err := turn.take(ctx, result.Busy); err != nil {
			return nil, err
		}
	}
}

func (r *Runner) announce(ctx context.Context, stage *Stage) {
	if len(stage.after) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	for _, effect := range stage.after {
		if err := effect(ctx); err != nil {
			r.Logger.WarnContext(ctx, "a publish after an atomic call's commit was lost", "tenant", stage.set.Tenant, "error", err)
		}
	}
}
