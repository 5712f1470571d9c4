package control

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// changesChannel carries the hint that some plugin's active version has changed.
const changesChannel = "plugins"

// spec is the stored form of a version. The manifest is kept with its defaults filled in, so that a
// version means the same to every later release.
type spec struct {
	Manifest *plugins.Manifest `json:"manifest"`
	Files    []plugins.File    `json:"files"`
}

// AddVersion stores an upload as the plugin's next version, which does not serve yet.
func (p *Plane) AddVersion(ctx context.Context, tenant string, upload *plugins.Upload) (plugins.Version, error) {
	byName := maps.Clone(upload.Files)
	byName[plugins.ManifestName] = upload.Source
	stored, byDigest := spec{Manifest: upload.Manifest}, map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		sum := sha256.Sum256(byName[name])
		digest := hex.EncodeToString(sum[:])
		byDigest[digest] = byName[name]
		stored.Files = append(stored.Files, plugins.File{Name: name, Digest: digest, Size: int64(len(byName[name]))})
	}
	encoded, err := json.Marshal(stored)
	if err != nil {
		return plugins.Version{}, err
	}
	number, err := p.store.AddVersion(ctx, tenant, upload.Manifest.Name, encoded, byDigest)
	if err != nil {
		return plugins.Version{}, err
	}
	return p.Version(ctx, tenant, upload.Manifest.Name, number)
}

// Activate switches a plugin's version and tells the other hosts.
func (p *Plane) Activate(ctx context.Context, activation Activation) error {
	if err := tenants.CheckName("plugin", activation.Plugin); err != nil {
		return err
	}
	// An uncertain commit may have happened, and a hint too many does no harm.
	defer p.store.Notify(changesChannel, "")
	defer p.store.Notify(driver.ScheduleChannel, activation.Tenant)
	return p.store.Activate(ctx, activation)
}

// FollowChanges calls sync whenever [Plane.Changes] may have news, as [Follow] does.
func (p *Plane) FollowChanges(ctx context.Context, interval time.Duration, sync func(context.Context) error, warn func(error)) {
	Follow(ctx, p.store, changesChannel, interval, sync, warn)
}

// Change is a plugin's present state.
type Change struct {
	Tenant, Plugin string
	Revision       int64
	// Version is nil when the plugin no longer serves.
	Version *plugins.Version
	// Canary is nil unless another version gets some of the calls.
	Canary *plugins.Version
}

// Changes returns the plugins that were switched after a revision, in order. Ask again until there
// are none.
func (p *Plane) Changes(ctx context.Context, after int64) ([]Change, error) {
	rows, err := p.store.Changes(ctx, after, 1000)
	if err != nil {
		return nil, err
	}
	changes := make([]Change, len(rows))
	for i, row := range rows {
		changes[i] = Change{Tenant: row.Tenant, Plugin: row.Plugin, Revision: row.Revision}
		if row.Number != 0 {
			version, err := row.decode()
			if err != nil {
				return nil, err
			}
			changes[i].Version = &version
		}
		if row.CanarySpec != nil {
			row.Number, row.Spec, row.Active = row.Canary.Number, row.CanarySpec, false
			canary, err := row.decode()
			if err != nil {
				return nil, err
			}
			changes[i].Canary = &canary
		}
	}
	return changes, nil
}

func (row StoredVersion) decode() (plugins.Version, error) {
	var stored spec
	err := json.Unmarshal(row.Spec, &stored)
	if row.Canary.Number != row.Number {
		row.Canary.Percent = 0
	}
	return plugins.Version{
		CanaryPercent: row.Canary.Percent,
		Plugin:        row.Plugin, Number: row.Number, Active: row.Active, CreatedAt: row.CreatedAt,
		Manifest: stored.Manifest, Files: stored.Files,
	}, err
}

// Version returns one version.
func (p *Plane) Version(ctx context.Context, tenant, plugin string, number int) (plugins.Version, error) {
	if err := tenants.CheckName("plugin", plugin); err != nil {
		return plugins.Version{}, err
	}
	rows, err := p.store.Versions(ctx, tenant, plugin, min(max(number, 0), math.MaxInt32), 1)
	if err != nil {
		return plugins.Version{}, err
	}
	if len(rows) == 0 || rows[0].Number != number {
		return plugins.Version{}, NoVersion(plugin, number)
	}
	return rows[0].decode()
}

// Versions returns a page of a plugin's versions.
func (p *Plane) Versions(ctx context.Context, tenant, plugin, cursor string) (page plugins.VersionPage, err error) {
	if err := tenants.CheckName("plugin", plugin); err != nil {
		return page, err
	}
	from := int64(math.MaxInt32)
	if cursor != "" {
		if from, err = strconv.ParseInt(cursor, 10, 32); err != nil {
			return page, badCursor()
		}
	}
	rows, err := p.store.Versions(ctx, tenant, plugin, int(from), pageSize+1)
	if err != nil {
		return page, err
	}
	if len(rows) == 0 {
		return page, NoVersion(plugin, 0)
	}
	rows, page.Cursor = paginate(rows, func(row StoredVersion) string { return strconv.Itoa(row.Number) })
	page.Versions = make([]plugins.Version, len(rows))
	for i, row := range rows {
		if page.Versions[i], err = row.decode(); err != nil {
			return page, err
		}
	}
	return page, nil
}

// Plugins returns a page of a tenant's plugins.
func (p *Plane) Plugins(ctx context.Context, tenant, cursor string) (page plugins.Page, err error) {
	if err := checkNameCursor(cursor); err != nil {
		return page, err
	}
	all, err := p.store.Plugins(ctx, tenant, cursor, pageSize+1)
	page.Plugins, page.Cursor = paginate(all, func(p plugins.Plugin) string { return p.Name })
	return page, err
}

// Plugin returns one plugin.
func (p *Plane) Plugin(ctx context.Context, tenant, plugin string) (plugins.Plugin, error) {
	if err := tenants.CheckName("plugin", plugin); err != nil {
		return plugins.Plugin{}, err
	}
	found, err := p.store.Plugins(ctx, tenant, plugin, 1)
	if err != nil || len(found) == 0 || found[0].Name != plugin {
		return plugins.Plugin{}, cmp.Or(err, NoVersion(plugin, 0))
	}
	return found[0], nil
}

// CountPlugins counts a tenant's plugins but one, as far as most or one more.
func (p *Plane) CountPlugins(ctx context.Context, tenant, but string, most int) (int, error) {
	all, err := p.store.Plugins(ctx, tenant, "", min(most, math.MaxInt32-1)+1)
	return len(slices.DeleteFunc(all, func(plugin plugins.Plugin) bool { return plugin.Name == but })), err
}

// PruneVersions deletes the old versions that nothing needs.
func (p *Plane) PruneVersions(ctx context.Context, tenant, plugin string, keep int) error {
	return p.store.PruneVersions(ctx, tenant, plugin, keep)
}

// File returns the content of one of a version's files.
func (p *Plane) File(ctx context.Context, tenant string, file plugins.File) ([]byte, error) {
	content, found, err := p.store.File(ctx, tenant, file.Digest)
	if err == nil && !found {
		return nil, fault.New(fault.NotFound, "%s is no longer stored: its plugin was deleted", file.Name)
	}
	return content, err
}

// Lineage changes whenever the store may have lost commits, so that what was read from it must be read again.
func (p *Plane) Lineage(ctx context.Context) (int64, error) { return p.store.Lineage(ctx) }
