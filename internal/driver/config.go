package driver

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

// Config is what a store does for package config. Config entries, flags and secrets are all settings.
type Config interface {
	// ReadSettings returns those of the settings that exist, from one snapshot.
	ReadSettings(ctx context.Context, group SettingGroup, names []string) ([]Setting, error)
	// ScanSettings returns the first settings of a range, in order.
	ScanSettings(ctx context.Context, group SettingGroup, scan KeyRange) ([]Setting, error)
	// PutSettings stores all of the settings, which have distinct names, or none. It asks [SettingGroup.Admit].
	PutSettings(ctx context.Context, group SettingGroup, settings []Setting, most int) error
	// DeleteSetting reports whether the setting existed.
	DeleteSetting(ctx context.Context, group SettingGroup, name string) (bool, error)

	// SecretsNotSealedBy returns the secrets of any tenant that have another key, ordered by tenant and
	// name, after the given one.
	SecretsNotSealedBy(ctx context.Context, keyID string, after Key, limit int) ([]SealedSecret, error)
	// ResealSecret replaces a secret's value and key if its value is still old, and reports whether it was.
	ResealSecret(ctx context.Context, secret SealedSecret, old []byte) (bool, error)
	// SecretKeyFile is the file beside an embedded store in which the key of its secrets is kept, or empty.
	SecretKeyFile() string
}

// SettingKind is what a setting is. Each kind has names of its own.
type SettingKind string

// The kinds, as they are stored.
const (
	ConfigSetting SettingKind = "config"
	FlagSetting   SettingKind = "flag"
	SecretSetting SettingKind = "secret"
)

// SettingGroup is one tenant's settings of one kind.
type SettingGroup struct {
	Tenant string
	Kind   SettingKind
}

// Admit refuses a write that makes a group grow past most settings.
func (g SettingGroup) Admit(before, after, most int) error {
	if after > before && after > most {
		return fault.New(fault.Limit, "the tenant would have %d %s entries; the limit is %d", after, g.Kind, most)
	}
	return nil
}

// Setting is a stored value.
type Setting struct {
	Name  string
	Value []byte
	// KeyID names the key that sealed a secret.
	KeyID string
	// UpdatedAt is set by the store.
	UpdatedAt time.Time
}

// SealedSecret is a secret of any tenant.
type SealedSecret struct {
	Key
	Value []byte
	KeyID string
}
