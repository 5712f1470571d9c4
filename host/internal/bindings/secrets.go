package bindings

import (
	"context"

	"github.com/kilnhost/kiln/abi"
)

type secretsHost struct{ *Scope }

func (secretsHost) policy() policy { return policy{grant: "secrets", blocks: true} }

func (h secretsHost) Get(ctx context.Context, name string) (abi.Option[[]byte], error) {
	secret, err := h.Tenant.Config().Secret(ctx, name)
	return abi.Option[[]byte]{Value: secret.Value, Some: secret.Found}, err
}
