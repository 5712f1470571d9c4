// Package inbox remembers which messages each consumer has handled. Get a [Handle] from
// primitives.Tenant.Inbox.
//
// Recording an id inside an atomic call makes it part of that call's commit, so the call's writes
// happen once however often the message comes.
package inbox

import (
	"cmp"
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// The bounds of a consumer's name and a message's id, and of the ids of one request.
const (
	MaxNameBytes = 1024
	MaxIDs       = 1000
)

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// Retention is how long an id is kept. It defaults to a week.
	Retention time.Duration
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits { return Limits{cmp.Or(l.Retention, 7*24*time.Hour)} }

// Handle is one tenant's inbox. It is safe for concurrent use, and its errors are *fault.Error.
//
// A row is a key that the tenant cannot name, so it is locked, checked and expired as keys are.
type Handle struct {
	scope  scope.Scope
	store  driver.KV
	limits Limits
	host   bool
}

// NewHandle is for package primitives.
func NewHandle(s scope.Scope, store driver.KV, limits Limits) *Handle {
	return &Handle{scope: s, store: store, limits: limits}
}

// OfHost returns the handle with which the host records the stream records that it has delivered. Its rows are
// counted and never refused, or a full tenant's handler would get the same records again and again. It is for
// Kiln's own host, and no part of the compatible API.
func (h *Handle) OfHost() *Handle {
	return &Handle{scope: h.scope, store: h.store, limits: h.limits, host: true}
}

// Message names a message as one consumer sees it.
type Message struct {
	Consumer string `json:"consumer"`
	ID       string `json:"id" doc:"The same at every delivery: the producer's event id, never a receipt."`
}

func (h *Handle) key(m Message) (driver.Key, error) {
	return driver.Key{Tenant: driver.HostSpace(h.scope.Tenant), Name: "inbox/" + scope.Digest(m.Consumer, m.ID)},
		cmp.Or(scope.Name("consumer", m.Consumer, MaxNameBytes), scope.Name("id", m.ID, MaxNameBytes))
}

func (h *Handle) write(ctx context.Context, operation string, m Message, write driver.KeyWrite) (bool, error) {
	return scope.Call(ctx, h.scope, operation, func(ctx context.Context) (_ bool, err error) {
		if write.Key, err = h.key(m); err != nil {
			return false, err
		}
		if write.Op == driver.SetKey {
			growth := admission.Rows(1, len(write.Name))
			growth.Owed = h.host
			if err := scope.Admit(ctx, growth); err != nil {
				return false, err
			}
		}
		result, err := h.store.WriteKey(ctx, write)
		return result.Applied, err
	})
}

// RecordResult is the answer of [Handle.Record].
type RecordResult struct {
	First bool `json:"first" doc:"False if the consumer has had the message before."`
}

// Record notes a message. Of those that record one, exactly one is first.
func (h *Handle) Record(ctx context.Context, m Message) (RecordResult, error) {
	first, err := h.write(ctx, "inbox.record", m, driver.KeyWrite{Op: driver.SetKey, TTL: h.limits.Retention, IfAbsent: true})
	return RecordResult{first}, err
}

// ForgetResult is the answer of [Handle.Forget].
type ForgetResult struct {
	Found bool `json:"found"`
}

// Forget removes a message's row, so that its next delivery is handled.
func (h *Handle) Forget(ctx context.Context, m Message) (ForgetResult, error) {
	found, err := h.write(ctx, "inbox.forget", m, driver.KeyWrite{Op: driver.DeleteKey, IfPresent: true})
	return ForgetResult{found}, err
}

// SeenRequest asks after messages.
type SeenRequest struct {
	Consumer string   `json:"consumer"`
	IDs      []string `json:"ids"`
}

// SeenResult is the answer of [Handle.Seen].
type SeenResult struct {
	Seen []bool `json:"seen" doc:"One for each id, in the same order."`
}

// Seen reports which messages have been recorded.
func (h *Handle) Seen(ctx context.Context, request SeenRequest) (SeenResult, error) {
	return scope.Call(ctx, h.scope, "inbox.seen", func(ctx context.Context) (result SeenResult, err error) {
		if err := scope.Count("the number of ids", len(request.IDs), MaxIDs); err != nil {
			return result, err
		}
		names := make([]string, len(request.IDs))
		for i, id := range request.IDs {
			key, err := h.key(Message{request.Consumer, id})
			if names[i] = key.Name; err != nil {
				return result, err
			}
		}
		entries, err := h.store.ReadKeys(ctx, driver.HostSpace(h.scope.Tenant), names, driver.NoValues)
		found := map[string]bool{}
		for _, entry := range entries {
			found[entry.Key] = true
		}
		result.Seen = make([]bool, len(names))
		for i, name := range names {
			result.Seen[i] = found[name]
		}
		return result, err
	})
}
