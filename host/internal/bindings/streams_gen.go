// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// streamsModel is streams.model.
type streamsModel uint8

const (
	// A group's members share the partitions, and commit a position on each.
	streamsModelCommit streamsModel = 0
	// A group's consumers share the entries, and acknowledge each.
	streamsModelAck streamsModel = 1
)

// streamsModelNames holds the WIT name of each case.
var streamsModelNames = []string{"commit", "ack"}

// streamsNewRecord is streams.new-record.
type streamsNewRecord struct {
	// Records with one key go to one partition, and so keep their order.
	Key      []byte
	Payload  []byte
	Metadata []typesPair
	// A consumer's inbox lets only the first record with this id through. May be empty.
	EventID string
}

func (v *streamsNewRecord) load(g *abi.Guest, at uint32) {
	v.Key = g.LiftBytes(g.Load(at, 4), g.Load(at+4, 4))
	v.Payload = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	v.Metadata = abi.LiftList(g, g.Load(at+16, 4), g.Load(at+20, 4), 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
	v.EventID = g.LiftString(g.Load(at+24, 4), g.Load(at+28, 4))
}

func (v *streamsNewRecord) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerBytes(v.Key)))
	g.Store(at+8, 8, abi.Span(g.LowerBytes(v.Payload)))
	g.Store(at+16, 8, abi.Span(abi.LowerList(g, v.Metadata, 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.store(g, at)
	})))
	g.Store(at+24, 8, abi.Span(g.LowerString(v.EventID)))
}

// streamsPlace is streams.place.
type streamsPlace struct {
	Partition int32
	Offset    int64
	// An ack-stream's entry has this in place of the two above.
	ID string
}

func (v *streamsPlace) store(g *abi.Guest, at uint32) {
	g.Store(at, 4, uint64(uint32(v.Partition)))
	g.Store(at+8, 8, uint64(v.Offset))
	g.Store(at+16, 8, abi.Span(g.LowerString(v.ID)))
}

// streamsStoredRecord is streams.stored-record.
type streamsStoredRecord struct {
	Content streamsNewRecord
	Place   streamsPlace
	Time    time.Time
	// What an inbox knows it by: its event id, or else its place in this incarnation of the stream.
	MessageID string
	// In a group of an ack-stream, how often it has been delivered.
	Deliveries int32
	// From `poll`: commits this record and all before it on its partition.
	Receipt string
	// Why another producer's record cannot be decoded, or empty.
	Damage string
}

func (v *streamsStoredRecord) store(g *abi.Guest, at uint32) {
	v.Content.store(g, at)
	v.Place.store(g, at+32)
	g.Store(at+56, 8, uint64(v.Time.UnixMicro()))
	g.Store(at+64, 8, abi.Span(g.LowerString(v.MessageID)))
	g.Store(at+72, 4, uint64(uint32(v.Deliveries)))
	g.Store(at+76, 8, abi.Span(g.LowerString(v.Receipt)))
	g.Store(at+84, 8, abi.Span(g.LowerString(v.Damage)))
}

// streamsPage is streams.page.
type streamsPage struct {
	Records []streamsStoredRecord
	// Continues the read. It is there at the end too.
	Cursor string
}

func (v *streamsPage) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Records, 96, 8, func(g *abi.Guest, at uint32, v *streamsStoredRecord) {
		v.store(g, at)
	})))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Cursor)))
}

// streamsDelivery is streams.delivery.
type streamsDelivery struct {
	Records []streamsStoredRecord
	// The consumer's name under which to record them in an inbox.
	Inbox string
}

func (v *streamsDelivery) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Records, 96, 8, func(g *abi.Guest, at uint32, v *streamsStoredRecord) {
		v.store(g, at)
	})))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Inbox)))
}

// streamsPendingEntry is streams.pending-entry.
type streamsPendingEntry struct {
	ID         string
	Consumer   string
	Idle       time.Duration
	Deliveries int32
}

func (v *streamsPendingEntry) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.ID)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Consumer)))
	g.Store(at+16, 8, uint64(v.Idle))
	g.Store(at+24, 4, uint64(uint32(v.Deliveries)))
}

