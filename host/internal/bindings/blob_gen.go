// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package bindings

import (
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/kilnhost/kiln/abi"
	"github.com/kilnhost/kiln/runtime"
)

// blobAttributes is blob.attributes.
//
// A download has the first three as headers. Each may be empty.
type blobAttributes struct {
	ContentType        string
	CacheControl       string
	ContentDisposition string
	Metadata           []typesPair
}

func (v *blobAttributes) load(g *abi.Guest, at uint32) {
	v.ContentType = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.CacheControl = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	v.ContentDisposition = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
	v.Metadata = abi.LiftList(g, g.Load(at+24, 4), g.Load(at+28, 4), 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
}

func (v *blobAttributes) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.ContentType)))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.CacheControl)))
	g.Store(at+16, 8, abi.Span(g.LowerString(v.ContentDisposition)))
	g.Store(at+24, 8, abi.Span(abi.LowerList(g, v.Metadata, 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.store(g, at)
	})))
}

func (v *blobAttributes) lift(g *abi.Guest, flat []uint64) {
	v.ContentType = g.LiftString(flat[0], flat[1])
	v.CacheControl = g.LiftString(flat[2], flat[3])
	v.ContentDisposition = g.LiftString(flat[4], flat[5])
	v.Metadata = abi.LiftList(g, flat[6], flat[7], 16, 4, func(g *abi.Guest, at uint32, v *typesPair) {
		v.load(g, at)
	})
}

// blobSummary is blob.summary.
type blobSummary struct {
	Key  string
	Size int64
	// Opaque. It changes with every write.
	Etag       string
	ModifiedAt time.Time
}

func (v *blobSummary) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.Key)))
	g.Store(at+8, 8, uint64(v.Size))
	g.Store(at+16, 8, abi.Span(g.LowerString(v.Etag)))
	g.Store(at+24, 8, uint64(v.ModifiedAt.UnixMicro()))
}

// blobInfo is blob.info.
type blobInfo struct {
	Summary blobSummary
	// In hex. Empty only after a native upload that named none.
	SHA256     string
	Attributes blobAttributes
}

func (v *blobInfo) store(g *abi.Guest, at uint32) {
	v.Summary.store(g, at)
	g.Store(at+32, 8, abi.Span(g.LowerString(v.SHA256)))
	v.Attributes.store(g, at+40)
}

// blobConditions is blob.conditions.
//
// Decided when a write commits. One that does not hold is `precondition`.
type blobConditions struct {
	IfAbsent bool
	// The ETag that the object must have, or empty.
	IfMatch string
}

func (v *blobConditions) load(g *abi.Guest, at uint32) {
	v.IfAbsent = uint32(g.Load(at, 1)) != 0
	v.IfMatch = g.LiftString(g.Load(at+4, 4), g.Load(at+8, 4))
}

func (v *blobConditions) lift(g *abi.Guest, flat []uint64) {
	v.IfAbsent = uint32(flat[0]) != 0
	v.IfMatch = g.LiftString(flat[1], flat[2])
}

// blobTarget is blob.target.
//
// An object that is about to be written.
type blobTarget struct {
	Key        string
	Attributes blobAttributes
	Conditions blobConditions
	// In hex, or empty. A body with another digest is `invalid`.
	SHA256 string
}

func (v *blobTarget) load(g *abi.Guest, at uint32) {
	v.Key = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Attributes.load(g, at+8)
	v.Conditions.load(g, at+40)
	v.SHA256 = g.LiftString(g.Load(at+52, 4), g.Load(at+56, 4))
}

func (v *blobTarget) lift(g *abi.Guest, flat []uint64) {
	v.Key = g.LiftString(flat[0], flat[1])
	v.Attributes.lift(g, flat[2:])
	v.Conditions.lift(g, flat[10:])
	v.SHA256 = g.LiftString(flat[13], flat[14])
}

// blobObject is blob.object.
type blobObject struct {
	Info blobInfo
	Body []byte
}

func (v *blobObject) store(g *abi.Guest, at uint32) {
	v.Info.store(g, at)
	g.Store(at+72, 8, abi.Span(g.LowerBytes(v.Body)))
}

