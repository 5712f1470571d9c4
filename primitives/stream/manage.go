package stream

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/kilnhost/kiln/internal/admission"
	"github.com/kilnhost/kiln/internal/driver"
	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
	"github.com/kilnhost/kiln/primitives/wire"
)

// CreateRequest describes a new stream.
type CreateRequest struct {
	Stream     string        `json:"stream"`
	Model      Model         `json:"model,omitempty" enum:"ack,commit" doc:"Commit unless given."`
	Partitions int           `json:"partitions,omitempty" doc:"For a commit-stream; 4 unless given."`
	MaxAge     wire.Duration `json:"max_age,omitempty" doc:"How long a record is kept, handled or not; 7 days unless given."`
	MaxBytes   int64         `json:"max_bytes,omitempty" doc:"How much is kept, shared evenly among the partitions. No limit unless given."`
	InStore    bool          `json:"in_store,omitempty" doc:"Keep the records in the store even if the host has Redis or Kafka."`
}

// Info is a stream's definition.
type Info struct {
	Name       string        `json:"name"`
	Model      Model         `json:"model" enum:"ack,commit"`
	Partitions int           `json:"partitions"`
	Backend    string        `json:"backend" enum:"store,redis,kafka"`
	Remote     string        `json:"remote,omitempty" doc:"The Redis key or the Kafka topic."`
	Bound      bool          `json:"bound,omitempty" doc:"Whether that is somebody else's, which Kiln never trims or deletes."`
	MaxAge     wire.Duration `json:"max_age,omitempty"`
	MaxBytes   int64         `json:"max_bytes,omitempty"`
	CreatedAt  time.Time     `json:"created_at"`
}

func infoOf(s *driver.Stream) Info {
	return Info{s.Name, modelOf(s), s.Partitions, s.Backend, s.Remote, s.Bound, wire.Duration(s.MaxAge), s.MaxBytes, s.CreatedAt}
}

// CreateResult is the answer of [Handle.Create] and [Handle.Bind].
type CreateResult struct {
	Info
	Created bool `json:"created" doc:"False if the stream was there already."`
}

// notInTopics matches what a Kafka topic's name cannot hold.
var notInTopics = regexp.MustCompile(`[^a-zA-Z0-9-]+`)

// Create makes a stream. If it exists, what the request gives of its model and partitions must match.
func (h *Handle) Create(ctx context.Context, r CreateRequest) (CreateResult, error) {
	return scope.Call(ctx, h.scope, "stream.create", func(ctx context.Context) (CreateResult, error) {
		s := &driver.Stream{
			Name: r.Stream, ID: driver.NewToken(), Acked: r.Model == AckModel, Partitions: cmp.Or(r.Partitions, DefaultPartitions),
			Backend: driver.InStore, MaxAge: cmp.Or(r.MaxAge.Std(), DefaultMaxAge), MaxBytes: r.MaxBytes,
		}
		if s.Acked {
			s.Partitions = 1
		}
		switch remotes := h.service.remotes; {
		case r.InStore:
		case s.Acked && remotes.Redis != nil:
			s.Backend = driver.InRedis
		case !s.Acked && remotes.Kafka != nil:
			s.Backend = driver.InKafka
		}
		if s.Backend != driver.InStore {
			label := notInTopics.ReplaceAllString(r.Stream, "-")
			s.Remote = "kiln." + h.scope.Tenant + "." + label[:min(len(label), 100)] + "." + s.Incarnation()
		}
		err := cmp.Or(scope.Count("partitions", r.Partitions, h.limits.Partitions), scope.Duration("max_age", r.MaxAge, century))
		switch {
		case r.Model != "" && r.Model != AckModel && r.Model != CommitModel:
			err = fault.New(fault.Invalid, "model is %.32q; use ack or commit", r.Model)
		case s.Acked && r.Partitions > 1:
			err = fault.New(fault.Invalid, "an ack-stream has no partitions; leave them out, or use the commit model")
		case r.MaxBytes < 0:
			err = fault.New(fault.Invalid, "max_bytes is %d; it cannot be negative", r.MaxBytes)
		case r.MaxBytes > 0 && s.Backend == driver.InRedis:
			err = fault.New(fault.Invalid, "Redis keeps entries by age only; leave max_bytes out, or set in_store")
		}
		if err != nil {
			return CreateResult{}, err
		}
		return h.create(ctx, s, func(existing *driver.Stream) bool {
			return cmp.Or(r.Model, modelOf(existing)) == modelOf(existing) && cmp.Or(r.Partitions, existing.Partitions) == existing.Partitions
		})
	})
}

