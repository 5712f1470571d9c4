// Package canon applies the Component Model's canonical ABI, for 32-bit memories, to WIT types: where
// a value's parts lie in memory, and which core values stand for it in a call. Every back end of the
// generator takes its numbers from here.
package canon

import "github.com/kilnhost/kiln/abi/internal/wit"

// Layout is the shape of a value in memory.
type Layout struct {
	Size, Align int
	// Offsets has an entry for each of a record's fields.
	Offsets []int
	// Tag is the size of the discriminant and Payload the offset of the payload, in a type with cases.
	Tag, Payload int
}

// LayoutOf returns the layout of t.
func LayoutOf(t *wit.Type) Layout {
	switch t = t.Underlying(); t.Kind {
	case wit.Bool, wit.U8, wit.S8:
		return Layout{Size: 1, Align: 1}
	case wit.U16, wit.S16:
		return Layout{Size: 2, Align: 2}
	case wit.U32, wit.S32, wit.F32:
		return Layout{Size: 4, Align: 4}
	case wit.U64, wit.S64, wit.F64:
		return Layout{Size: 8, Align: 8}
	case wit.String, wit.List:
		return Layout{Size: 8, Align: 4}
	case wit.Record:
		return recordLayout(t)
	default:
		return casesLayout(t)
	}
}

func recordLayout(t *wit.Type) Layout {
	l := Layout{Align: 1}
	for _, part := range t.Parts() {
		field := LayoutOf(part)
		offset := alignUp(l.Size, field.Align)
		l.Offsets = append(l.Offsets, offset)
		l.Size, l.Align = offset+field.Size, max(l.Align, field.Align)
	}
	l.Size = alignUp(l.Size, l.Align)
	return l
}

func casesLayout(t *wit.Type) Layout {
	tag := 1
	for int64(len(t.Members)) > 1<<(8*tag) {
		tag *= 2
	}
	size, align := 0, tag
	for _, part := range t.Parts() {
		payload := LayoutOf(part)
		size, align = max(size, payload.Size), max(align, payload.Align)
	}
	return Layout{Size: alignUp(align+size, align), Align: align, Tag: tag, Payload: align}
}

func alignUp(n, align int) int { return (n + align - 1) / align * align }
