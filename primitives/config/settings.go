package config

import (
	"cmp"
	"context"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/meter"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// This file has what config entries, flags and secrets do alike.

func (h *Handle) group(kind driver.SettingKind) driver.SettingGroup {
	return driver.SettingGroup{Tenant: h.scope.Tenant, Kind: kind}
}

func checkName(kind driver.SettingKind, name string) error {
	if kind == driver.ConfigSetting {
		return scope.Name("key", name, MaxNameBytes)
	}
	return scope.Name("name", name, MaxNameBytes)
}

// checkBatch checks settings that are about to be stored.
func (h *Handle) checkBatch(kind driver.SettingKind, settings []driver.Setting) error {
	if err := scope.Count("the number of items", len(settings), MaxBatch); err != nil {
		return err
	}
	size, seen := 0, map[string]bool{}
	for _, setting := range settings {
		if err := checkName(kind, setting.Name); err != nil {
			return err
		}
		if seen[setting.Name] {
			return fault.New(fault.Invalid, "%q is given twice", setting.Name)
		}
		if err := scope.Size("the value of "+setting.Name, len(setting.Value), h.service.limits.ValueBytes); err != nil {
			return err
		}
		size, seen[setting.Name] = size+len(setting.Value), true
	}
	return scope.Size("the batch", size, maxBatchBytes)
}

// put commits checked settings.
func (h *Handle) put(ctx context.Context, kind driver.SettingKind, settings []driver.Setting) error {
	most := h.service.limits.Entries
	if kind == driver.FlagSetting {
		most = h.service.limits.Flags
	}
	size := 0
	for _, setting := range settings {
		size += len(setting.Name) + len(setting.Value)
	}
	err := scope.Admit(ctx, admission.Rows(len(settings), size))
	if err != nil {
		return err
	}
	err = h.service.env.Store.PutSettings(ctx, h.group(kind), settings, most)
	for _, setting := range settings {
		h.announce(kind, setting.Name, err)
	}
	return err
}

// announce tells every host of a write, unless that is known not to have happened: the cached value
// is what rides out an outage.
func (h *Handle) announce(kind driver.SettingKind, name string, outcome error) {
	if outcome == nil || fault.From(outcome).Code == fault.Uncertain {
		h.service.cache.announce(h.group(kind), name)
	}
}

// DeleteResult is the answer of [Handle.Delete], [Handle.DeleteFlag] and [Handle.DeleteSecret].
type DeleteResult struct {
	Deleted bool `json:"deleted" doc:"Whether it was stored."`
}

func (h *Handle) delete(ctx context.Context, kind driver.SettingKind, name string) (DeleteResult, error) {
	return scope.Call(ctx, h.scope, string(kind)+".delete", func(ctx context.Context) (DeleteResult, error) {
		if err := checkName(kind, name); err != nil {
			return DeleteResult{}, err
		}
		deleted, err := h.service.env.Store.DeleteSetting(ctx, h.group(kind), name)
		h.announce(kind, name, err)
		return DeleteResult{deleted}, err
	})
}

// ListRequest asks for a page of config entries, flags or secrets. Lists are not cached.
type ListRequest struct {
	Prefix string `json:"prefix,omitempty" doc:"Only names that begin with this. No character is special."`
	Limit  int    `json:"limit,omitempty" doc:"The most in the page: 100 unless given, 1,000 at most. A page may be shorter."`
	Cursor string `json:"cursor,omitempty" doc:"From the page before."`
}

// scan returns a page and the settings from its start, of which there is one too many unless it is the last.
func (h *Handle) scan(ctx context.Context, kind driver.SettingKind, request ListRequest) (scope.Page, []driver.Setting, error) {
	page, err := h.scope.Page(request.Cursor, request.Limit, string(kind), request.Prefix)
	if err = cmp.Or(scope.Text("prefix", request.Prefix, MaxNameBytes), err); err != nil {
		return page, nil, err
	}
	page.Limit = min(page.Limit, maxBatchBytes/h.service.limits.ValueBytes)
	most := int64(page.Limit+1) * int64(h.service.limits.ValueBytes)
	found, err := meter.Read(ctx, most, func(s *driver.Setting) int { return len(s.Value) }, func() ([]driver.Setting, error) {
		return h.service.env.Store.ScanSettings(ctx, h.group(kind), page.Under(request.Prefix, MaxNameBytes))
	})
	return page, found, err
}

func settingName(s driver.Setting) string { return s.Name }