// BindRequest gives a tenant a stream that others write to.
type BindRequest struct {
	Stream  string `json:"stream"`
	Backend string `json:"backend" enum:"redis,kafka"`
	Remote  string `json:"remote" doc:"The Redis stream's key or the Kafka topic, which must exist."`
}

// Bind makes a stream of an existing Redis stream or Kafka topic. It is for the operator, since it can
// name anything on those servers.
func (h *Handle) Bind(ctx context.Context, r BindRequest) (CreateResult, error) {
	return scope.Call(ctx, h.scope, "stream.bind", func(ctx context.Context) (CreateResult, error) {
		if r.Backend != driver.InRedis && r.Backend != driver.InKafka {
			return CreateResult{}, fault.New(fault.Invalid, "backend is %.32q; use redis or kafka", r.Backend)
		}
		if err := scope.Name("remote", r.Remote, MaxKeyBytes); err != nil {
			return CreateResult{}, err
		}
		s := &driver.Stream{Name: r.Stream, ID: driver.NewToken(), Acked: r.Backend == driver.InRedis, Partitions: 1, Backend: r.Backend, Remote: r.Remote, Bound: true}
		return h.create(ctx, s, func(existing *driver.Stream) bool {
			return existing.Backend == r.Backend && existing.Remote == r.Remote
		})
	})
}

func (h *Handle) create(ctx context.Context, s *driver.Stream, matches func(existing *driver.Stream) bool) (CreateResult, error) {
	if err := scope.Name("stream", s.Name, MaxNameBytes); err != nil {
		return CreateResult{}, err
	}
	s.Tenant, s.CreatedAt = h.scope.Tenant, h.service.env.Clock().UTC()
	name := driver.Key{Tenant: s.Tenant, Name: s.Name}
	h.service.definitions.Invalidate(name)
	existing, err := h.service.lookUp(ctx, name)
	if errors.Is(err, fault.NotFound) {
		if created, err := h.add(ctx, s); created || err != nil {
			return CreateResult{infoOf(s), true}, err
		}
		existing, err = h.service.lookUp(ctx, name)
	}
	if err != nil {
		return CreateResult{}, err
	}
	if !matches(existing) {
		return CreateResult{}, fault.New(fault.Precondition, "stream %q exists with the model %q and %d partitions, in %s; those cannot change, so use another name or delete it",
			s.Name, modelOf(existing), existing.Partitions, existing.Backend)
	}
	return CreateResult{Info: infoOf(existing)}, scope.Admit(ctx, admission.Growth{})
}

// add makes the topic before the definition, so that a stream that can be seen can be used.
func (h *Handle) add(ctx context.Context, s *driver.Stream) (created bool, err error) {
	o, err := h.service.open(s)
	if err != nil {
		return false, err
	}
	if others, err := h.list(ctx, "", h.limits.Streams); err != nil {
		return false, err
	} else if len(others) == h.limits.Streams {
		return false, fault.New(fault.Limit, "the tenant has %d streams, which is the limit; delete one first", len(others))
	}
	// A stream has a row for its definition, and one for each partition.
	growth := admission.Rows(1+s.Partitions, len(s.Name)+len(driver.Document{Value: s}.Bytes()))
	if !s.Bound {
		growth.Partitions = int64(s.Partitions)
	}
	if err := scope.Admit(ctx, growth); err != nil {
		return false, err
	}
	if o.remote != nil {
		if err := o.remote.Make(ctx, s); err != nil {
			return false, err
		}
	}
	defer h.store.Notify(definedChannel, s.Tenant+" "+s.Name)
	if created, err = h.store.CreateStream(ctx, s); !created && !errors.Is(err, fault.Uncertain) && o.remote != nil && !s.Bound {
		_ = o.remote.Remove(ctx, s) // At worst an empty topic is left.
	}
	return created, err
}

