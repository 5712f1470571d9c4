package config

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// SetSecretRequest stores a secret.
type SetSecretRequest struct {
	Name  string     `json:"name"`
	Value wire.Bytes `json:"value"`
}

// SetSecret encrypts and stores a secret.
func (h *Handle) SetSecret(ctx context.Context, request SetSecretRequest) error {
	return h.SetSecrets(ctx, []SetSecretRequest{request})
}

// SetSecrets stores all of the secrets, or none.
func (h *Handle) SetSecrets(ctx context.Context, requests []SetSecretRequest) error {
	return scope.Do(ctx, h.scope, "secret.set", func(ctx context.Context) error {
		settings := make([]driver.Setting, len(requests))
		for i, request := range requests {
			settings[i] = driver.Setting{Name: request.Name, Value: request.Value}
		}
		if err := cmp.Or(h.checkBatch(driver.SecretSetting, settings), h.service.keys.check()); err != nil {
			return err
		}
		for i, setting := range settings {
			sealed := h.service.keys.seal(driver.Key{Tenant: h.scope.Tenant, Name: setting.Name}, setting.Value)
			settings[i].Value, settings[i].KeyID = sealed.Value, sealed.KeyID
		}
		return h.put(ctx, driver.SecretSetting, settings)
	})
}

// Secret is a secret as it was read. It has no JSON form, since no API returns it.
type Secret struct {
	Found bool   `json:"-"`
	Value []byte `json:"-"`
}

// Secret decrypts a secret. It is for the tenant's guests and for Go code that holds the key. A miss
// is a result.
func (h *Handle) Secret(ctx context.Context, name string) (Secret, error) {
	return scope.Call(ctx, h.scope, "secret.get", func(ctx context.Context) (Secret, error) {
		if err := cmp.Or(checkName(driver.SecretSetting, name), h.service.keys.check()); err != nil {
			return Secret{}, err
		}
		read, _, err := h.service.cache.read(ctx, h.group(driver.SecretSetting), name)
		if err != nil || !read[name].found {
			return Secret{}, err
		}
		value, err := h.service.keys.open(driver.SealedSecret{
			Key: driver.Key{Tenant: h.scope.Tenant, Name: name}, Value: read[name].Value, KeyID: read[name].KeyID,
		})
		return Secret{Found: true, Value: value}, err
	})
}

// DeleteSecret removes a secret.
func (h *Handle) DeleteSecret(ctx context.Context, name string) (DeleteResult, error) {
	return h.delete(ctx, driver.SecretSetting, name)
}

// SecretInfo is what anyone but a guest may know of a secret.
type SecretInfo struct {
	Name      string    `json:"name"`
	UpdatedAt time.Time `json:"updated_at"`
	KeyID     string    `json:"key_id" doc:"Names the key that sealed it."`
}

// SecretsResult is a page of secrets.
type SecretsResult struct {
	Secrets []SecretInfo `json:"secrets"`
	Cursor  string       `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// Secrets lists secrets, without their values, in the order of their names' bytes.
func (h *Handle) Secrets(ctx context.Context, request ListRequest) (SecretsResult, error) {
	return scope.Call(ctx, h.scope, "secret.list", func(ctx context.Context) (result SecretsResult, err error) {
		page, found, err := h.scan(ctx, driver.SecretSetting, request)
		found, result.Cursor = scope.Cut(page, found, settingName)
		result.Secrets = make([]SecretInfo, len(found))
		for i, setting := range found {
			result.Secrets[i] = SecretInfo{setting.Name, setting.UpdatedAt, setting.KeyID}
		}
		return result, err
	})
}

// HasKey reports whether this host has the key that a [SecretInfo] names.
func (s *Service) HasKey(id string) bool {
	return slices.ContainsFunc(s.keys, func(key secretKey) bool { return key.id == id })
}

// Rotation is what [Service.RotateSecrets] did.
type Rotation struct {
	KeyID      string `json:"key_id" doc:"Names the key that now seals secrets."`
	Resealed   int    `json:"resealed"`
	Unreadable int    `json:"unreadable" doc:"How many secrets none of this host's keys opens. They are left as they are."`
}

// RotateSecrets seals every tenant's secrets with the first key, after which the others can go. It
// may be repeated, and loses no write that it races with.
func (s *Service) RotateSecrets(ctx context.Context) (rotation Rotation, err error) {
	if err := s.keys.check(); err != nil {
		return rotation, err
	}
	rotation.KeyID = s.keys[0].id
	for after := (driver.Key{}); ; {
		secrets, err := s.env.Store.SecretsNotSealedBy(ctx, rotation.KeyID, after, scope.DefaultPage)
		if err != nil || len(secrets) == 0 {
			return rotation, err
		}
		for _, secret := range secrets {
			after = secret.Key
			value, err := s.keys.open(secret)
			if err != nil {
				rotation.Unreadable++
				continue
			}
			resealed, err := s.env.Store.ResealSecret(ctx, s.keys.seal(secret.Key, value), secret.Value)
			if err != nil {
				return rotation, err
			}
			if resealed {
				rotation.Resealed++
				s.cache.announce(driver.SettingGroup{Tenant: secret.Tenant, Kind: driver.SecretSetting}, secret.Name)
			}
		}
	}
}
