package client

import (
	"context"
	"net/http"

	"github.com/kilnhost/kiln/internal/bodies"
	"github.com/kilnhost/kiln/primitives/config"
)

// Settings has the methods of [config.Handle], with the same promises, except that it cannot read a
// secret.
type Settings struct{ tenant *Tenant }

// Config returns the tenant's config, flags and secrets.
func (t *Tenant) Config() Settings { return Settings{t} }

// Get reads a config key.
func (c Settings) Get(ctx context.Context, key string) (config.Entry, error) {
	return post[config.Entry](ctx, c.tenant, "config/get", bodies.Key{Key: key})
}

// GetMany reads config keys.
func (c Settings) GetMany(ctx context.Context, keys []string) (config.GetManyResult, error) {
	return post[config.GetManyResult](ctx, c.tenant, "config/get-many", bodies.Keys{Keys: keys})
}

// List returns a page of config entries.
func (c Settings) List(ctx context.Context, request config.ListRequest) (config.ListResult, error) {
	return post[config.ListResult](ctx, c.tenant, "config/list", request)
}

// Set stores a config value.
func (c Settings) Set(ctx context.Context, request config.SetRequest) error {
	return act(ctx, c.tenant, "config/set", request)
}

// SetMany stores all of the values, or none.
func (c Settings) SetMany(ctx context.Context, requests []config.SetRequest) error {
	return act(ctx, c.tenant, "config/set-many", bodies.Batch[config.SetRequest]{Items: requests})
}

// Delete removes a config key.
func (c Settings) Delete(ctx context.Context, key string) (config.DeleteResult, error) {
	return post[config.DeleteResult](ctx, c.tenant, "config/delete", bodies.Key{Key: key})
}

// Evaluate asks a flag about a subject.
func (c Settings) Evaluate(ctx context.Context, request config.EvaluateRequest) (config.Evaluation, error) {
	return post[config.Evaluation](ctx, c.tenant, "flag/evaluate", request)
}

// EvaluateAll asks every flag about a subject.
func (c Settings) EvaluateAll(ctx context.Context, request config.EvaluateAllRequest) (config.EvaluateAllResult, error) {
	return post[config.EvaluateAllResult](ctx, c.tenant, "flag/evaluate-all", request)
}

// Flag reads a flag.
func (c Settings) Flag(ctx context.Context, name string) (config.Flag, error) {
	return post[config.Flag](ctx, c.tenant, "flag/get", bodies.Name{Name: name})
}

// Flags returns a page of flags.
func (c Settings) Flags(ctx context.Context, request config.ListRequest) (config.FlagsResult, error) {
	return post[config.FlagsResult](ctx, c.tenant, "flag/list", request)
}

// SetFlag makes or replaces a flag.
func (c Settings) SetFlag(ctx context.Context, flag config.Flag) (config.Flag, error) {
	return post[config.Flag](ctx, c.tenant, "flag/set", flag)
}

// DeleteFlag removes a flag.
func (c Settings) DeleteFlag(ctx context.Context, name string) (config.DeleteResult, error) {
	return post[config.DeleteResult](ctx, c.tenant, "flag/delete", bodies.Name{Name: name})
}

// Secrets returns a page of secrets, without their values.
func (c Settings) Secrets(ctx context.Context, request config.ListRequest) (config.SecretsResult, error) {
	return post[config.SecretsResult](ctx, c.tenant, "secret/list", request)
}

// SetSecret stores a secret.
func (c Settings) SetSecret(ctx context.Context, request config.SetSecretRequest) error {
	return act(ctx, c.tenant, "secret/set", request)
}

// SetSecrets stores all of the secrets, or none.
func (c Settings) SetSecrets(ctx context.Context, requests []config.SetSecretRequest) error {
	return act(ctx, c.tenant, "secret/set-many", bodies.Batch[config.SetSecretRequest]{Items: requests})
}

// DeleteSecret removes a secret.
func (c Settings) DeleteSecret(ctx context.Context, name string) (config.DeleteResult, error) {
	return post[config.DeleteResult](ctx, c.tenant, "secret/delete", bodies.Name{Name: name})
}

// RotateSecrets seals every tenant's secrets with the host's first key.
func (c *Client) RotateSecrets(ctx context.Context) (config.Rotation, error) {
	return exchange[config.Rotation](ctx, c, http.MethodPost, "/v1/secrets/rotate", nil)
}
