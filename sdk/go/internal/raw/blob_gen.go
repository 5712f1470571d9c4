// Code generated from wit/ by `go generate ./abi`. DO NOT EDIT.

package raw

import (
	"time"
)

// BlobAttributes is blob.attributes.
//
// A download has the first three as headers. Each may be empty.
type BlobAttributes struct {
	ContentType        string
	CacheControl       string
	ContentDisposition string
	Metadata           []TypesPair
}

func (v *BlobAttributes) load(g *frame, at uint32) {
	v.ContentType = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.CacheControl = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
	v.ContentDisposition = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
	v.Metadata = LiftList(g, g.Load(at+24, 4), g.Load(at+28, 4), 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.load(g, at)
	})
}

func (v *BlobAttributes) store(g *frame, at uint32) {
	g.Store(at, 8, Span(g.LowerString(v.ContentType)))
	g.Store(at+8, 8, Span(g.LowerString(v.CacheControl)))
	g.Store(at+16, 8, Span(g.LowerString(v.ContentDisposition)))
	g.Store(at+24, 8, Span(LowerList(g, v.Metadata, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})))
}

func (v *BlobAttributes) lower(g *frame, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.ContentType)
	flat[2], flat[3] = g.LowerString(v.CacheControl)
	flat[4], flat[5] = g.LowerString(v.ContentDisposition)
	flat[6], flat[7] = LowerList(g, v.Metadata, 16, 4, func(g *frame, at uint32, v *TypesPair) {
		v.store(g, at)
	})
}

// BlobSummary is blob.summary.
type BlobSummary struct {
	Key  string
	Size int64
	// Opaque. It changes with every write.
	Etag       string
	ModifiedAt time.Time
}

func (v *BlobSummary) load(g *frame, at uint32) {
	v.Key = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.Size = int64(g.Load(at+8, 8))
	v.Etag = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
	v.ModifiedAt = time.UnixMicro(int64(g.Load(at+24, 8))).UTC()
}

// BlobInfo is blob.info.
type BlobInfo struct {
	Summary BlobSummary
	// In hex. Empty only after a native upload that named none.
	SHA256     string
	Attributes BlobAttributes
}

func (v *BlobInfo) load(g *frame, at uint32) {
	v.Summary.load(g, at)
	v.SHA256 = g.LiftString(g.Load(at+32, 4), g.Load(at+36, 4))
	v.Attributes.load(g, at+40)
}

// BlobConditions is blob.conditions.
//
// Decided when a write commits. One that does not hold is `precondition`.
type BlobConditions struct {
	IfAbsent bool
	// The ETag that the object must have, or empty.
	IfMatch string
}

func (v *BlobConditions) store(g *frame, at uint32) {
	g.Store(at, 1, Bit(v.IfAbsent))
	g.Store(at+4, 8, Span(g.LowerString(v.IfMatch)))
}

func (v *BlobConditions) lower(g *frame, flat []uint64) {
	flat[0] = Bit(v.IfAbsent)
	flat[1], flat[2] = g.LowerString(v.IfMatch)
}

// BlobTarget is blob.target.
//
// An object that is about to be written.
type BlobTarget struct {
	Key        string
	Attributes BlobAttributes
	Conditions BlobConditions
	// In hex, or empty. A body with another digest is `invalid`.
	SHA256 string
}

func (v *BlobTarget) store(g *frame, at uint32) {
	g.Store(at, 8, Span(g.LowerString(v.Key)))
	v.Attributes.store(g, at+8)
	v.Conditions.store(g, at+40)
	g.Store(at+52, 8, Span(g.LowerString(v.SHA256)))
}

func (v *BlobTarget) lower(g *frame, flat []uint64) {
	flat[0], flat[1] = g.LowerString(v.Key)
	v.Attributes.lower(g, flat[2:])
	v.Conditions.lower(g, flat[10:])
	flat[13], flat[14] = g.LowerString(v.SHA256)
}

