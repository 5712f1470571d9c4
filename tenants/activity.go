package tenants

import (
	"time"

	"github.com/kilnhost/kiln/primitives/wire"
)

// ActivityQuery selects a tenant's recent activity.
type ActivityQuery struct {
	Window wire.Duration `json:"window,omitempty" doc:"How far back to look: 15 minutes unless given, an hour at most."`
	Step   wire.Duration `json:"step,omitempty" doc:"The length of an interval, which is a multiple of 10s. 10s unless given."`
}

// Activity is what a tenant's plugins have done lately, on all hosts. Other hosts' calls arrive within
// five seconds.
type Activity struct {
	Step      wire.Duration `json:"step"`
	Intervals []Interval    `json:"intervals" doc:"Oldest first, without gaps. The last has not ended."`
	Total     Interval      `json:"total" doc:"All of the intervals as one, with the backlog as it is now."`
}

// Interval counts the calls that ended in a stretch of time.
type Interval struct {
	Start    time.Time     `json:"start"`
	Calls    int64         `json:"calls"`
	Failures int64         `json:"failures" doc:"The calls that failed."`
	P50      wire.Duration `json:"p50,omitempty" doc:"The median time of a call, to within an eighth. Absent without calls."`
	P95      wire.Duration `json:"p95,omitempty"`
	P99      wire.Duration `json:"p99,omitempty"`
	Backlog  *int64        `json:"backlog,omitempty" doc:"The most unfinished jobs that were counted. Absent if no host counted them."`
}
