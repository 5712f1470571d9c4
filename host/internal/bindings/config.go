package bindings

import (
	"context"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/primitives/config"
)

type configHost struct{ *Scope }

func (configHost) policy() policy { return policy{grant: "config", blocks: true} }

func configValueOf(e config.Entry) abi.Option[[]byte] {
	return abi.Option[[]byte]{Value: e.Value, Some: e.Found}
}

func (h configHost) Get(ctx context.Context, key string) (abi.Option[[]byte], error) {
	entry, err := h.Tenant.Config().Get(ctx, key)
	return configValueOf(entry), err
}

func (h configHost) GetMany(ctx context.Context, keys []string) ([]abi.Option[[]byte], error) {
	result, err := h.Tenant.Config().GetMany(ctx, keys)
	return each(result.Entries, configValueOf), err
}

func (h configHost) Set(ctx context.Context, key string, value []byte) error {
	if err := h.unstaged("config set"); err != nil {
		return err
	}
	return h.Tenant.Config().Set(ctx, config.SetRequest{Key: key, Value: value})
}

func (h configHost) Delete(ctx context.Context, key string) (bool, error) {
	if err := h.unstaged("config delete"); err != nil {
		return false, err
	}
	result, err := h.Tenant.Config().Delete(ctx, key)
	return result.Deleted, err
}

func (h configHost) List(ctx context.Context, prefix, cursor string, limit int32) (configPage, error) {
	page, err := h.Tenant.Config().List(ctx, config.ListRequest{Prefix: prefix, Cursor: cursor, Limit: int(limit)})
	entries := each(page.Entries, func(e config.Entry) configEntry { return configEntry{Key: e.Key, Value: e.Value} })
	return configPage{Entries: entries, Cursor: page.Cursor}, err
}
