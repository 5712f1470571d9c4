// Package blob is a tenant's objects: bytes of any size, with attributes, under a key. Get a [Handle]
// from primitives.Tenant.Blob.
//
// A write replaces an object whole or not at all. A reader sees the old object or the new one, and one
// that is overtaken gets an error, never a short body.
package blob

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"sync"
	"time"

	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/internal/driver/chunks"
	"github.com/kilnhost/kiln/primitives/capability"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

const (
	// maxKeyBytes is what an index entry of every store can hold.
	maxKeyBytes = 2048
	// maxObjectBytes is what S3's 10,000 parts hold.
	maxObjectBytes = 48 << 30
)

// Options are the operator's settings.
type Options struct {
	// URL says where new bytes go: "" for the store, "file:PATH" for a folder, which all hosts must
	// share, or "s3://BUCKET/PREFIX?endpoint=URL&region=NAME&path_style=BOOL". Objects that are in
	// the store stay readable whatever it says.
	URL string
}

// Limits are the operator's bounds. A zero stands for the default.
type Limits struct {
	// KeyBytes defaults to 1,024, and may be 2,048 at most.
	KeyBytes int
	// ObjectBytes defaults to 5 GiB, and may be 48 GiB at most.
	ObjectBytes int64
	// BufferBytes bounds the calls that hold a body whole: Put and Get. It defaults to 16 MiB.
	BufferBytes int
	// Uploads bounds the streams of over 512 KiB that one tenant writes at once on one host. It
	// defaults to 32.
	Uploads int
	// Lease is how long the bytes of an upload that has gone silent are kept. It defaults to 1 h.
	Lease time.Duration
	// Grace is how long the bytes of a replaced or deleted object are kept for those who are reading
	// them. It defaults to 1 h.
	Grace time.Duration
}

// WithDefaults returns the limits that are in effect.
func (l Limits) WithDefaults() Limits {
	return Limits{
		KeyBytes: cmp.Or(l.KeyBytes, 1024), ObjectBytes: cmp.Or(l.ObjectBytes, 5<<30), BufferBytes: cmp.Or(l.BufferBytes, 16<<20),
		Uploads: cmp.Or(l.Uploads, 32), Lease: cmp.Or(l.Lease, time.Hour), Grace: cmp.Or(l.Grace, time.Hour),
	}
}

func (l Limits) check() error {
	return cmp.Or(
		scope.Count("Limits.Blob.KeyBytes", l.KeyBytes, maxKeyBytes),
		checkBytes("Limits.Blob.ObjectBytes", l.ObjectBytes, maxObjectBytes),
		scope.Count("Limits.Blob.BufferBytes", l.BufferBytes, 256<<20),
		scope.Count("Limits.Blob.Uploads", l.Uploads, 10_000),
		scope.Duration("Limits.Blob.Lease", wire.Duration(l.Lease), MaxPresign),
		scope.Duration("Limits.Blob.Grace", wire.Duration(l.Grace), MaxPresign),
	)
}

// checkBytes checks a size or an offset that may not fit an int.
func checkBytes(field string, size, most int64) error {
	switch {
	case size < 0:
		return fault.New(fault.Invalid, "%s is %d; it cannot be negative", field, size)
	case size > most:
		return fault.New(fault.Limit, "%s is %d bytes; the limit is %d", field, size, most)
	}
	return nil
}

// Service is what the handles of one backend share. It is for package primitives.
type Service struct {
	env    scope.Env
	store  driver.Blob
	limits Limits
	// place is where new contents go, and places has all that can be read.
	place  string
	places map[string]driver.Bytes

	mu      sync.Mutex
	uploads map[string]int // by tenant
}

// Open checks the limits, which have their defaults, and starts a service. Bytes is nil for the store's own place.
func Open(env scope.Env, limits Limits, place string, bytes driver.Bytes) (*Service, error) {
	if err := limits.check(); err != nil {
		return nil, err
	}
	s := &Service{
		env: env, store: env.Store, limits: limits, uploads: map[string]int{},
		place: driver.PlaceStore, places: map[string]driver.Bytes{driver.PlaceStore: chunks.Bytes{Store: env.Store}},
	}
	if bytes != nil {
		s.place, s.places[place] = place, bytes
	}
	return s, nil
}

// Capability describes the primitive as it is configured.
func (s *Service) Capability() []capability.Report {
	var limitations []string
	switch {
	case s.place == driver.PlaceFolder && s.env.Profile.Shared:
		limitations = []string{"Every host must mount the same folder."}
	case s.place == driver.PlaceBucket:
		limitations = []string{"S3 does not limit the size of a native upload; Kiln checks it on completion, and deletes one that the quota has no room for."}
	case s.place == driver.PlaceStore && !s.env.Profile.Durable:
		limitations = []string{"Whole objects are held in memory."}
	}
	report := s.env.Profile.Of("blob", limitations...)
	report.Notifications, report.Streaming, report.Ranges, report.NativePresign = false, true, true, s.place == driver.PlaceBucket
	if s.place != driver.PlaceStore {
		report.Backend = s.place
	}
	return []capability.Report{report}
}

// Close stops the service. The store is still open.
func (s *Service) Close() error { return nil }

// Handle returns one tenant's share.
func (s *Service) Handle(tenant scope.Scope) *Handle { return &Handle{service: s, scope: tenant} }

// Handle is one tenant's objects. It is safe for concurrent use, and its errors are *fault.Error.
type Handle struct {
	service *Service
	scope   scope.Scope
	// completing is set on the copy of a handle that completes a native upload.
	completing bool
}

func (h *Handle) checkKey(field, key string) error {
	return scope.Name(field, key, h.service.limits.KeyBytes)
}

func (h *Handle) newContent() driver.Content {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	return driver.Content{Tenant: h.scope.Tenant, Place: h.service.place, ID: hex.EncodeToString(id[:])}
}

// Place returns what has a content's bytes. It is for Kiln's own host, and no part of the compatible API.
func (s *Service) Place(content driver.Content) (driver.Bytes, error) { return s.bytesOf(content) }

// bytesOf returns the place that has a content.
func (s *Service) bytesOf(content driver.Content) (driver.Bytes, error) {
	if bytes, ok := s.places[content.Place]; ok {
		return bytes, nil
	}
	return nil, fault.New(fault.NotConfigured, "the object was written with --blobs %s:…, and this host was started without that", content.Place)
}
