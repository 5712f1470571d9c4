package host

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

const maintainInterval = 30 * time.Second

// maintain runs every sweep once. One that fails does not stop the others.
func (h *Host) maintain(ctx context.Context) (report tenants.Maintenance) {
	data, _ := h.backend.Maintain(ctx) // The report holds each failure.
	for _, sweep := range data.Sweeps {
		report.Sweeps = append(report.Sweeps, tenants.Sweep(sweep))
	}
	pruned, err := h.control.PruneLogs(ctx, control.LogRetention{Age: h.config.LogAge, Bytes: int64(h.config.LogBytes)})
	report.Sweeps = append(report.Sweeps, tenants.Sweep{Name: "logs", Reclaimed: pruned, Error: fault.From(err)})
	pruned, err = h.book.PruneActivity(ctx)
	report.Sweeps = append(report.Sweeps, tenants.Sweep{Name: "activity", Reclaimed: pruned, Error: fault.From(err)})
	if err := errors.Join(h.book.MeasureStorage(ctx), h.book.MeasureNativeUploads(ctx)); err != nil {
		report.Sweeps = append(report.Sweeps, tenants.Sweep{Name: "usage", Error: fault.From(err)})
	}
	report.More = data.More
	return report
}

// keepMaintaining varies its pauses, so that hosts which started together do not sweep together.
func (h *Host) keepMaintaining(ctx context.Context) {
	for {
		select {
		case <-time.After(maintainInterval/2 + rand.N(maintainInterval)):
		case <-ctx.Done():
			return
		}
		for more := true; more && ctx.Err() == nil; {
			report := h.maintain(ctx)
			more = report.More
			for _, sweep := range report.Sweeps {
				if sweep.Error != nil && !sweep.Error.Code.Retryable() {
					h.config.Logger.Warn("a sweep failed", "sweep", sweep.Name, "error", sweep.Error.Message)
				}
			}
		}
	}
}
