package plugins

import "encoding/json"

// indexFrom is the number of jobs below which a search is as quick as an index.
const indexFrom = 16

// indexJobs lets [Manifest.Job] do without a search. A manifest can have thousands of queues, and a host
// looks one up for every job. Streams, topics and schedules are limited to a hundred each.
func (m *Manifest) indexJobs() {
	m.jobIndex = nil
	if len(m.Jobs) < indexFrom {
		return
	}
	m.jobIndex = make(map[string]int, len(m.Jobs))
	for i, job := range m.Jobs {
		if _, seen := m.jobIndex[job.Queue]; !seen {
			m.jobIndex[job.Queue] = i
		}
	}
}

// Job returns the trigger for a queue, or nil.
func (m *Manifest) Job(queue string) *Job {
	// A program may have changed Jobs since they were indexed, so the index is checked, and a miss is searched for.
	at, indexed := m.jobIndex[queue]
	if indexed && at < len(m.Jobs) && m.Jobs[at].Queue == queue {
		return &m.Jobs[at]
	}
	for i := range m.Jobs {
		if m.Jobs[i].Queue == queue {
			return &m.Jobs[i]
		}
	}
	return nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Manifest) UnmarshalJSON(data []byte) error {
	type plain Manifest // It has no methods, so decoding it does not come back here.
	if err := json.Unmarshal(data, (*plain)(m)); err != nil {
		return err
	}
	m.indexJobs()
	return nil
}
