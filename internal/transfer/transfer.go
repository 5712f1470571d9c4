// Package transfer moves a tenant between a store and an archive. Its SQL is what both stores understand:
// see control.TransferStore.
package transfer

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/stream"
	"github.com/kilnhost/kiln/tenants"
)

// Host is what exports and imports use of a running host.
type Host struct {
	Backend *primitives.Backend
	Control *control.Plane
	// Shared says that other hosts may use the store.
	Shared bool
	// Streams reaches the records that are in Redis and Kafka.
	Streams stream.Options
	// Version is Kiln's.
	Version string
	// Load prepares a version's code, as its first call would.
	Load func(ctx context.Context, tenant, plugin string, version int) error
	// Serve returns once this host serves the plugins that the store has.
	Serve  func(ctx context.Context) error
	Logger *slog.Logger
}

// LeftOut has the tables with a tenant column of which an archive holds nothing, and why. A test requires
// every other to arrive.
var LeftOut = map[string]string{
	"attachments": "their URLs hold passwords, which no route returns",
	"blob_loose":  "unfinished uploads and replaced bytes",
	"turns":       "locks that last a moment",
	"activity":    "the console's charts of the last minutes",
}

func (h *Host) store() control.TransferStore { return h.Backend.Store().(control.TransferStore) }

// CheckParts refuses a part that there is not.
func CheckParts(without []tenants.Part) error {
	for _, part := range without {
		if !slices.Contains([]tenants.Part{tenants.PartSettings, tenants.PartSecrets, tenants.PartSQL}, part) {
			return fault.New(fault.Invalid, "without has %.40q; use settings, secrets or sql", part)
		}
	}
	return nil
}

// dial connects to a tenant's database outside its pool, for longer than a guest may.
func (h *Host) dial(ctx context.Context, at driver.Location) (driver.DatabaseConn, error) {
	limits := h.Backend.Limits().SQL
	return h.Backend.Store().DialDatabase(ctx, at, driver.DatabaseBounds{
		StatementTime: time.Hour, TransactionTime: time.Hour, RowBytes: limits.RowBytes, FileBytes: limits.FileBytes, MemoryBytes: limits.MemoryBytes,
		IgnoreForeignKeys: true,
	})
}

// priorities has the archive's name for each of a store's.
var priorities = []string{driver.High: "high", driver.Normal: "normal", driver.Low: "low"}

// inTurn runs steps until one fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// gather returns the rows of a query that has few, each scanned into the fields that columns names.
func gather[T any](rows control.Snapshot, query string, args []any, columns func(*T) []any) (all []T, err error) {
	var row T
	err = rows(query, args, columns(&row), func() error {
		all, row = append(all, row), *new(T)
		return nil
	})
	return all, err
}

func only[T any](value *T) []any { return []any{value} }

// nonNil keeps empty bytes from being NULL.
func nonNil(b []byte) []byte {
	if b == nil {
		return []byte{}
	}
	return b
}