// BlobObject is blob.object.
type BlobObject struct {
	Info BlobInfo
	Body []byte
}

func (v *BlobObject) load(g *frame, at uint32) {
	v.Info.load(g, at)
	v.Body = g.LiftBytes(g.Load(at+72, 4), g.Load(at+76, 4))
}

// BlobReader is blob.reader.
type BlobReader struct {
	Handle uint32
	Info   BlobInfo
}

func (v *BlobReader) load(g *frame, at uint32) {
	v.Handle = uint32(g.Load(at, 4))
	v.Info.load(g, at+8)
}

// BlobPage is blob.page.
type BlobPage struct {
	Objects []BlobSummary
	// Continues the list. Empty after the last page.
	Cursor string
}

func (v *BlobPage) load(g *frame, at uint32) {
	v.Objects = LiftList(g, g.Load(at, 4), g.Load(at+4, 4), 32, 8, func(g *frame, at uint32, v *BlobSummary) {
		v.load(g, at)
	})
	v.Cursor = g.LiftString(g.Load(at+8, 4), g.Load(at+12, 4))
}

// BlobPresigned is blob.presigned.
//
// A bearer credential for one key and method.
type BlobPresigned struct {
	URL       string
	ExpiresAt time.Time
	// Completes a native upload, and is otherwise empty.
	Upload string
}

func (v *BlobPresigned) load(g *frame, at uint32) {
	v.URL = g.LiftString(g.Load(at, 4), g.Load(at+4, 4))
	v.ExpiresAt = time.UnixMicro(int64(g.Load(at+8, 8))).UTC()
	v.Upload = g.LiftString(g.Load(at+16, 4), g.Load(at+20, 4))
}

//go:wasmimport kiln:host/blob@1.0.0 put
func importBlobPut(p0 uint32, p1 uint32)

