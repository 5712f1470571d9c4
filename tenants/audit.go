package tenants

import "time"

// The outcomes of an [AuditEntry] besides the codes of errors.
const (
	OutcomeOK = "ok"
	// OutcomeUnknown is that of a change which is under way, or whose host could not record its end.
	OutcomeUnknown = "unknown"
)

// AuditEntry records a change, or a request that a token was refused. It has names, and never values.
type AuditEntry struct {
	At        time.Time         `json:"at"`
	Tenant    string            `json:"tenant,omitempty" doc:"Absent for what concerns the hosts."`
	TokenID   string            `json:"token_id"`
	TokenName string            `json:"token_name"`
	Role      Role              `json:"role" enum:"operator,admin,deploy,data,read"`
	Operation string            `json:"operation" doc:"The route's operationId." example:"secret-set"`
	Target    map[string]string `json:"target,omitempty" doc:"The names of what it acted on."`
	Outcome   string            `json:"outcome" doc:"\"ok\", the code of the error, or \"unknown\"."`
}

// AuditPage is a run of entries, newest first.
type AuditPage struct {
	Entries []AuditEntry `json:"entries"`
	Cursor  string       `json:"cursor,omitempty" doc:"Pass it back for the next page. Absent on the last."`
}
