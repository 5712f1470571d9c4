package transfer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/tenants"
)

// What an import holds in memory of files and plugins is bounded by these.
const maxFiles, maxPlugins = 200_000, 10_000

// files checks each digest, under which every tenant's compiled code is cached.
func (im *importer) files() error {
	another := tally("files", maxFiles)
	return each(im, func(f *archive.File) error {
		if err := cmp.Or(another(), within("size", f.Size, 0, plugins.MaxFileBytes)); err != nil {
			return err
		}
		content, err := io.ReadAll(im.in.Content(f.Size))
		sum := sha256.Sum256(content)
		if err := cmp.Or(err, require(hex.EncodeToString(sum[:]) == f.SHA256, "its bytes have another sha256")); err != nil {
			return err
		}
		im.fileSizes[f.SHA256] = f.Size
		return im.add(`INSERT INTO kiln.files (tenant, digest, content) VALUES ($1, $2, $3)`, f.SHA256, content)
	})
}

func (im *importer) plugins() error {
	another := tally("plugins", maxPlugins)
	return each(im, func(p *archive.Plugin) error {
		if err := cmp.Or(another(), tenants.CheckName("plugin", p.Name), within("latest", p.Latest, 1, math.MaxInt32/2), within("previous", p.Previous, 0, p.Latest),
			require(p.Canary == 0 && p.CanaryPercent == 0 || p.Canary != 0 && p.Active != 0 && p.Canary != p.Active && p.CanaryPercent >= 1 && p.CanaryPercent <= 99,
				"a canary needs another version that is active, and from 1 to 99 percent"),
		); err != nil {
			return err
		}
		im.rollouts = append(im.rollouts, *p)
		missing := map[int]bool{p.Active: true, p.Canary: true}
		delete(missing, 0)
		return inTurn(func() error {
			return im.add(`
				INSERT INTO kiln.plugins (tenant, name, latest, updated_at) VALUES ($1, $2, $3, $4)
				ON CONFLICT (tenant, name) DO UPDATE SET latest = excluded.latest, updated_at = excluded.updated_at`, p.Name, p.Latest, p.UpdatedAt)
		}, im.flush, func() error {
			return each(im, func(v *archive.PluginVersion) error {
				delete(missing, v.Number)
				return im.version(p, v)
			})
		}, func() error {
			return require(len(missing) == 0, "its active version or its canary is not among its versions")
		})
	})
}

// version reads the manifest as an upload's is read.
func (im *importer) version(p *archive.Plugin, v *archive.PluginVersion) error {
	err := cmp.Or(within("number", v.Number, 1, p.Latest), within("the number of files", len(v.Files), 1, plugins.MaxFiles+1),
		require(v.Files[plugins.ManifestName] != "", "it has no "+plugins.ManifestName))
	var spec versionSpec
	for _, name := range slices.Sorted(maps.Keys(v.Files)) {
		bytes, known := im.fileSizes[v.Files[name]]
		err = cmp.Or(err, require(known, "it names a file that did not come before it"), require(fs.ValidPath(name), "a file's name is no relative path"), text("a file's name", name, 4096))
		spec.Files = append(spec.Files, plugins.File{Name: name, Digest: v.Files[name], Size: bytes})
	}
	if err != nil {
		return err
	}
	source, err := im.Control.File(im.ctx, im.tenant.Name, plugins.File{Name: plugins.ManifestName, Digest: v.Files[plugins.ManifestName]})
	if err != nil {
		return err
	}
	if spec.Manifest, err = plugins.ParseManifest(source); err != nil {
		return err
	}
	if err := cmp.Or(require(spec.Manifest.Name == p.Name, "its manifest is another plugin's"), require(v.Files[spec.Manifest.Module] != "", "it lacks its module")); err != nil {
		return err
	}
	return im.add(`INSERT INTO kiln.versions (tenant, plugin, number, created_at, digests, spec) VALUES ($1, $2, $3, $4, $5, $6)`,
		p.Name, v.Number, v.CreatedAt, slices.Compact(slices.Sorted(maps.Values(v.Files))), driver.Document{Value: spec}.Bytes())
}

// loadCode compiles what will serve. A version that cannot load is no reason to lose the tenant's data.
func (im *importer) loadCode() error {
	for _, p := range im.rollouts {
		for _, number := range []int{p.Active, p.Canary} {
			if number == 0 {
				continue
			}
			if err := im.Load(im.ctx, im.tenant.Name, p.Name, number); im.ctx.Err() != nil || errors.Is(err, fault.Unavailable) {
				return cmp.Or(err, im.ctx.Err())
			} else if err != nil {
				im.in.Note("Version %d of plugin %q cannot load on this host: %s", number, p.Name, fault.From(err).Message)
			}
		}
	}
	return nil
}

// blobs are uploads, so they go to this host's place for them, and get new ETags. No import then writes
// under a name that the purge of an earlier one has yet to delete.
func (im *importer) blobs() error {
	blobs := im.Backend.Tenant(im.tenant.Name).Blob()
	return each(im, func(b *archive.Blob) error {
		if err := within("size", b.Size, 0, maxNumber); err != nil {
			return err
		}
		if _, err := blobs.Upload(im.ctx, blob.WriteRequest{
			Key: b.Key, SHA256: b.SHA256, Conditions: blob.Conditions{IfAbsent: true},
			Attributes: blob.Attributes{ContentType: b.ContentType, CacheControl: b.CacheControl, ContentDisposition: b.ContentDisposition, Metadata: b.Metadata},
		}, im.in.Content(b.Size), b.Size); err != nil {
			return err
		}
		return im.add(`UPDATE kiln.blobs SET modified_at = $3 WHERE tenant = $1 AND key = $2`, b.Key, b.ModifiedAt)
	})
}
