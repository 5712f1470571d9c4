package kilntest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

type object = map[string]any

func (h *Host) data(operation string, request object, result any) {
	h.t.Helper()
	h.call(http.MethodPost, "/v1/tenants/default/"+operation, request, result)
}

// Enqueue adds a job and returns its id.
func (h *Host) Enqueue(queue, payload string) string {
	h.t.Helper()
	var result struct{ ID string }
	h.data("queue/enqueue", object{"queue": queue, "payload": object{"base64": base64.StdEncoding.EncodeToString([]byte(payload))}}, &result)
	return result.ID
}

// Job is a job's status.
type Job struct {
	// State is "ready", "delayed", "leased", "succeeded", "dead" or "cancelled".
	State    string
	Attempts int
	// Error is that of the last attempt that failed.
	Error, Result string
}

// Job returns a job's status.
func (h *Host) Job(queue, id string) Job {
	h.t.Helper()
	var status struct {
		Job
		Result json.RawMessage
	}
	h.data("queue/status", object{"queue": queue, "id": id}, &status)
	var binary struct{ Base64 []byte }
	if json.Unmarshal(status.Result, &status.Job.Result) != nil && json.Unmarshal(status.Result, &binary) == nil {
		status.Job.Result = string(binary.Base64)
	}
	return status.Job
}

// Drain returns when the plugin has nothing to do: none of its jobs is ready or running, and its groups
// have no lag but on paused partitions. Jobs that are delayed, or wait for a retry, need [Host.Advance].
func (h *Host) Drain() {
	h.t.Helper()
	var page struct {
		Versions []struct {
			Manifest struct {
				Job    []struct{ Queue string }
				Stream []struct{ Name, Group string }
			}
		}
	}
	h.call(http.MethodGet, "/v1/tenants/default/plugins/"+h.name+"/versions", nil, &page)
	manifest, before := page.Versions[0].Manifest, ""
	// One handler can make work for another between two looks, so two rounds must find the same.
	h.await("the plugin's queues and streams to drain", func() bool {
		busy, seen := false, "round"
		for _, job := range manifest.Job {
			var stats struct {
				Ready, Leased, Delayed, Succeeded, Dead int
				Paused                                  bool
			}
			h.data("queue/stats", object{"queue": job.Queue}, &stats)
			busy, seen = busy || stats.Leased > 0 || stats.Ready > 0 && !stats.Paused, fmt.Sprint(seen, stats)
		}
		for _, stream := range manifest.Stream {
			var lag struct {
				Groups []struct {
					Partitions []struct {
						Lag, Next int
						Paused    string
					}
				}
			}
			h.data("stream/lag", object{"stream": stream.Name, "group": stream.Group}, &lag)
			for _, partition := range lag.Groups[0].Partitions {
				busy, seen = busy || partition.Lag > 0 && partition.Paused == "", fmt.Sprint(seen, partition)
			}
		}
		still := !busy && seen == before
		before = seen
		return still
	})
}

// Advance drains, moves the clock forward, and drains again. Keys expire, delayed jobs and retries run,
// schedules fire as after an outage of that length, and the plugin's time.Now moves with them.
func (h *Host) Advance(by time.Duration) {
	h.t.Helper()
	h.Drain()
	h.call(http.MethodPost, "/v1/clock/advance", object{"by": by.String()}, new(object))
	h.Drain()
}