// streamsPendingPage is streams.pending-page.
type streamsPendingPage struct {
	Entries []streamsPendingEntry
	// Empty after the last page.
	Cursor string
}

func (v *streamsPendingPage) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Entries, 32, 8, func(g *abi.Guest, at uint32, v *streamsPendingEntry) {
		v.store(g, at)
	})))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Cursor)))
}

// streamsCut is streams.cut.
//
// Which of an ack-stream's oldest entries go.
type streamsCut struct {
	Case streamsCutCase
	// All but the newest so many.
	Keep int64
	// All before a position.
	Before string
}

// streamsCutCase says which field of a streamsCut counts.
type streamsCutCase uint8

const (
	// Those that every group has acknowledged.
	streamsCutAcked streamsCutCase = 0
	// All but the newest so many.
	streamsCutKeep streamsCutCase = 1
	// All before a position.
	streamsCutBefore streamsCutCase = 2
)

func (v *streamsCut) lift(g *abi.Guest, flat []uint64) {
	v.Case = streamsCutCase(g.Case(flat[0], 3))
	switch v.Case {
	case streamsCutKeep:
		v.Keep = int64(flat[1])
	case streamsCutBefore:
		v.Before = g.LiftString(flat[1], flat[2])
	}
}

func streamsImports() []runtime.Import {
	blocks := streamsHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/streams@1.0.0", Name: "create", Blocks: blocks, Func: serveStreamsCreate,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "append", Blocks: blocks, Func: serveStreamsAppend,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "read", Blocks: blocks, Func: serveStreamsRead,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "depth", Blocks: blocks, Func: serveStreamsDepth,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "lag", Blocks: blocks, Func: serveStreamsLag,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "create-group", Blocks: blocks, Func: serveStreamsCreateGroup,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "read-group", Blocks: blocks, Func: serveStreamsReadGroup,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "claim", Blocks: blocks, Func: serveStreamsClaim,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "touch", Blocks: blocks, Func: serveStreamsTouch,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "ack", Blocks: blocks, Func: serveStreamsAck,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "pending", Blocks: blocks, Func: serveStreamsPending,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "trim", Blocks: blocks, Func: serveStreamsTrim,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "poll", Blocks: blocks, Func: serveStreamsPoll,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "commit", Blocks: blocks, Func: serveStreamsCommit,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/streams@1.0.0", Name: "leave", Blocks: blocks, Func: serveStreamsLeave,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveStreamsCreate(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name       string
		Model      streamsModel
		Partitions int32
		MaxAge     time.Duration
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Model = streamsModel(g.Case(flat[2], 2))
	params.Partitions = int32(flat[3])
	params.MaxAge = time.Duration(flat[4])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Create(ctx, params.Name, params.Model, params.Partitions, params.MaxAge)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value))
	}
	return g.End()
}

func serveStreamsAppend(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name    string
		Records []streamsNewRecord
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Records = abi.LiftList(g, flat[2], flat[3], 32, 4, func(g *abi.Guest, at uint32, v *streamsNewRecord) {
		v.load(g, at)
	})
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[[]streamsPlace, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Append(ctx, params.Name, params.Records)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(abi.LowerList(g, result.Value, 24, 8, func(g *abi.Guest, at uint32, v *streamsPlace) {
			v.store(g, at)
		})))
	}
	return g.End()
}

func serveStreamsRead(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name   string
		Start  string
		Cursor string
		Max    int32
		Wait   time.Duration
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Start = g.LiftString(flat[2], flat[3])
	params.Cursor = g.LiftString(flat[4], flat[5])
	params.Max = int32(flat[6])
	params.Wait = time.Duration(flat[7])
	at = g.Address(flat[8], 32, 8)
	var result abi.Result[streamsPage, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Read(ctx, params.Name, params.Start, params.Cursor, params.Max, params.Wait)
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

func serveStreamsDepth(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[int64, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Depth(ctx, params.Name)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, uint64(result.Value))
	}
	return g.End()
}

func serveStreamsLag(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name  string
		Group string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[int64, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Lag(ctx, params.Name, params.Group)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, uint64(result.Value))
	}
	return g.End()
}

