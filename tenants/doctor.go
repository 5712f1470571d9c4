package tenants

import (
	"slices"

	"github.com/kilnhost/kiln/primitives/wire"
)

// Severity says how much a [Finding] matters.
type Severity string

// The severities.
const (
	// SeverityOK is a check that passed.
	SeverityOK Severity = "ok"
	// SeverityWarning is something that is slow, at risk, or waits for a person.
	SeverityWarning Severity = "warning"
	// SeverityFailure is something that does not work.
	SeverityFailure Severity = "failure"
)

// Finding is what one of the doctor's checks saw.
type Finding struct {
	Check    string   `json:"check" doc:"Names the check." example:"queues"`
	Severity Severity `json:"severity" enum:"ok,warning,failure"`
	Tenant   string   `json:"tenant,omitempty" doc:"Absent for what concerns the hosts."`
	Subject  string   `json:"subject,omitempty" doc:"The queue, schedule, stream, plugin, key or outbox source, if it is about one."`
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty" doc:"What to do about it. Absent if the check passed."`
}

// DoctorRequest asks for a page of findings.
type DoctorRequest struct {
	// Patience is how long a job, an occurrence or a transaction may wait before that is a finding. It
	// defaults to a minute.
	Patience wire.Duration
	// Cursor is from the page before.
	Cursor string
}

// Diagnosis is a run of findings: first the hosts', then each tenant's in name order. Of a tenant it has
// only what is wrong.
type Diagnosis struct {
	Findings []Finding `json:"findings"`
	Cursor   string    `json:"cursor,omitempty" doc:"Pass it back for the next tenants. Absent after the last."`
}

// Failed reports whether any finding is a failure.
func (d Diagnosis) Failed() bool {
	return slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Severity == SeverityFailure })
}