func (h *Handle) list(ctx context.Context, from string, limit int) ([]driver.Stream, error) {
	streams, err := h.store.ListStreams(ctx, driver.Key{Tenant: h.scope.Tenant, Name: from}, limit)
	return slices.DeleteFunc(streams, func(s driver.Stream) bool { return s.Tenant != h.scope.Tenant }), err
}

// Name names a stream.
type Name struct {
	Stream string `json:"stream"`
}

// Delete removes a stream with its groups and, unless it is bound, its records.
func (h *Handle) Delete(ctx context.Context, name Name) error {
	return act(ctx, h, "delete", name.Stream, "", nil, func(ctx context.Context, o open) error {
		if o.remote != nil && !o.Bound {
			if err := o.remote.Remove(ctx, o.Stream); err != nil {
				return err
			}
		}
		defer h.store.Notify(definedChannel, o.Tenant+" "+o.Name)
		return h.store.DeleteStream(ctx, o.Stream)
	})
}

// ListRequest asks for a page of streams.
type ListRequest struct {
	Limit  int    `json:"limit,omitempty" doc:"The most streams in the page: 100 unless given, 1,000 at most."`
	Cursor string `json:"cursor,omitempty" doc:"From the page before."`
}

// ListResult is a page of streams.
type ListResult struct {
	Streams []Info `json:"streams"`
	Cursor  string `json:"cursor,omitempty" doc:"Asks for the next page. Absent at the end."`
}

// List lists the tenant's streams by name.
func (h *Handle) List(ctx context.Context, r ListRequest) (ListResult, error) {
	return scope.Call(ctx, h.scope, "stream.list", func(ctx context.Context) (result ListResult, err error) {
		page, err := h.scope.Page(r.Cursor, r.Limit, "streams")
		if err != nil {
			return result, err
		}
		streams, err := h.list(ctx, page.After+"\x01", page.Limit+1)
		streams, result.Cursor = scope.Cut(page, streams, func(s driver.Stream) string { return s.Name })
		result.Streams = make([]Info, len(streams))
		for i := range streams {
			result.Streams[i] = infoOf(&streams[i])
		}
		return result, err
	})
}

// Extent is the offsets that a partition holds.
type Extent struct {
	First int64 `json:"first"`
	End   int64 `json:"end" doc:"The offset of the next record."`
}

// Depth is a stream with how much it holds.
type Depth struct {
	Info
	Records int64    `json:"records" doc:"How many are kept. In Kafka it counts offsets, of which some may hold no record."`
	Extents []Extent `json:"extents,omitempty" doc:"For a commit-stream, each partition's."`
	Unsent  int64    `json:"unsent,omitempty" doc:"Records of atomic calls that have yet to reach Redis or Kafka."`
}

// Depth describes a stream.
func (h *Handle) Depth(ctx context.Context, name Name) (Depth, error) {
	return with(ctx, h, "depth", name.Stream, "", nil, func(ctx context.Context, o open) (depth Depth, err error) {
		depth.Info = infoOf(o.Stream)
		if o.remote != nil {
			unsent, err := h.store.Extents(ctx, o.Stream)
			if err != nil {
				return depth, err
			}
			depth.Unsent = unsent[0].End - unsent[0].First
		}
		if o.Acked {
			depth.Records, _, err = o.acks.Span(ctx, o.Stream)
			return depth, err
		}
		extents, err := o.log.Extents(ctx, o.Stream)
		for _, extent := range extents {
			depth.Records, depth.Extents = depth.Records+extent.End-extent.First, append(depth.Extents, Extent(extent))
		}
		depth.Partitions = len(extents)
		return depth, err
	})
}

// Watch returns a channel that gets a value when a host has appended to a stream or changed one of its
// groups. It can miss some, so poll as well. Call stop when done.
func (h *Handle) Watch(ctx context.Context, name Name) (changed <-chan struct{}, stop func(), err error) {
	err = act(ctx, h, "watch", name.Stream, "", nil, func(_ context.Context, o open) error {
		changed, stop = h.service.watch(o.Stream)
		return nil
	})
	return changed, stop, err
}
