package host

import (
	"context"
	"time"

	"github.com/kilnhost/kiln/internal/control"
	"github.com/kilnhost/kiln/internal/doctor"
)

func (h *Host) doctor() doctor.Doctor {
	return doctor.Doctor{Config: h.config.Backend, Host: &doctor.Host{
		Store: h.backend.Store().(control.Store), SQLFolder: h.backend.Services().SQL.Databases().Folder(), Load: h.load,
		HasKey: h.backend.Services().Config.HasKey, Stall: h.stall,
	}}
}

func (h *Host) stall() (time.Duration, string) {
	stall := h.worker.Stall()
	return stall.Length, stall.Detail
}

// load prepares a version's code. The one that serves keeps it.
func (h *Host) load(ctx context.Context, tenant, plugin string, number int) (err error) {
	version := h.catalog.Plugin(tenant, plugin)
	if version == nil || version.Number != number {
		version.Release()
		if version, err = h.catalog.Version(ctx, tenant, plugin, number); err != nil {
			return err
		}
	}
	defer version.Release()
	_, err = version.Program(ctx)
	return err
}
