package scope

import (
	"log/slog"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/capability"
)

// Env is what a backend gives each of its primitives.
type Env struct {
	Store driver.Store
	// StoreURL may hold a password.
	StoreURL string
	// Profile describes whatever is kept in the store.
	Profile capability.Report
	// Clock is for what must not cost a query, such as a cache's ages. It is the store's own if that is
	// embedded, and otherwise this host's.
	Clock  func() time.Time
	Signer *Signer
	// PublicURL is the gateway's, with no last slash, or empty if nobody has said.
	PublicURL string
	Logger    *slog.Logger
}
