package telemetry

import (
	"strings"
	"sync/atomic"

	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// Other is the label of whatever has no series of its own. No tenant or plugin can have that name.
	Other = "_other"
	// maxCallSeries bounds a tenant's pairs of plugin and trigger.
	maxCallSeries = 20
)

// Trigger is what makes a call.
type Trigger int

// The triggers.
const (
	HTTP Trigger = iota
	Job
	Stream
	Topic
)

var triggerNames = [...]string{HTTP: "http", Job: "job", Stream: "stream", Topic: "topic"}

// Outcome is how a call ended.
type Outcome int

// The outcomes.
const (
	OK Outcome = iota
	// Failed is the handler's doing: an error, a trap, a limit, or a status of 500 or more.
	Failed
	TimedOut
	// Stopped is not: the client left, the lease was lost, the host shut down or the store was away.
	Stopped
)

var outcomeNames = [...]string{OK: "ok", Failed: "failed", TimedOut: "timeout", Stopped: "stopped"}

// Refusal is why a call or a request was turned away.
type Refusal int

// The refusals.
const (
	// Quota is the tenant's own, and Capacity the host's.
	Quota Refusal = iota
	Capacity
	// RateLimit and Signature are a route's.
	RateLimit
	Signature
)

var refusalNames = [...]string{Quota: "quota", Capacity: "capacity", RateLimit: "rate_limit", Signature: "signature"}

// tenantSeries is what is counted of one tenant, or of all.
type tenantSeries struct {
	calls    table[callKey, callSeries]
	refusals [len(refusalNames)]atomic.Int64
	// droppedLogs counts entries, and droppedMeasures what guests measured in series that had no room.
	droppedLogs, droppedMeasures atomic.Int64
	guests                       guestSeries
}

type callKey struct {
	plugin  string
	trigger Trigger
}

type callSeries [len(outcomeNames)]histogram

func (t *Telemetry) tenant(name string) *tenantSeries {
	return t.tenants.findOr(name, t.config.Tenants, Other)
}

// Label returns the name under which a tenant's series go. If it is busy, it gets its own while there is room.
func (t *Telemetry) Label(tenant string, busy bool) string {
	if _, named := t.tenants.load()[tenant]; named && !busy || busy && t.tenants.find(tenant, t.config.Tenants) != nil {
		return tenant
	}
	return Other
}

// Refused counts a refusal.
func (t *Telemetry) Refused(tenant string, why Refusal) {
	t.total.refusals[why].Add(1)
	t.tenant(tenant).refusals[why].Add(1)
}

// DroppedLogs counts entries of a tenant's log that were not kept.
func (t *Telemetry) DroppedLogs(tenant string, entries int) {
	t.total.droppedLogs.Add(int64(entries))
	t.tenant(tenant).droppedLogs.Add(int64(entries))
}

type storeErrorKey struct {
	primitive string
	code      fault.Code
}

// StoreFailed counts an operation, such as "kv.get", that failed through no fault of its caller.
func (t *Telemetry) StoreFailed(operation string, code fault.Code) {
	primitive, _, _ := strings.Cut(operation, ".")
	t.storeErrors.find(storeErrorKey{primitive, code}, unbounded).Add(1)
}
