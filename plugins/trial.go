package plugins

import (
	"net/http"

	"github.com/kilnhost/kiln/primitives/wire"
)

// TrialRequest calls one version, active or not, with no trigger. Set HTTP or Job. The call uses
// the tenant's real data.
type TrialRequest struct {
	HTTP *TrialHTTP `json:"http,omitempty"`
	Job  *TrialJob  `json:"job,omitempty"`
}

// TrialHTTP is a request for the HTTP handler.
type TrialHTTP struct {
	Method string      `json:"method,omitempty" doc:"GET by default."`
	Target string      `json:"target,omitempty" doc:"Path and query; / by default."`
	Header http.Header `json:"header,omitempty"`
	Body   wire.Bytes  `json:"body,omitempty"`
}

// TrialJob is a job for a queue's handler. It is never stored or retried.
type TrialJob struct {
	Queue   string     `json:"queue"`
	Kind    string     `json:"kind,omitempty"`
	Payload wire.Bytes `json:"payload,omitempty"`
}

// TrialResult is what a trial call gave.
type TrialResult struct {
	Call   string      `json:"call" doc:"Finds the call's log entries."`
	Error  string      `json:"error,omitempty" doc:"Why the call failed, if it did."`
	Status int         `json:"status,omitempty"`
	Header http.Header `json:"header,omitempty"`
	Body   wire.Bytes  `json:"body,omitempty" doc:"The response's body, or the job's result."`
}
