package gateway

import (
	"math"
	"sync"
	"time"

	"github.com/kilnhost/kiln/host/internal/catalog"
)

const (
	// never is the pause of an alert that is raised once.
	never time.Duration = math.MaxInt64
	// maxAlerts bounds what is remembered. Past it, each alert may be raised once more.
	maxAlerts = 50_000
)

// alerts keeps strangers' requests from filling a plugin's log with the host's own lines.
type alerts struct {
	mu     sync.Mutex
	raised map[alert]time.Time
}

type alert struct {
	tenant, plugin string
	version        int
	topic          string
}

// due reports whether an alert about a version may be raised, and if so starts its pause.
func (a *alerts) due(version *catalog.Version, topic string, pause time.Duration) bool {
	key := alert{version.Tenant, version.Plugin, version.Number, topic}
	a.mu.Lock()
	defer a.mu.Unlock()
	if last, ok := a.raised[key]; ok && time.Since(last) < pause {
		return false
	}
	if a.raised == nil || len(a.raised) >= maxAlerts {
		a.raised = map[alert]time.Time{}
	}
	a.raised[key] = time.Now()
	return true
}
