package instrument

import (
	"encoding/binary"
	"fmt"
	"unicode/utf8"
)

// reader consumes the binary format. The first failure sticks and empties the input, so callers
// can read on and check err once.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	r.rest = nil
}

func (r *reader) malformed(format string, args ...any) {
	r.fail("the module is malformed (%s); build it again and upload the whole file", fmt.Sprintf(format, args...))
}

func (r *reader) unsupported(format string, args ...any) {
	r.fail("the module uses %s, which is not part of WebAssembly 2.0; build it without that feature", fmt.Sprintf(format, args...))
}

func (r *reader) atMost(n, limit int64, what string) {
	if n > limit {
		r.fail("the module has %d %s and the limit is %d; make it smaller or split it", n, what, limit)
	}
}

func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.rest)) {
		r.malformed("it ends too early")
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) u32() uint32 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || n > 5 || v > 1<<32-1 {
		r.malformed("a number is cut short or too large")
		return 0
	}
	r.rest = r.rest[n:]
	return uint32(v)
}

// signed reads a signed integer of the given width.
func (r *reader) signed(bits uint) int64 {
	var v int64
	for shift := uint(0); shift < bits; shift += 7 {
		b := r.byte()
		v |= int64(b&0x7f) << shift
		if b&0x80 != 0 {
			continue
		}
		if b&0x40 != 0 {
			v |= -1 << (shift + 7)
		}
		if high := v >> (bits - 1); (high != 0 && high != -1) || (shift == 63 && b != 0 && b != 0x7f) {
			break
		}
		return v
	}
	r.malformed("a number is too large")
	return 0
}

// count reads the length of a vector. Every element takes a byte or more, so the result is safe
// to allocate from and to loop to.
func (r *reader) count(limit int64, what string) int {
	n := int64(r.u32())
	r.atMost(n, limit, what)
	if n > int64(len(r.rest)) {
		r.malformed("it declares %d %s and ends before them", n, what)
		return 0
	}
	return int(n)
}

// index reads an index into a space of the given size.
func (r *reader) index(size int, what string) uint32 {
	i := r.u32()
	if int64(i) >= int64(size) {
		r.malformed("%s %d does not exist", what, i)
		return 0
	}
	return i
}

func (r *reader) name() string {
	b := r.take(uint32(r.count(maxNameBytes, "bytes in one name")))
	if !utf8.Valid(b) {
		r.malformed("a name is not UTF-8")
	}
	return string(b)
}

// Value types.
const (
	typeI32       = 0x7f
	typeI64       = 0x7e
	typeF64       = 0x7c
	typeV128      = 0x7b
	typeFuncref   = 0x70
	typeExternref = 0x6f
	typeEmpty     = 0x40 // as a block type
	typeFunction  = 0x60
)

func isNumeric(t byte) bool   { return t >= typeF64 && t <= typeI32 }
func isReference(t byte) bool { return t == typeFuncref || t == typeExternref }

func (r *reader) valueType() byte {
	t := r.byte()
	if !isNumeric(t) && t != typeV128 && !isReference(t) {
		r.unsupported("value type %#x", t)
	}
	return t
}

func (r *reader) referenceType() byte {
	t := r.byte()
	if !isReference(t) {
		r.unsupported("reference type %#x", t)
	}
	return t
}

func appendU32(b []byte, v uint32) []byte { return binary.AppendUvarint(b, uint64(v)) }

func appendSigned(b []byte, v int64) []byte {
	for v < -64 || v > 63 {
		b = append(b, byte(v)|0x80)
		v >>= 7
	}
	return append(b, byte(v)&0x7f)
}

func appendSized[T string | []byte](b []byte, v T) []byte {
	return append(appendU32(b, uint32(len(v))), v...)
}