// BlobPut calls blob.put.
func BlobPut(target BlobTarget, body []byte) (BlobInfo, error) {
	var result Result[BlobInfo, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	at = g.Alloc(68, 4)
	flat[0] = uint64(at)
	target.store(g, at)
	g.Store(at+60, 8, Span(g.LowerBytes(body)))
	at = g.Alloc(80, 8)
	flat[1] = uint64(at)
	importBlobPut(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 get
func importBlobGet(p0 uint32, p1 uint32, p2 uint64, p3 uint64, p4 uint32)

// BlobGet calls blob.get.
//
// Returns at most `length` bytes from `offset`, or none for a miss. A length of 0 is all the rest.
func BlobGet(key string, offset int64, length int64) (Option[BlobObject], error) {
	var result Result[Option[BlobObject], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	flat[2] = uint64(offset)
	flat[3] = uint64(length)
	at = g.Alloc(96, 8)
	flat[4] = uint64(at)
	importBlobGet(uint32(flat[0]), uint32(flat[1]), flat[2], flat[3], uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.Some = g.Case(g.Load(at+8, 1), 2) == 1
		if result.Value.Some {
			result.Value.Value.load(g, at+16)
		}
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 head
func importBlobHead(p0 uint32, p1 uint32, p2 uint32)

// BlobHead calls blob.head.
func BlobHead(key string) (Option[BlobInfo], error) {
	var result Result[Option[BlobInfo], TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	at = g.Alloc(88, 8)
	flat[2] = uint64(at)
	importBlobHead(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.Some = g.Case(g.Load(at+8, 1), 2) == 1
		if result.Value.Some {
			result.Value.Value.load(g, at+16)
		}
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 list-objects
func importBlobListObjects(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32)

// BlobListObjects calls blob.list-objects.
//
// Lists the objects whose keys start with `prefix`, in the order of the keys' bytes. The first page
// has an empty cursor, and a limit of 0 is 100.
func BlobListObjects(prefix string, cursor string, limit int32) (BlobPage, error) {
	var result Result[BlobPage, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [6]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(prefix)
	flat[2], flat[3] = g.LowerString(cursor)
	flat[4] = uint64(uint32(limit))
	at = g.Alloc(32, 8)
	flat[5] = uint64(at)
	importBlobListObjects(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 delete
func importBlobDelete(p0 uint32, p1 uint32, p2 uint32)

// BlobDelete calls blob.delete.
//
// Removes an object, and does not say whether there was one.
func BlobDelete(key string) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	at = g.Alloc(32, 8)
	flat[2] = uint64(at)
	importBlobDelete(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 copy
func importBlobCopy(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32, p8 uint32, p9 uint32, p10 uint32, p11 uint32, p12 uint32, p13 uint32, p14 uint32, p15 uint32, p16 uint32)

// BlobCopy calls blob.copy.
//
// Copies an object with its attributes, or with the given ones instead. An absent source is `not-found`.
func BlobCopy(source string, key string, attributes Option[BlobAttributes], conditions BlobConditions) (BlobInfo, error) {
	var result Result[BlobInfo, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [17]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(source)
	flat[2], flat[3] = g.LowerString(key)
	flat[4] = Bit(attributes.Some)
	if attributes.Some {
		attributes.Value.lower(g, flat[5:])
	}
	conditions.lower(g, flat[13:])
	at = g.Alloc(80, 8)
	flat[16] = uint64(at)
	importBlobCopy(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]), uint32(flat[8]), uint32(flat[9]), uint32(flat[10]), uint32(flat[11]), uint32(flat[12]), uint32(flat[13]), uint32(flat[14]), uint32(flat[15]), uint32(flat[16]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 open
func importBlobOpen(p0 uint32, p1 uint32, p2 uint32)

// BlobOpen calls blob.open.
//
// Opens the object as it is now. An absent one is `not-found`.
func BlobOpen(key string) (BlobReader, error) {
	var result Result[BlobReader, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	at = g.Alloc(88, 8)
	flat[2] = uint64(at)
	importBlobOpen(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 read
func importBlobRead(p0 uint32, p1 uint64, p2 uint32, p3 uint32)

// BlobRead calls blob.read.
//
// Returns at most `max` bytes, and at most 64 KiB, from `offset` in a reader's object. Only past its
// last byte does it return none. Reading in order is cheapest.
func BlobRead(handle uint32, offset int64, maxArg uint32) ([]byte, error) {
	var result Result[[]byte, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [4]uint64
	var at uint32
	flat[0] = uint64(handle)
	flat[1] = uint64(offset)
	flat[2] = uint64(maxArg)
	at = g.Alloc(32, 8)
	flat[3] = uint64(at)
	importBlobRead(uint32(flat[0]), flat[1], uint32(flat[2]), uint32(flat[3]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = g.LiftBytes(g.Load(at+8, 4), g.Load(at+12, 4))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 create
func importBlobCreate(p0 uint32, p1 uint32, p2 uint32, p3 uint32, p4 uint32, p5 uint32, p6 uint32, p7 uint32, p8 uint32, p9 uint32, p10 uint32, p11 uint32, p12 uint32, p13 uint32, p14 uint32, p15 uint32)

// BlobCreate calls blob.create.
//
// Returns the handle of a writer. Nobody sees the object before `commit`.
func BlobCreate(target BlobTarget) (uint32, error) {
	var result Result[uint32, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [16]uint64
	var at uint32
	target.lower(g, flat[0:])
	at = g.Alloc(32, 8)
	flat[15] = uint64(at)
	importBlobCreate(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]), uint32(flat[4]), uint32(flat[5]), uint32(flat[6]), uint32(flat[7]), uint32(flat[8]), uint32(flat[9]), uint32(flat[10]), uint32(flat[11]), uint32(flat[12]), uint32(flat[13]), uint32(flat[14]), uint32(flat[15]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value = uint32(g.Load(at+8, 4))
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 write
func importBlobWrite(p0 uint32, p1 uint32, p2 uint32, p3 uint32)

// BlobWrite calls blob.write.
func BlobWrite(handle uint32, data []byte) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [4]uint64
	var at uint32
	flat[0] = uint64(handle)
	flat[1], flat[2] = g.LowerBytes(data)
	at = g.Alloc(32, 8)
	flat[3] = uint64(at)
	importBlobWrite(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]), uint32(flat[3]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 commit
func importBlobCommit(p0 uint32, p1 uint32)

// BlobCommit calls blob.commit.
//
// Makes a writer's object visible, and frees the handle even if it fails.
func BlobCommit(handle uint32) (BlobInfo, error) {
	var result Result[BlobInfo, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(handle)
	at = g.Alloc(80, 8)
	flat[1] = uint64(at)
	importBlobCommit(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 close
func importBlobClose(p0 uint32, p1 uint32)

// BlobClose calls blob.close.
//
// Frees a reader, or abandons a writer. The end of the call does the same.
func BlobClose(handle uint32) error {
	var result Result[struct{}, TypesError]
	if !InGuest {
		return errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	flat[0] = uint64(handle)
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importBlobClose(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	}
	g.end()
	return ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 presign-download
func importBlobPresignDownload(p0 uint32, p1 uint32, p2 uint64, p3 uint32, p4 uint32)

// BlobPresignDownload calls blob.presign-download.
//
// Returns a URL for GET and HEAD. A `ttl` of 0 is 15 minutes. A native URL is S3's own.
func BlobPresignDownload(key string, ttl time.Duration, native bool) (BlobPresigned, error) {
	var result Result[BlobPresigned, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [5]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(key)
	flat[2] = uint64(ttl)
	flat[3] = Bit(native)
	at = g.Alloc(32, 8)
	flat[4] = uint64(at)
	importBlobPresignDownload(uint32(flat[0]), uint32(flat[1]), flat[2], uint32(flat[3]), uint32(flat[4]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 presign-upload
func importBlobPresignUpload(p0 uint32, p1 uint32)

// BlobPresignUpload calls blob.presign-upload.
//
// Returns a URL for PUT. A `max-bytes` of 0 is the operator's limit. A native upload must be completed.
func BlobPresignUpload(target BlobTarget, ttl time.Duration, maxBytes int64, native bool) (BlobPresigned, error) {
	var result Result[BlobPresigned, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [2]uint64
	var at uint32
	at = g.Alloc(88, 8)
	flat[0] = uint64(at)
	target.store(g, at)
	g.Store(at+64, 8, uint64(ttl))
	g.Store(at+72, 8, uint64(maxBytes))
	g.Store(at+80, 1, Bit(native))
	at = g.Alloc(32, 8)
	flat[1] = uint64(at)
	importBlobPresignUpload(uint32(flat[0]), uint32(flat[1]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}

//go:wasmimport kiln:host/blob@1.0.0 complete-upload
func importBlobCompleteUpload(p0 uint32, p1 uint32, p2 uint32)

// BlobCompleteUpload calls blob.complete-upload.
//
// Checks what was sent to a native URL, and makes it visible.
func BlobCompleteUpload(upload string) (BlobInfo, error) {
	var result Result[BlobInfo, TypesError]
	if !InGuest {
		return result.Value, errNotInGuest
	}
	g := begin()
	var flat [3]uint64
	var at uint32
	flat[0], flat[1] = g.LowerString(upload)
	at = g.Alloc(80, 8)
	flat[2] = uint64(at)
	importBlobCompleteUpload(uint32(flat[0]), uint32(flat[1]), uint32(flat[2]))
	result.Failed = g.Case(g.Load(at, 1), 2) == 1
	if result.Failed {
		result.Err.load(g, at+8)
	} else {
		result.Value.load(g, at+8)
	}
	g.end()
	return result.Value, ErrorOf(result)
}
