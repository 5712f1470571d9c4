package api

import (
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/ratelimit"
)

func (a *api) ratelimitRoutes() {
	type handle = *ratelimit.Handle
	of := (*primitives.Tenant).RateLimit
	data(a, of, "ratelimit/check", roleData, "Consume a whole cost, or nothing", handle.Check)
	data(a, of, "ratelimit/take", roleData, "Consume as much of a cost as there is", handle.Take)
	data(a, of, "ratelimit/peek", roleRead, "Read a budget without consuming", handle.Peek)
	data(a, of, "ratelimit/refund", roleData, "Give back a cost that was not used", handle.Refund)
	data(a, of, "ratelimit/reset", roleData, "Fill a budget", action(handle.Reset))
}
