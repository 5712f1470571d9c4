package plugins

import (
	"time"
)

// LogEntry is a line that a guest logged or printed, or the host's record of a call that failed.
type LogEntry struct {
	Time    time.Time `json:"time"`
	Level   string    `json:"level" enum:"debug,info,warn,error"`
	Message string    `json:"message"`
	Attrs   []LogAttr `json:"attrs,omitempty"`
	Plugin  string    `json:"plugin"`
	Version int       `json:"version"`
	Call    string    `json:"call" doc:"The same for all entries of one call."`
	Queue   string    `json:"queue,omitempty"`
	Job     string    `json:"job,omitempty"`
	Request string    `json:"request,omitempty" doc:"The id of the HTTP request that made the call, or that led to its job or record."`
	Trace   string    `json:"trace,omitempty" doc:"The id of the call's trace, if that was sampled."`
}

// LogAttr is a named value of a [LogEntry].
type LogAttr struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// LogLevels returns the levels from least to most severe.
func LogLevels() []string { return []string{"debug", "info", "warn", "error"} }

// LogQuery selects log entries. Empty fields match everything.
type LogQuery struct {
	Plugin  string `json:"plugin,omitempty"`
	Call    string `json:"call,omitempty"`
	Job     string `json:"job,omitempty"`
	Request string `json:"request,omitempty" doc:"A request's X-Request-Id. It also matches the jobs and records that the request led to."`
	Level   string `json:"level,omitempty" doc:"The least severe level to return."`
	After   string `json:"after,omitempty" doc:"A page's cursor: return what came after it. Without it, the newest entries are returned."`
	Before  string `json:"before,omitempty" doc:"A page's earlier: return the newest entries that came before it."`
	Limit   int    `json:"limit,omitempty" doc:"100 by default, and 1,000 at most."`
}

// LogPage is a run of log entries, oldest first.
type LogPage struct {
	Entries []LogEntry `json:"entries"`
	Cursor  string     `json:"cursor" doc:"Pass it as after to follow the log."`
	Earlier string     `json:"earlier,omitempty" doc:"Pass it as before to read further back. Absent with after, and on a page that is not full."`
}
