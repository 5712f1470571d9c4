package plugins

import (
	"slices"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/pubsub"
)

// maxSubscriptions bounds a manifest's [[subscribe]] triggers.
const maxSubscriptions = 100

// Subscription sends a topic's messages to the plugin, on each host that hears them.
type Subscription struct {
	Topic string `toml:"topic" json:"topic"`
}

func (m *Manifest) checkSubscriptions() error {
	if len(m.Subscriptions) > maxSubscriptions {
		return fault.New(fault.Limit, "%s has %d [[subscribe]] triggers; the limit is %d", ManifestName, len(m.Subscriptions), maxSubscriptions)
	}
	for i, trigger := range m.Subscriptions {
		if f := fault.From(pubsub.CheckTopic(trigger.Topic)); f != nil {
			return fault.New(f.Code, "%s: [[subscribe]] %s", ManifestName, f.Message)
		}
		if slices.Contains(m.Subscriptions[:i], trigger) {
			return invalid("[[subscribe]] topic %q is listed twice; remove one", trigger.Topic)
		}
	}
	return nil
}
