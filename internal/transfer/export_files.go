package transfer

import (
	"bytes"
	"encoding/json"

	"github.com/kilnhost/kiln/internal/archive"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/blob"
	"github.com/kilnhost/kiln/primitives/fault"
)

// versionSpec is the stored form of a version.
type versionSpec struct {
	Manifest *plugins.Manifest `json:"manifest"`
	Files    []plugins.File    `json:"files"`
}

func (e *exporter) files() error {
	var f archive.File
	var content []byte
	return e.rows(`SELECT digest, content FROM kiln.files WHERE tenant = $1 ORDER BY digest`, []any{e.tenant}, []any{&f.SHA256, &content}, func() error {
		f.Size = int64(len(content))
		if err := e.out.Write(&f); err != nil {
			return err
		}
		return e.out.Copy(bytes.NewReader(content), f.Size)
	})
}

// plugins leaves out those that were deleted.
func (e *exporter) plugins() error {
	var p archive.Plugin
	var v archive.PluginVersion
	var last string
	var encoded []byte
	return e.rows(`
		SELECT p.name, p.latest, p.active, p.previous, p.canary, p.canary_percent, p.updated_at, v.number, v.created_at, v.spec
		FROM kiln.versions v JOIN kiln.plugins p ON (p.tenant, p.name) = (v.tenant, v.plugin) WHERE v.tenant = $1 ORDER BY v.plugin, v.number`, []any{e.tenant},
		[]any{&p.Name, &p.Latest, &p.Active, &p.Previous, &p.Canary, &p.CanaryPercent, &p.UpdatedAt, &v.Number, &v.CreatedAt, &encoded}, func() error {
			var spec versionSpec
			err := json.Unmarshal(encoded, &spec)
			if err == nil && p.Name != last {
				last, err = p.Name, e.out.Write(&p)
			}
			if err != nil {
				return err
			}
			v.Files = map[string]string{}
			for _, file := range spec.Files {
				v.Files[file.Name] = file.Digest
			}
			return e.out.Write(&v)
		})
}

func (e *exporter) blobs() error {
	for after := ""; ; {
		objects, err := gather(e.rows, `
			SELECT key, place, content, size, sha256, attributes, modified_at FROM kiln.blobs WHERE tenant = $1 AND key > $2 ORDER BY key LIMIT 200`,
			[]any{e.tenant, after},
			func(o *driver.Object) []any {
				return []any{&o.Key, &o.Place, &o.ID, &o.Size, &o.SHA256, &o.Attributes, &o.ModifiedAt}
			})
		if err != nil || len(objects) == 0 {
			return err
		}
		for _, object := range objects {
			after, object.Tenant = object.Key, e.tenant
			if f := fault.From(e.blob(object)); f != nil {
				return fault.Wrap(f.Code, f.Cause, "blob %.200q: %s", object.Key, f.Message)
			}
		}
	}
}

// blob reads the bytes that the snapshot names, which outlast their object for the grace period.
func (e *exporter) blob(o driver.Object) error {
	var a blob.Attributes
	if err := json.Unmarshal(o.Attributes, &a); err != nil {
		return err
	}
	err := e.out.Write(&archive.Blob{
		Key: o.Key, Size: o.Size, SHA256: o.SHA256, ModifiedAt: o.ModifiedAt,
		ContentType: a.ContentType, CacheControl: a.CacheControl, ContentDisposition: a.ContentDisposition, Metadata: a.Metadata,
	})
	if err != nil || o.Size == 0 {
		return err
	}
	if o.Place == driver.PlaceStore {
		return e.chunks(o)
	}
	place, err := e.Backend.Services().Blob.Place(o.Content)
	if err != nil {
		return err
	}
	content, err := place.Open(e.ctx, o.Content, 0, o.Size)
	if err != nil {
		return err
	}
	defer content.Close()
	return e.out.Copy(content, o.Size)
}

func (e *exporter) chunks(o driver.Object) error {
	var part archive.Bytes
	err := e.rows(`SELECT data FROM kiln.blob_chunks WHERE tenant = $1 AND content = $2 ORDER BY start`, []any{e.tenant, o.ID}, []any{&part.Data}, func() error {
		o.Size -= int64(len(part.Data))
		return e.out.Write(&part)
	})
	if err == nil && o.Size != 0 {
		return driver.ErrContentGone
	}
	return err
}
