// Package capability reports what each primitive promises as a backend is configured. The methods
// are the same on every backend; durability and scope are not.
package capability

import "github.com/kilnhost/kiln/primitives/wire"

// Report describes one primitive.
type Report struct {
	Primitive     string   `json:"primitive"`
	Backend       string   `json:"backend" doc:"Where its data is, such as postgres, sqlite, memory, s3 or kafka."`
	Durable       bool     `json:"durable" doc:"Whether what it accepts survives a restart."`
	Shared        bool     `json:"shared" doc:"Whether several hosts see the same state."`
	Notifications bool     `json:"notifications" doc:"Whether hosts hear of changes at once, and do not only poll."`
	Streaming     bool     `json:"streaming" doc:"Whether values can be read and written in pieces."`
	Ranges        bool     `json:"ranges" doc:"Whether part of a value can be read."`
	NativePresign bool     `json:"native_presign" doc:"Whether the provider signs URLs of its own."`
	Limitations   []string `json:"limitations,omitempty"`
}

// Of returns r as the report of a primitive, with more limitations.
func (r Report) Of(primitive string, limitations ...string) Report {
	r.Primitive = primitive
	r.Limitations = append(limitations, r.Limitations...)
	return r
}

// Reports describes a backend.
type Reports struct {
	Primitives []Report `json:"primitives"`
	// Clock is absent while the store does not answer.
	Clock *Clock `json:"clock,omitempty" doc:"Absent while the store does not answer."`
}

// Clock compares a host's clock with the store's.
type Clock struct {
	Skew        wire.Duration `json:"skew" doc:"How far the host's clock is ahead of the store's."`
	Uncertainty wire.Duration `json:"uncertainty" doc:"Half the round trip of the measurement."`
}