// blobReader is blob.reader.
type blobReader struct {
	Handle uint32
	Info   blobInfo
}

func (v *blobReader) store(g *abi.Guest, at uint32) {
	g.Store(at, 4, uint64(v.Handle))
	v.Info.store(g, at+8)
}

// blobPage is blob.page.
type blobPage struct {
	Objects []blobSummary
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *blobPage) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(abi.LowerList(g, v.Objects, 32, 8, func(g *abi.Guest, at uint32, v *blobSummary) {
		v.store(g, at)
	})))
	g.Store(at+8, 8, abi.Span(g.LowerString(v.Cursor)))
}

// blobPresigned is blob.presigned.
//
// A bearer credential for one key and method.
type blobPresigned struct {
	URL       string
	ExpiresAt time.Time
	// Completes a native upload, and is otherwise empty.
	Upload string
}

func (v *blobPresigned) store(g *abi.Guest, at uint32) {
	g.Store(at, 8, abi.Span(g.LowerString(v.URL)))
	g.Store(at+8, 8, uint64(v.ExpiresAt.UnixMicro()))
	g.Store(at+16, 8, abi.Span(g.LowerString(v.Upload)))
}

func blobImports() []runtime.Import {
	blocks := blobHost{}.policy().blocks
	return []runtime.Import{
		{
			Module: "kiln:host/blob@1.0.0", Name: "put", Blocks: blocks, Func: serveBlobPut,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "get", Blocks: blocks, Func: serveBlobGet,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "head", Blocks: blocks, Func: serveBlobHead,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "list-objects", Blocks: blocks, Func: serveBlobListObjects,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "delete", Blocks: blocks, Func: serveBlobDelete,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "copy", Blocks: blocks, Func: serveBlobCopy,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "open", Blocks: blocks, Func: serveBlobOpen,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "read", Blocks: blocks, Func: serveBlobRead,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "create", Blocks: blocks, Func: serveBlobCreate,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "write", Blocks: blocks, Func: serveBlobWrite,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "commit", Blocks: blocks, Func: serveBlobCommit,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "close", Blocks: blocks, Func: serveBlobClose,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "presign-download", Blocks: blocks, Func: serveBlobPresignDownload,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "presign-upload", Blocks: blocks, Func: serveBlobPresignUpload,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32},
		},
		{
			Module: "kiln:host/blob@1.0.0", Name: "complete-upload", Blocks: blocks, Func: serveBlobCompleteUpload,
			Params: []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32},
		},
	}
}

func serveBlobPut(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Target blobTarget
		Body   []byte
	}
	at = g.Address(flat[0], 68, 4)
	params.Target.load(g, at)
	params.Body = g.LiftBytes(g.Load(at+60, 4), g.Load(at+64, 4))
	at = g.Address(flat[1], 80, 8)
	var result abi.Result[blobInfo, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.Put(ctx, params.Target, params.Body)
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

func serveBlobGet(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key    string
		Offset int64
		Length int64
	}
	params.Key = g.LiftString(flat[0], flat[1])
	params.Offset = int64(flat[2])
	params.Length = int64(flat[3])
	at = g.Address(flat[4], 96, 8)
	var result abi.Result[abi.Option[blobObject], typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.Get(ctx, params.Key, params.Offset, params.Length)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value.Some))
		if result.Value.Some {
			result.Value.Value.store(g, at+16)
		}
	}
	return g.End()
}

func serveBlobHead(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
	}
	params.Key = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 88, 8)
	var result abi.Result[abi.Option[blobInfo], typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.Head(ctx, params.Key)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 1, abi.Bit(result.Value.Some))
		if result.Value.Some {
			result.Value.Value.store(g, at+16)
		}
	}
	return g.End()
}

