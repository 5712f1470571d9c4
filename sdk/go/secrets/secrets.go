// Package secrets reads the tenant's secrets, which `kiln secret set` stores. It needs the grant
// "secrets".
//
// Secrets are out of reach during init, so none gets into a snapshot: read one in the handler that needs
// it. The host caches them. Errors match the codes of package kiln.
package secrets

import (
	"context"

	"github.com/kilnhost/kiln/sdk/go/internal/guest"
	"github.com/kilnhost/kiln/sdk/go/internal/raw"
)

// Get returns a secret. One that is not set is kiln.ErrNotFound, so that it cannot be taken for an empty
// key.
func Get(ctx context.Context, name string) ([]byte, error) {
	got, err := guest.Ask(ctx, func() (raw.Option[[]byte], error) { return raw.SecretsGet(name) })
	if err == nil && !got.Some {
		return nil, &raw.Error{Code: "not-found", Message: "there is no secret " + name + "; store it with `kiln secret set`"}
	}
	return got.Value, err
}
