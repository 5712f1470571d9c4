package api

import (
	"context"
	"net/http"
	"time"

	"github.com/kilnhost/kiln/primitives/wire"
)

// ClockAdvance moves a test's clock.
type ClockAdvance struct {
	By wire.Duration `json:"by"`
}

// ClockReading is the time by a test's clock.
type ClockReading struct {
	Now time.Time `json:"now"`
}

func (a *api) clockRoutes() {
	register(a, route{id: "host-advance-clock", method: http.MethodPost, path: "/v1/clock/advance", role: roleOperator,
		summary: "Move the clock of a host that was started with --test-clock"},
		func(ctx context.Context, in *struct{ Body ClockAdvance }) (ClockReading, error) {
			now, err := a.AdvanceClock(ctx, in.Body.By.Std())
			return ClockReading{now}, err
		})
}
