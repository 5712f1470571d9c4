package meter

import (
	"context"
	"io"
)

const (
	// itemBytes is what an item of a result takes beside the bytes that its reader counts.
	itemBytes = 256
	// largestGuess bounds what is reserved for a result that may well be small.
	largestGuess = 32 << 20
	// SmallResult is the size of a result that is part of what every call and request pays.
	SmallResult = 16 << 10
)

// Read charges for items whose size is not known until they have been read. It first reserves the most that they
// could take, and afterwards keeps what they do take as the operation's result.
func Read[T any](ctx context.Context, most int64, size func(*T) int, read func() ([]T, error)) ([]T, error) {
	m, reserved := From(ctx), min(most, largestGuess)
	if reserved <= SmallResult {
		return read()
	}
	if err := m.Reserve(ctx, reserved); err != nil {
		return nil, err
	}
	items, err := read()
	var taken int64
	for i := range items {
		taken += int64(itemBytes + size(&items[i]))
	}
	switch {
	case taken <= SmallResult:
		m.Release(reserved)
	case taken <= reserved:
		m.KeepAsResult(taken)
		m.Release(reserved - taken)
	default:
		m.KeepAsResult(reserved)
		// The items may be leased to the caller, so they are not dropped. Work that is refused here has been shed.
		_ = m.ReserveResult(ctx, taken-reserved)
	}
	return items, err
}

// Reader returns r for a caller that keeps all that it reads, in so many copies, until its work ends. Each read
// is charged before it is handed on.
func Reader(ctx context.Context, r io.Reader, copies int64) io.Reader {
	return &reader{ctx: ctx, source: r, copies: copies}
}

type reader struct {
	ctx    context.Context
	source io.Reader
	copies int64
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if n > 0 {
		if refusal := From(r.ctx).Reserve(r.ctx, r.copies*int64(n)); refusal != nil {
			return 0, refusal
		}
	}
	return n, err
}
