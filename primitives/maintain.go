package primitives

import (
	"context"
	"errors"
	"fmt"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
)

// A sweep takes at most sweepSteps transactions of sweepBatch items in one run.
const sweepBatch, sweepSteps = 1000, 100

// MaintainReport is what one run of [Backend.Maintain] did.
type MaintainReport struct {
	Sweeps []SweepReport `json:"sweeps"`
	More   bool          `json:"more" doc:"Whether a sweep stopped at its bound, so that another run has work at once."`
}

// SweepReport is what one sweep did.
type SweepReport struct {
	Name      string       `json:"name"`
	Reclaimed int          `json:"reclaimed"`
	Error     *fault.Error `json:"error,omitempty" doc:"Why the sweep stopped early."`
}

// Maintain reclaims expired state, which reads already pass over. Any host may call it at any time;
// call it about once a minute, and again at once while the report says More. A sweep that fails
// does not stop the others: the report is whole, and the error joins theirs.
func (b *Backend) Maintain(ctx context.Context) (report MaintainReport, err error) {
	sweeps := b.store.Sweeps()
	for _, s := range b.services {
		sweeps = append(sweeps, s.Sweeps()...)
	}
	for _, sweep := range sweeps {
		reclaimed, failure := runSweep(ctx, sweep)
		report.Sweeps = append(report.Sweeps, SweepReport{Name: sweep.Name, Reclaimed: reclaimed, Error: fault.From(failure)})
		report.More = report.More || reclaimed >= sweepBatch*sweepSteps
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("sweep %s: %w", sweep.Name, failure))
		}
		if errors.Is(failure, fault.Internal) {
			b.logger.ErrorContext(ctx, "sweep failed", "sweep", sweep.Name, "error", fault.From(failure).Cause)
		}
	}
	return report, err
}

func runSweep(ctx context.Context, sweep driver.Sweep) (total int, err error) {
	for range sweepSteps {
		reclaimed, err := sweep.Run(ctx, sweepBatch)
		if err != nil {
			return total, err
		}
		if total += reclaimed; reclaimed < sweepBatch {
			break
		}
	}
	return total, nil
}
