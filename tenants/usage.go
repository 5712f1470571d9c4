package tenants

import (
	"time"

	"github.com/kilnhost/kiln/primitives/wire"
)

// Usage is what one plugin used in one hour. The row without a plugin has what belongs to the tenant
// as a whole.
type Usage struct {
	Tenant      string        `json:"tenant"`
	Hour        time.Time     `json:"hour"`
	Plugin      string        `json:"plugin"`
	Calls       int64         `json:"calls"`
	Failures    int64         `json:"failures" doc:"The calls that failed."`
	CPU         wire.Duration `json:"cpu" doc:"How long the calls computed, password hashing included."`
	Compile     wire.Duration `json:"compile" doc:"How long uploads took to compile and start."`
	EgressBytes int64         `json:"egress_bytes" doc:"Response bodies and outbound requests."`
	StoredBytes int64         `json:"stored_bytes" doc:"The most that the tenant was measured to store in the hour."`
}

// UsageQuery selects hours of usage.
type UsageQuery struct {
	From   time.Time `json:"from,omitzero" doc:"Begin with the hour that holds this."`
	To     time.Time `json:"to,omitzero" doc:"Leave out the hours that begin at or after this."`
	Cursor string    `json:"cursor,omitempty" doc:"From the page before."`
}

// UsagePage is a run of rows, by tenant, hour and plugin.
type UsagePage struct {
	Rows   []Usage `json:"rows"`
	Cursor string  `json:"cursor,omitempty" doc:"Pass it back for the next page. Absent on the last."`
}
