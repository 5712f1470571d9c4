package plugins

import (
	"encoding/json"
	"slices"

	"github.com/kilnhost/kiln/primitives/stream"
)

// indexFrom is the number of triggers below which a search is as quick as an index.
const indexFrom = 16

// index has the position of the first trigger with each name, so that a host does not search a long
// manifest for every job and message.
//
// A program may change a manifest's triggers after they were indexed. So what the index says is checked,
// and what it lacks is searched for.
type index[K comparable] map[K]int

func indexOf[T any, K comparable](triggers []T, name func(*T) K) index[K] {
	if len(triggers) < indexFrom {
		return nil
	}
	positions := make(index[K], len(triggers))
	for i := range slices.Backward(triggers) {
		positions[name(&triggers[i])] = i
	}
	return positions
}

func find[T any, K comparable](triggers []T, positions index[K], name func(*T) K, wanted K) *T {
	at, indexed := positions[wanted]
	if indexed && at < len(triggers) && name(&triggers[at]) == wanted {
		return &triggers[at]
	}
	for i := range triggers {
		if name(&triggers[i]) == wanted {
			return &triggers[i]
		}
	}
	return nil
}

func queueOf(job *Job) string              { return job.Queue }
func topicOf(trigger *Subscription) string { return trigger.Topic }

func (m *Manifest) buildIndexes() {
	m.jobIndex = indexOf(m.Jobs, queueOf)
	m.streamIndex = indexOf(m.Streams, (*Stream).GroupName)
	m.topicIndex = indexOf(m.Subscriptions, topicOf)
}

// Job returns the trigger for a queue, or nil.
func (m *Manifest) Job(queue string) *Job { return find(m.Jobs, m.jobIndex, queueOf, queue) }

// Stream returns the trigger for a group, or nil.
func (m *Manifest) Stream(name stream.GroupName) *Stream {
	return find(m.Streams, m.streamIndex, (*Stream).GroupName, name)
}

// Subscribes reports whether there is a trigger for a topic.
func (m *Manifest) Subscribes(topic string) bool {
	return find(m.Subscriptions, m.topicIndex, topicOf, topic) != nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Manifest) UnmarshalJSON(data []byte) error {
	type plain Manifest // It has no methods, so decoding it does not come back here.
	if err := json.Unmarshal(data, (*plain)(m)); err != nil {
		return err
	}
	m.buildIndexes()
	return nil
}
