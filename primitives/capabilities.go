package primitives

import (
	"context"
	"strings"
	"time"

	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/wire"
)

// profileOf describes whatever is kept in the store.
func profileOf(config Config) capability.Report {
	switch scheme, _, _ := strings.Cut(config.Store, ":"); {
	case scheme == "memory":
		return capability.Report{Backend: "memory", Notifications: true, Limitations: []string{"Everything is lost when the process ends."}}
	case scheme == "sqlite":
		return capability.Report{Backend: "sqlite", Durable: true, Notifications: true, Limitations: []string{"One host only."}}
	case config.ListenURL == "off":
		return capability.Report{Backend: "postgres", Durable: true, Shared: true, Limitations: []string{"LISTEN is off, so other hosts' changes are found only by polling."}}
	}
	return capability.Report{Backend: "postgres", Durable: true, Shared: true, Notifications: true}
}

// Capabilities describes each primitive as it is configured. It answers in an outage too.
func (b *Backend) Capabilities(ctx context.Context) capability.Reports {
	keys := b.env.Profile.Of("kv")
	keys.Notifications = false
	reports := capability.Reports{Primitives: []capability.Report{keys, b.env.Profile.Of("queue", "Delivery is at least once.")}}
	reports.Primitives = append(reports.Primitives, b.env.Profile.Of("inbox", "Effects outside the store can repeat."))
	for _, s := range b.services {
		reports.Primitives = append(reports.Primitives, s.Capability()...)
	}
	if clock, err := b.Clock(ctx); err == nil {
		reports.Clock = &clock
	}
	return reports
}

// Clock measures this host's clock against the store's, by the quickest of a few round trips.
func (b *Backend) Clock(ctx context.Context) (best capability.Clock, err error) {
	for i := range 3 {
		sent := time.Now()
		stored, err := b.store.Now(ctx)
		if err != nil {
			return best, err
		}
		if half := time.Since(sent) / 2; i == 0 || half < best.Uncertainty.Std() {
			best = capability.Clock{Skew: wire.Duration(sent.Add(half).Sub(stored)), Uncertainty: wire.Duration(half)}
		}
	}
	return best, nil
}
