package tenants

import "github.com/kilnhost/kiln/primitives/fault"

// Host describes the process that answered.
type Host struct {
	Version string `json:"version" doc:"Kiln's version."`
	// GatewayURL is where plugins answer, each under /{tenant}/{plugin}/.
	GatewayURL string `json:"gateway_url"`
}

// Maintenance reports one run of every sweep, over all tenants.
type Maintenance struct {
	Sweeps []Sweep `json:"sweeps"`
	More   bool    `json:"more" doc:"Whether a sweep stopped at its bound, so that another run has work at once."`
}

// Sweep reclaims one kind of expired state.
type Sweep struct {
	Name      string       `json:"name"`
	Reclaimed int          `json:"reclaimed"`
	Error     *fault.Error `json:"error,omitempty"`
}
