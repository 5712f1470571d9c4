package primitives

import "github.com/kilnhost/kiln/primitives/outbox"

// Outbox returns the tenant's outboxes.
func (t *Tenant) Outbox() *outbox.Handle { return outbox.NewHandle(t.scope, t.backend.sql.Databases()) }

// Outboxes is for Kiln's own host, and no part of the compatible API.
func (b *Backend) Outboxes() outbox.Directory { return outbox.NewDirectory(b.sql.Databases()) }
