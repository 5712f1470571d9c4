package blob

import (
	"cmp"
	"encoding/json"
	"mime"
	"strings"
	"time"
	"unicode"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// The bounds of attributes, which have to fit in a signed URL.
const (
	// MaxHeaderBytes bounds the content type, the cache control and the disposition, each.
	MaxHeaderBytes = 1024
	// MaxMetadataBytes bounds the metadata's keys and values together.
	MaxMetadataBytes = 4096
)

// Attributes are stored with an object. A download has the first three as headers.
type Attributes struct {
	ContentType        string            `json:"content_type,omitempty"`
	CacheControl       string            `json:"cache_control,omitempty"`
	ContentDisposition string            `json:"content_disposition,omitempty"`
	Metadata           map[string]string `json:"metadata,omitempty"`
}

func (a Attributes) check() error {
	err := cmp.Or(checkHeader("content_type", a.ContentType), checkHeader("cache_control", a.CacheControl), checkHeader("content_disposition", a.ContentDisposition))
	if err == nil && a.ContentType != "" {
		if kind, _, malformed := mime.ParseMediaType(a.ContentType); malformed != nil || !strings.Contains(kind, "/") {
			return fault.New(fault.Invalid, "content_type %.80q is not a media type, such as image/png", a.ContentType)
		}
	}
	size := 0
	for key, value := range a.Metadata {
		if strings.Contains(key, "=") { // A query and a command line write NAME=VALUE.
			return fault.New(fault.Invalid, "the metadata key %.80q has an equals sign, which a key may not", key)
		}
		size += len(key) + len(value)
		err = cmp.Or(err, scope.Name("a metadata key", key, MaxMetadataBytes), scope.Text("a metadata value", value, MaxMetadataBytes))
	}
	return cmp.Or(scope.Size("metadata", size, MaxMetadataBytes), err)
}

func checkHeader(field, value string) error {
	err := scope.Text(field, value, MaxHeaderBytes)
	if err == nil && strings.ContainsFunc(value, unicode.IsControl) {
		return fault.New(fault.Invalid, "%s has a line break or another control character, which a header cannot hold", field)
	}
	return err
}

// Summary is what a list says of an object.
type Summary struct {
	Key        string    `json:"key"`
	Size       int64     `json:"size"`
	ETag       string    `json:"etag" doc:"Opaque. It changes with every write."`
	ModifiedAt time.Time `json:"modified_at"`
}

// Info is all that is known of an object.
type Info struct {
	Summary
	SHA256 string `json:"sha256,omitempty" doc:"In hex. Absent only after a native upload that named none."`
	Attributes
}

func summaryOf(o driver.Object) Summary {
	return Summary{Key: o.Key, Size: o.Size, ETag: o.ID, ModifiedAt: o.ModifiedAt}
}

func infoOf(o driver.Object) (Info, error) {
	info := Info{Summary: summaryOf(o), SHA256: o.SHA256}
	err := json.Unmarshal(o.Attributes, &info.Attributes)
	return info, err
}
