package api

import (
	"context"
	"net/http"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/config"
)

func (a *api) configRoutes() {
	type handle = *config.Handle
	of := (*primitives.Tenant).Config
	data(a, of, "config/get", roleRead, "Read a config key", byKey(handle.Get))
	data(a, of, "config/get-many", roleRead, "Read config keys",
		func(h handle, ctx context.Context, body bodies.Keys) (config.GetManyResult, error) {
			return h.GetMany(ctx, body.Keys)
		})
	data(a, of, "config/list", roleRead, "List config entries", handle.List)
	data(a, of, "config/set", roleData, "Store a config value", action(handle.Set))
	data(a, of, "config/set-many", roleData, "Store config values, all or none", batch(action(handle.SetMany)))
	data(a, of, "config/delete", roleData, "Remove a config key", byKey(handle.Delete))

	data(a, of, "flag/evaluate", roleRead, "Ask a flag about a subject", handle.Evaluate)
	data(a, of, "flag/evaluate-all", roleRead, "Ask every flag about a subject", handle.EvaluateAll)
	data(a, of, "flag/get", roleRead, "Show a flag", byName(handle.Flag))
	data(a, of, "flag/list", roleRead, "List flags", handle.Flags)
	data(a, of, "flag/set", roleAdmin, "Make or replace a flag", handle.SetFlag)
	data(a, of, "flag/delete", roleAdmin, "Remove a flag", byName(handle.DeleteFlag))
	a.ofrepRoutes()

	// No route reads a secret.
	data(a, of, "secret/list", roleRead, "List the names of secrets", handle.Secrets)
	data(a, of, "secret/set", roleAdmin, "Store a secret", action(handle.SetSecret))
	data(a, of, "secret/set-many", roleAdmin, "Store secrets, all or none", batch(action(handle.SetSecrets)))
	data(a, of, "secret/delete", roleAdmin, "Remove a secret", byName(handle.DeleteSecret))
	register(a, route{id: "secret-rotate", method: http.MethodPost, path: "/v1/secrets/rotate", role: roleOperator,
		summary: "Seal every tenant's secrets with this host's first key"},
		func(ctx context.Context, _ *struct{}) (config.Rotation, error) {
			return a.Backend.Services().Config.RotateSecrets(ctx)
		})
}
