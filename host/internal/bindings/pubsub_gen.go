// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// pubsubInvalidation is pubsub.invalidation.
//
// Names cached things that have changed. It has a tag or a key, and is up to 5 KiB as JSON.
type pubsubInvalidation struct {
	Tags []string
	Keys []string
	// The application's own, or empty. It is no cursor.
	Revision string
}

func (v *pubsubInvalidation) lift(g *abi.Guest, flat []uint64) {
	v.Tags = abi.LiftList(g, flat[0], flat[1], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	v.Keys = abi.LiftList(g, flat[2], flat[3], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	v.Revision = g.LiftString(flat[4], flat[5])
}

func (v *pubsubInvalidation) lower(g *abi.Guest, flat []uint64) {
	flat[0], flat[1] = abi.LowerList(g, v.Tags, 8, 4, func(g *abi.Guest, at uint32, v *string) {
		g.Store(at, 8, abi.Span(g.LowerString(*v)))
	})
	flat[2], flat[3] = abi.LowerList(g, v.Keys, 8, 4, func(g *abi.Guest, at uint32, v *string) {
		g.Store(at, 8, abi.Span(g.LowerString(*v)))
	})
	flat[4], flat[5] = g.LowerString(v.Revision)
}

// pubsubSignedURL is pubsub.signed-url.
type pubsubSignedURL struct {
	URL       string
	ExpiresAt time.Time
}

func (v *pubsubSignedURL) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.URL)))
	g.Store(at+8, 8, uint64(v.ExpiresAt.UnixMicro()))
}

func pubsubImports() []runtime.Import {
	blocks := pubsubHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/pubsub@1.0.0", Name: "publish", Blocks: blocks, Func: servePubsubPublish,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/pubsub@1.0.0", Name: "invalidate", Blocks: blocks, Func: servePubsubInvalidate,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/pubsub@1.0.0", Name: "presign", Blocks: blocks, Func: servePubsubPresign,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/pubsub@1.0.0", Name: "presign-for-session", Blocks: blocks, Func: servePubsubPresignForSession,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func servePubsubPublish(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Topic   string
		Payload []byte
	}
	params.Topic = g.LiftString(flat[0], flat[1])
	params.Payload = g.LiftBytes(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, pubsubHost{}.policy())
	if err == nil {
		err = pubsubHost{scope}.Publish(ctx, params.Topic, params.Payload)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func servePubsubInvalidate(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Topic string
		Event pubsubInvalidation
	}
	params.Topic = g.LiftString(flat[0], flat[1])
	params.Event.lift(g, flat[2:])
	at = g.Address(flat[8], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, pubsubHost{}.policy())
	if err == nil {
		err = pubsubHost{scope}.Invalidate(ctx, params.Topic, params.Event)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	}
	return g.End()
}

func servePubsubPresign(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Topics []string
		TTL    time.Duration
	}
	params.Topics = abi.LiftList(g, flat[0], flat[1], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	params.TTL = time.Duration(flat[2])
	at = g.Address(flat[3], 32, 8)
	var result abi.Result[pubsubSignedURL, typesError]
	ctx, err := scope.admit(in, pubsubHost{}.policy())
	if err == nil {
		result.Value, err = pubsubHost{scope}.Presign(ctx, params.Topics, params.TTL)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}

func servePubsubPresignForSession(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Topics  []string
		TTL     time.Duration
		Session string
	}
	params.Topics = abi.LiftList(g, flat[0], flat[1], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	params.TTL = time.Duration(flat[2])
	params.Session = g.LiftString(flat[3], flat[4])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[pubsubSignedURL, typesError]
	ctx, err := scope.admit(in, pubsubHost{}.policy())
	if err == nil {
		result.Value, err = pubsubHost{scope}.PresignForSession(ctx, params.Topics, params.TTL, params.Session)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		result.Value.store(g, at+8)
	}
	return g.End()
}