func serveStreamsCreateGroup(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name  string
		Group string
		Start string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	params.Start = g.LiftString(flat[4], flat[5])
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[bool, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.CreateGroup(ctx, params.Name, params.Group, params.Start)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value))
	}
	return g.End()
}

func serveStreamsReadGroup(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name     string
		Group    string
		Consumer string
		Max      int32
		Wait     time.Duration
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	params.Consumer = g.LiftString(flat[4], flat[5])
	params.Max = int32(flat[6])
	params.Wait = time.Duration(flat[7])
	at = g.Address(flat[8], 32, 8)
	var result abi.Result[streamsDelivery, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.ReadGroup(ctx, params.Name, params.Group, params.Consumer, params.Max, params.Wait)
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

func serveStreamsClaim(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name     string
		Group    string
		Consumer string
		MinIdle  time.Duration
		Max      int32
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	params.Consumer = g.LiftString(flat[4], flat[5])
	params.MinIdle = time.Duration(flat[6])
	params.Max = int32(flat[7])
	at = g.Address(flat[8], 32, 8)
	var result abi.Result[streamsDelivery, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Claim(ctx, params.Name, params.Group, params.Consumer, params.MinIdle, params.Max)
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

func serveStreamsTouch(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name     string
		Group    string
		Consumer string
		Ids      []string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	params.Consumer = g.LiftString(flat[4], flat[5])
	params.Ids = abi.LiftList(g, flat[6], flat[7], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	at = g.Address(flat[8], 32, 8)
	var result abi.Result[int64, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Touch(ctx, params.Name, params.Group, params.Consumer, params.Ids)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, uint64(result.Value))
	}
	return g.End()
}

func serveStreamsAck(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name  string
		Group string
		Ids   []string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	params.Ids = abi.LiftList(g, flat[4], flat[5], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[int64, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Ack(ctx, params.Name, params.Group, params.Ids)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, uint64(result.Value))
	}
	return g.End()
}

func serveStreamsPending(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name   string
		Group  string
		Cursor string
		Limit  int32
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	params.Cursor = g.LiftString(flat[4], flat[5])
	params.Limit = int32(flat[6])
	at = g.Address(flat[7], 32, 8)
	var result abi.Result[streamsPendingPage, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Pending(ctx, params.Name, params.Group, params.Cursor, params.Limit)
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

func serveStreamsTrim(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name string
		Cut  streamsCut
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Cut.lift(g, flat[2:])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[int64, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Trim(ctx, params.Name, params.Cut)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, uint64(result.Value))
	}
	return g.End()
}

func serveStreamsPoll(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name   string
		Group  string
		Member string
		Lease  time.Duration
		Max    int32
		Wait   time.Duration
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	params.Member = g.LiftString(flat[4], flat[5])
	params.Lease = time.Duration(flat[6])
	params.Max = int32(flat[7])
	params.Wait = time.Duration(flat[8])
	at = g.Address(flat[9], 32, 8)
	var result abi.Result[streamsDelivery, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		result.Value, err = streamsHost{scope}.Poll(ctx, params.Name, params.Group, params.Member, params.Lease, params.Max, params.Wait)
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

func serveStreamsCommit(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name     string
		Group    string
		Receipts []string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	params.Receipts = abi.LiftList(g, flat[4], flat[5], 8, 4, func(g *abi.Guest, at uint32, v *string) {
		*v = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	})
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		err = streamsHost{scope}.Commit(ctx, params.Name, params.Group, params.Receipts)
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

func serveStreamsLeave(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Name   string
		Group  string
		Member string
	}
	params.Name = g.LiftString(flat[0], flat[1])
	params.Group = g.LiftString(flat[2], flat[3])
	params.Member = g.LiftString(flat[4], flat[5])
	at = g.Address(flat[6], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, streamsHost{}.policy())
	if err == nil {
		err = streamsHost{scope}.Leave(ctx, params.Name, params.Group, params.Member)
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
