package host

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/host/internal/survey"
	"github.com/kilnhost/kiln/host/internal/telemetry"
	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/runtime"
)

// openTelemetry comes first, since it joins the loggers and the backend's spans.
func (h *Host) openTelemetry(ctx context.Context) (err error) {
	c := &h.config
	h.telemetry, err = telemetry.Open(ctx, telemetry.Config{
		Version: Version(), Tenants: c.MetricTenants, TrustCallers: c.TrustTraceparent, TracerProvider: c.Backend.TracerProvider, Logger: c.Logger,
	})
	if err != nil {
		return err
	}
	h.closers = append(h.closers, h.telemetry.Close)
	c.Logger, c.Backend.Logger, c.Sandbox.Logger = h.telemetry.Logger(c.Logger), h.telemetry.Logger(c.Backend.Logger), h.telemetry.Logger(c.Sandbox.Logger)
	c.Backend.TracerProvider = h.telemetry.Children()
	return nil
}

var (
	memoryUsed    = &telemetry.Family{Name: "kiln.memory.used", Kind: telemetry.Gauge, Unit: "By", Help: "What is charged to the memory budget, idle instances included."}
	memoryBudget  = &telemetry.Family{Name: "kiln.memory.budget", Kind: telemetry.Gauge, Unit: "By", Help: "The most memory that calls and requests may take."}
	memoryWaiting = &telemetry.Family{Name: "kiln.memory.waiting_calls", Kind: telemetry.Gauge, Help: "Calls that wait for room in the memory budget."}
	memoryShed    = &telemetry.Family{Name: "kiln.memory.shed_calls", Kind: telemetry.Counter, Help: "Calls and requests that were stopped to free memory."}
	jobsStalled   = &telemetry.Family{Name: "kiln.jobs.stalled", Kind: telemetry.Gauge, Unit: "s", Help: "How long the host has had jobs to do and finished none."}
	instances     = &telemetry.Family{Name: "kiln.instances", Kind: telemetry.Gauge, Help: "Instances of guests."}
)

// openGauges adds the metrics that are read from the store and the sandbox.
func (h *Host) openGauges(engine *runtime.Engine) {
	h.survey = survey.New(survey.Config{
		Backend: h.backend, Store: h.backend.Store().(control.SurveyStore), Roster: h.control.Roster, Telemetry: h.telemetry,
	})
	h.closers = append(h.closers, h.survey.Close)
	h.telemetry.AddSource(h.survey.Report)
	opened := time.Now()
	h.telemetry.AddSource(func(_ context.Context, report *telemetry.Report) {
		stats := engine.Stats()
		report.Set(memoryUsed, float64(stats.Memory))
		report.Set(memoryBudget, float64(engine.MemoryBudget()))
		report.Set(memoryWaiting, float64(stats.Waiting))
		report.SetTotal(memoryShed, float64(stats.Shed), opened)
		report.Set(jobsStalled, h.worker.Stall().Length.Seconds())
		report.Set(instances, float64(stats.Idle), "state", "idle")
		report.Set(instances, float64(stats.Instances-stats.Idle), "state", "busy")
	})
}

func (h *Host) keepSweepingSeries(ctx context.Context) {
	h.telemetry.Run(ctx, func(tenant string) bool { return h.control.Roster.Incarnation(tenant) != 0 })
}