func serveBlobListObjects(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Prefix string
		Cursor string
		Limit  int32
	}
	params.Prefix = g.LiftString(flat[0], flat[1])
	params.Cursor = g.LiftString(flat[2], flat[3])
	params.Limit = int32(flat[4])
	at = g.Address(flat[5], 32, 8)
	var result abi.Result[blobPage, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.ListObjects(ctx, params.Prefix, params.Cursor, params.Limit)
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

func serveBlobDelete(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
	}
	params.Key = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		err = blobHost{scope}.Delete(ctx, params.Key)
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

func serveBlobCopy(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Source     string
		Key        string
		Attributes abi.Option[blobAttributes]
		Conditions blobConditions
	}
	params.Source = g.LiftString(flat[0], flat[1])
	params.Key = g.LiftString(flat[2], flat[3])
	params.Attributes.Some = g.Case(flat[4], 2) == 1
	if params.Attributes.Some {
		params.Attributes.Value.lift(g, flat[5:])
	}
	params.Conditions.lift(g, flat[13:])
	at = g.Address(flat[16], 80, 8)
	var result abi.Result[blobInfo, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.Copy(ctx, params.Source, params.Key, params.Attributes, params.Conditions)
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

func serveBlobOpen(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key string
	}
	params.Key = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 88, 8)
	var result abi.Result[blobReader, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.Open(ctx, params.Key)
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

func serveBlobRead(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Handle uint32
		Offset int64
		Max    uint32
	}
	params.Handle = uint32(flat[0])
	params.Offset = int64(flat[1])
	params.Max = uint32(flat[2])
	at = g.Address(flat[3], 32, 8)
	var result abi.Result[[]byte, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.Read(ctx, params.Handle, params.Offset, params.Max)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 8, abi.Span(g.LowerBytes(result.Value)))
	}
	return g.End()
}

func serveBlobCreate(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Target blobTarget
	}
	params.Target.lift(g, flat[0:])
	at = g.Address(flat[15], 32, 8)
	var result abi.Result[uint32, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.Create(ctx, params.Target)
	}
	if err != nil {
		result.Err, result.Failed = scope.report(err), true
	}
	g.Store(at, 1, abi.Bit(result.Failed))
	if result.Failed {
		result.Err.store(g, at+8)
	} else {
		g.Store(at+8, 4, uint64(result.Value))
	}
	return g.End()
}

func serveBlobWrite(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Handle uint32
		Data   []byte
	}
	params.Handle = uint32(flat[0])
	params.Data = g.LiftBytes(flat[1], flat[2])
	at = g.Address(flat[3], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		err = blobHost{scope}.Write(ctx, params.Handle, params.Data)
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

func serveBlobCommit(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Handle uint32
	}
	params.Handle = uint32(flat[0])
	at = g.Address(flat[1], 80, 8)
	var result abi.Result[blobInfo, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.Commit(ctx, params.Handle)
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

func serveBlobClose(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Handle uint32
	}
	params.Handle = uint32(flat[0])
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[struct{}, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		err = blobHost{scope}.Close(ctx, params.Handle)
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

func serveBlobPresignDownload(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Key    string
		TTL    time.Duration
		Native bool
	}
	params.Key = g.LiftString(flat[0], flat[1])
	params.TTL = time.Duration(flat[2])
	params.Native = uint32(flat[3]) != 0
	at = g.Address(flat[4], 32, 8)
	var result abi.Result[blobPresigned, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.PresignDownload(ctx, params.Key, params.TTL, params.Native)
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

func serveBlobPresignUpload(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Target   blobTarget
		TTL      time.Duration
		MaxBytes int64
		Native   bool
	}
	at = g.Address(flat[0], 88, 8)
	params.Target.load(g, at)
	params.TTL = time.Duration(g.Load(at+64, 8))
	params.MaxBytes = int64(g.Load(at+72, 8))
	params.Native = uint32(g.Load(at+80, 1)) != 0
	at = g.Address(flat[1], 32, 8)
	var result abi.Result[blobPresigned, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.PresignUpload(ctx, params.Target, params.TTL, params.MaxBytes, params.Native)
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

func serveBlobCompleteUpload(in *runtime.Instance, flat []uint64) error {
	scope, g := enter(in)
	var at uint32
	var params struct {
		Upload string
	}
	params.Upload = g.LiftString(flat[0], flat[1])
	at = g.Address(flat[2], 80, 8)
	var result abi.Result[blobInfo, typesError]
	ctx, err := scope.admit(in, blobHost{}.policy())
	if err == nil {
		result.Value, err = blobHost{scope}.CompleteUpload(ctx, params.Upload)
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
